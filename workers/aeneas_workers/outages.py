"""The errors that only mean that a server is away."""

import logging
import time
from collections.abc import Callable

import psycopg
import sqlalchemy.exc

from aeneas_db.errors import AeneasError, first_line

log = logging.getLogger(__name__)

_RESTART_SECONDS = 10


class BrokerError(AeneasError):
    pass


OUTAGES = (BrokerError, sqlalchemy.exc.OperationalError, psycopg.OperationalError)


def start_patiently(service: Callable[[], None]) -> None:
    """A server that is away at the start may be restarting. One that stays away is a mistake."""
    deadline = time.monotonic() + _RESTART_SECONDS
    while True:
        try:
            return service()
        except OUTAGES as error:
            if time.monotonic() > deadline:
                raise
            log.warning("trying again: %s", first_line(error))
            time.sleep(2)
