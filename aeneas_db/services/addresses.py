"""Where the database and the broker are: the user's own, or embedded ones started on demand."""

import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from aeneas_db.errors import AeneasError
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
        if not _is_well_formed(settings.broker_url):
            raise AeneasError(
                "The broker's address is malformed: write it as redis://:PASSWORD@HOST:PORT/0, "
                "with the password percent-encoded."
            )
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


def client_programs(settings: Settings, major: int) -> Path:
    """The folder of a pg_dump, pg_restore and psql of a server's own major version.

    Older ones refuse the server, and newer ones write what it cannot load.
    """
    if settings.database_url:
        packaged = f"/usr/lib/postgresql/{major}/bin", f"/usr/pgsql-{major}/bin"
        for path in (None, *packaged):
            if found := shutil.which("pg_dump", path=path):
                version = subprocess.run([found, "--version"], capture_output=True, text=True)
                if re.search(rf"\(PostgreSQL\) {major}\D", version.stdout):
                    return Path(found).parent
    return PostgreSQL(settings).programs(major)


def _is_well_formed(broker_url: str) -> bool:
    """Celery's errors and logs quote whatever it takes for a host or a port, password or not."""
    try:
        parts = urlsplit(broker_url)
        parts.port  # noqa: B018 (raises unless it is a number)
    except ValueError:
        return False
    if parts.scheme == "redis+socket":
        return True
    return (
        parts.scheme in ("redis", "rediss")
        and "@" not in parts.path + parts.query + parts.fragment
        and (parts.username is None or parts.password is not None)
        and "password" not in parse_qs(parts.query)
    )


def _without_driver(url: str) -> str:
    """libpq does not know SQLAlchemy's spelling, postgresql+psycopg://."""
    return re.sub(r"^(postgres(?:ql)?)\+\w+://", r"\1://", url)
