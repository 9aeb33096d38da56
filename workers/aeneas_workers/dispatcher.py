"""Turns work that waits in PostgreSQL into messages for the workers."""

import logging
import time
from collections.abc import Generator, Iterator

import kombu.exceptions
import redis
from sqlalchemy import Engine

from aeneas_db.errors import first_line
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import attachments, duplicates, models, queue, search_index
from aeneas_workers.outages import OUTAGES, BrokerError
from aeneas_workers.tasks import WORK, create_app

log = logging.getLogger(__name__)

_MESSAGES_AHEAD = 2
# A notification ends either wait. Nothing notifies of a lapsed lease or an emptied broker.
_BUSY_SECONDS, _IDLE_SECONDS = 0.25, 1.0
_RETRY_SECONDS = 2


def dispatch_steadily(settings: Settings, engine: Engine) -> Generator[bool]:
    """Dispatches for as long as it is iterated, saying each time whether any work is left.

    It outlasts a restart of either server. One that never answered is the user's to mend.
    """
    answered = False
    while True:
        try:
            addresses.database_url(settings)  # starts the embedded server again if it died
            for unfinished in _dispatch(engine, addresses.broker_url(settings)):
                answered = True
                yield unfinished
        except OUTAGES as error:
            if not answered:
                raise
            log.warning("trying again: %s", first_line(error))
            time.sleep(_RETRY_SECONDS)
            yield True


def _dispatch(engine: Engine, broker_url: str) -> Iterator[bool]:
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        name = queue.broker_queue_name(db)
        app = create_app(broker_url, name)
        indexer = search_index.Indexer(engine)
        try:
            with queue.listening(db) as wait, app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=0)
                while True:
                    chores = attachments.has_changes(db) or duplicates.has_unlinked(db)
                    ready = chores or queue.has_claimable(db)
                    if ready:
                        sent = broker.default_channel.queue_declare(name).message_count
                        for _ in range(_MESSAGES_AHEAD - sent):
                            app.send_task(WORK, connection=broker, retry=False)
                    unfinished = ready or not queue.is_empty(db) or indexer.keep_up(db)
                    models.complete_switch(db)
                    yield unfinished
                    wait(_BUSY_SECONDS if unfinished else _IDLE_SECONDS)
        except (kombu.exceptions.KombuError, redis.RedisError) as error:
            raise BrokerError(f"The broker does not answer: {error}") from error
