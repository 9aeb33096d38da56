"""Reaching PostgreSQL, and telling a user's mistakes from its other errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
import sqlalchemy
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from aeneas_db.errors import AeneasError

DRIVER = "postgresql+psycopg://"
# A bare @ or / in a password makes libpq take its pieces for a host, a port or a database.
_STRAY_AT_SIGN = re.compile(r"postgres(ql)?://[^/@]*[/@][^?]*@")


def connection_parameters(url: str) -> dict[str, str]:
    """libpq's parameters, from a URI or a conninfo string."""
    if url.startswith(DRIVER):
        url = "postgresql://" + url.removeprefix(DRIVER)
    if not _STRAY_AT_SIGN.match(url):
        with suppress(psycopg.ProgrammingError):  # which quotes the address, password and all
            return {name: str(value) for name, value in conninfo_to_dict(url).items()}
    raise AeneasError(
        "The database address is malformed: write it as postgresql://USER:PASSWORD@HOST/NAME, "
        "with the password percent-encoded."
    )


def create_engine(url: str) -> Engine:
    """An engine whose own `url` holds no password."""
    parameters = connection_parameters(url) | {"client_encoding": "utf8"}
    return sqlalchemy.create_engine(
        DRIVER,
        connect_args={"fallback_application_name": "aeneas-db", **parameters},
        isolation_level="READ COMMITTED",  # which the locking relies on, whatever the default
        pool_pre_ping=True,
        hide_parameters=True,
    )


@contextmanager
def reporting_mistakes() -> Iterator[None]:
    """Turn the database's refusal of an argument, or of a lock, into an AeneasError."""
    try:
        yield
    except DBAPIError as error:
        match error.orig:
            case psycopg.DataError() as refusal:
                raise AeneasError(refusal.diag.message_primary or str(refusal)) from error
            case psycopg.errors.LockNotAvailable():
                raise AeneasError(
                    "Another transaction is using the models or their results: "
                    "try again when it has ended."
                ) from error
        raise
