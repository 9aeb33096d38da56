"""Where the database and the broker are: the user's own, or embedded ones started on demand."""

import re
import shutil
from pathlib import Path

from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.services.valkey import Valkey
from aeneas_db.settings import Settings


def database_url(settings: Settings) -> str:
    """The database's libpq URI."""
    if settings.database_url:
        return _without_driver(settings.database_url)
    server = PostgreSQL(settings)
    server.start()
    return server.url


def running_database_url(settings: Settings) -> str | None:
    """As `database_url`, but None in place of starting a server."""
    if settings.database_url:
        return _without_driver(settings.database_url)
    server = PostgreSQL(settings)
    return server.url if server.is_running() else None


def broker_url(settings: Settings) -> str:
    """The broker's address as Celery takes it."""
    if settings.broker_url:
        return settings.broker_url
    server = Valkey(settings)
    server.start()
    return server.url


def stop(settings: Settings) -> None:
    """Stop whichever embedded servers run from this home."""
    Valkey(settings).stop()
    PostgreSQL(settings).stop()


def psql_path(settings: Settings) -> Path:
    if settings.database_url and (installed := shutil.which("psql")):
        return Path(installed)
    return PostgreSQL(settings).program("psql")


def _without_driver(url: str) -> str:
    """libpq does not know SQLAlchemy's spelling, postgresql+psycopg://."""
    return re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", url)
