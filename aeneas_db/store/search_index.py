"""Keeping the index of parallels up to date, beside the workers and in no one's way."""

import logging
import threading
import time

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from aeneas_db.errors import first_line

log = logging.getLogger(__name__)

_SECONDS_AFTER_FAILURE = 600
_SECONDS_WORTH_TELLING = 5


def is_due(db: Connection) -> bool:
    return bool(db.scalar(text("SELECT model_id IS NOT NULL FROM aeneas.search_index_due()")))


def build(db: Connection) -> bool:
    """Build an index if one is due and no build is under way, and say whether that happened."""
    return bool(db.scalar(text("SELECT aeneas.build_search_index()")))


class Indexer:
    """Builds in the background, since a large index takes minutes."""

    def __init__(self, engine: Engine) -> None:
        # The server then finishes a build, and keeps it, even if this process ends first.
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._builder = threading.Thread()
        self._not_before = time.monotonic()

    def keep_up(self, db: Connection) -> bool:
        """Start a build if one is due, and say whether one is under way."""
        if self._builder.is_alive():
            return True
        if time.monotonic() < self._not_before or not is_due(db):
            return False
        self._builder = threading.Thread(target=self._build, daemon=True)
        self._builder.start()
        return True

    def _build(self) -> None:
        started = time.monotonic()
        try:
            with self._engine.connect() as db:
                if build(db) and (seconds := time.monotonic() - started) > _SECONDS_WORTH_TELLING:
                    log.info("indexed the embeddings in %.0f s", seconds)
        except DBAPIError as error:
            self._not_before = time.monotonic() + _SECONDS_AFTER_FAILURE
            log.warning(
                "could not index the embeddings, so parallels are slower: %s", first_line(error)
            )
