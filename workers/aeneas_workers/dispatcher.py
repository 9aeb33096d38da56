"""Turns work that waits in PostgreSQL into messages for the workers."""

from collections.abc import Iterator

import kombu.exceptions
import redis
from sqlalchemy import Engine

from aeneas_db.errors import AeneasError
from aeneas_db.store import attachments, duplicates, models, queue
from aeneas_workers.tasks import WORK, create_app

_MESSAGES_AHEAD = 2
# A notification ends either wait. Nothing notifies of a lapsed lease or an emptied broker.
_BUSY_SECONDS, _IDLE_SECONDS = 0.25, 1.0


class BrokerError(AeneasError):
    pass


def dispatch(engine: Engine, broker_url: str) -> Iterator[bool]:
    """Dispatches for as long as it is iterated, saying each time whether any work is left."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        name = queue.broker_queue_name(db)
        app = create_app(broker_url, name)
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
                    unfinished = ready or not queue.is_empty(db)
                    models.complete_switch(db)
                    yield unfinished
                    wait(_BUSY_SECONDS if unfinished else _IDLE_SECONDS)
        except (kombu.exceptions.KombuError, redis.RedisError) as error:
            raise BrokerError(f"The broker does not answer: {error}") from error
