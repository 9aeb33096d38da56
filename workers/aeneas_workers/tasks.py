"""The Celery application. Its one message carries nothing: it only says that there is work.

PostgreSQL knows which records wait, so a lost or a repeated message does no harm.
"""

import logging
import os
import signal
from functools import cache
from typing import TYPE_CHECKING

from celery import Celery

from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store.connection import create_engine
from aeneas_model.errors import ModelError

if TYPE_CHECKING:
    from aeneas_workers.job import Job

log = logging.getLogger(__name__)

WORK = "aeneas.work"


def create_app(broker_url: str, queue_name: str) -> Celery:
    app = Celery("aeneas", set_as_current=False)
    app.conf.update(
        # These two outrank CELERY_BROKER_URL, which may be set for another application.
        broker_read_url=broker_url,
        broker_write_url=broker_url,
        broker_connection_max_retries=None,
        task_default_queue=queue_name,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    app.task(name=WORK)(work)
    return app


def work() -> None:
    try:
        _job().run()
    except ModelError as error:
        log.critical("stopping, since a model in service can't be loaded: %s", error)
        os.kill(os.getppid(), signal.SIGTERM)


@cache
def _job() -> "Job":
    """JAX starts here, in the pool's child: a process that forks after it has started can hang."""
    from aeneas_model import runtime
    from aeneas_workers.job import Job

    settings = Settings()
    runtime.prepare(settings.compilation_cache)
    return Job(create_engine(addresses.database_url(settings)))
