"""Bringing the schema `aeneas` up to date."""

import threading

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from psycopg.errors import InsufficientPrivilege
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import ProgrammingError

from aeneas_db.errors import AeneasError
from aeneas_db.store import roles, schema

OLDEST_POSTGRESQL = 14
OLDEST_PGVECTOR = (0, 8)

_MIGRATION_LOCK = int.from_bytes(b"aeneas")
_alembic_in_use = threading.Lock()  # Alembic keeps its context in globals


def migrate(engine: Engine) -> None:
    """Create or upgrade the schema. Safe to repeat, and to run twice at once."""
    if schema.is_current(engine):
        return
    with _alembic_in_use:
        try:
            command.upgrade(alembic_config(engine), "head")
        except CommandError as error:
            raise AeneasError(str(error)) from error


def alembic_config(engine: Engine | None = None) -> Config:
    config = Config(attributes={"engine": engine})
    config.set_main_option("script_location", "aeneas_migrations:")
    return config


def prepare(db: Connection) -> None:
    """Ready a transaction for revisions: alone, with the schema there and pgvector on its path."""
    db.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
    if (db.dialect.server_version_info or ()) < (OLDEST_POSTGRESQL,):
        raise AeneasError(f"aeneas-db needs PostgreSQL {OLDEST_POSTGRESQL} or newer.")
    schema.refuse_newer(schema.revision(db))
    if not _has_schema(db, "aeneas"):
        user = db.scalar(text("SELECT quote_ident(current_user)"))
        _create(db, "CREATE SCHEMA aeneas", f"CREATE SCHEMA aeneas AUTHORIZATION {user}")
    path = f"pg_catalog, {_install_pgvector(db)}, pg_temp"
    db.execute(text("SELECT set_config('search_path', :path, true)"), {"path": path})


def finish(db: Connection) -> None:
    """After revisions, extend each role's rights to what they have made."""
    if schema.revision(db) == schema.REVISIONS[-1]:
        roles.renew(db)


def _install_pgvector(db: Connection) -> str:
    """The quoted name of pgvector's schema."""
    versions = db.execute(
        text("""
            SELECT installed_version, default_version FROM pg_available_extensions
            WHERE name = 'vector'
        """)
    ).one_or_none()
    if versions is None:
        major = (db.dialect.server_version_info or ())[0]
        raise AeneasError(
            "The PostgreSQL server lacks pgvector: install it there "
            f"(on Debian and Ubuntu, the package postgresql-{major}-pgvector)."
        )
    version = versions.installed_version or versions.default_version
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise AeneasError(
            f"pgvector {version} is older than 0.8: install a newer one on the server, "
            "then run `ALTER EXTENSION vector UPDATE`."
        )
    if not versions.installed_version:
        home = "public" if _has_schema(db, "public") else "aeneas"
        _create(db, f"CREATE EXTENSION vector SCHEMA {home}", "CREATE EXTENSION vector")
    name: str = db.scalar(
        text("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'")
    )
    return name


def _has_schema(db: Connection, name: str) -> bool:
    # Not to_regnamespace(), whose cache may predate the wait for another migration.
    exists = text("SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = :name)")
    return bool(db.scalar(exists, {"name": name}))


def _create(db: Connection, statement: str, remedy: str) -> None:
    try:
        db.execute(text(statement))
    except ProgrammingError as error:
        if not isinstance(error.orig, InsufficientPrivilege):
            raise
        raise AeneasError(
            f"This role lacks the right: have a superuser run `{remedy}` in this database."
        ) from error
