"""The Celery application. Its one message carries nothing: it only says that there is work.

PostgreSQL knows which records wait, so a lost or a repeated message does no harm.
"""

import logging
import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import UUID

from celery import Celery

from aeneas_db.errors import first_line
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import queue
from aeneas_db.store.connection import create_engine
from aeneas_model.errors import ModelError
from aeneas_workers.outages import OUTAGES

if TYPE_CHECKING:
    from aeneas_workers.job import Job

log = logging.getLogger(__name__)

WORK = "aeneas.work"

_STALLED_SECONDS = 3600  # far more than the longest text takes the largest model
_busy = threading.Lock()


def create_app(broker_url: str, queue_name: str) -> Celery:
    app = Celery("aeneas", set_as_current=False)
    app.conf.update(
        # These two outrank CELERY_BROKER_URL, which may be set for another application.
        broker_read_url=broker_url,
        broker_write_url=broker_url,
        broker_connection_max_retries=None,
        # If the broker is away for an acknowledgement, kombu keeps the worker's one slot for ever.
        broker_transport_options={"ack_emulation": False},
        task_default_queue=queue_name,
        task_ignore_result=True,
        task_time_limit=_STALLED_SECONDS,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    app.task(name=WORK, bind=True)(work)
    return app


def work(task: Any) -> None:
    """The task's id is the token of its claim, by which `abandon` finds the batch."""
    with _busy, _handling_failures():
        _job().run(UUID(task.request.id))


def warm_up(**_: object) -> None:
    """Loads the models before there is work; in a thread, as Celery kills a slow-starting child."""

    def prepare() -> None:
        with _busy, _handling_failures():
            _job().prepare()

    threading.Thread(target=prepare, daemon=True).start()


def abandon(task_id: str, exception: BaseException, **_: object) -> None:
    """Called in the pool's parent if a child died, so it must leave no connection to be forked."""
    cause = f"{type(exception).__name__}: {first_line(exception)}"
    engine = create_engine(addresses.database_url(Settings()))
    with suppress(*OUTAGES), engine.begin() as db:
        queue.abandon(db, UUID(task_id), re.sub(r" Job: \d+\.$", "", cause))
    engine.dispose()


@contextmanager
def _handling_failures() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        log.warning("the database is away: %s", first_line(error))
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
    engine = create_engine(addresses.database_url(settings))
    return Job(engine, timedelta(seconds=settings.lease_seconds))
