"""The database as commands open it."""

from sqlalchemy import Engine

from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import schema
from aeneas_db.store.connection import create_engine


def unchecked() -> Engine:
    """Whatever schema it has, if any."""
    return create_engine(addresses.database_url(Settings()))


def migrated() -> Engine:
    engine = unchecked()
    if not schema.is_current(engine):
        _migrate(engine)
    return engine


def for_writing() -> Engine:
    """A first use creates the schema. Upgrades are left to `migrate`: workers may be running."""
    engine = unchecked()
    if not schema.exists(engine):
        _migrate(engine)
    schema.require_current(engine)
    return engine


def for_reading() -> Engine:
    """Creates nothing in a server of the user's."""
    if not (url := Settings().database_url):
        return for_writing()
    engine = create_engine(url)
    schema.require_current(engine)
    return engine


def _migrate(engine: Engine) -> None:
    from aeneas_db.store.migrating import migrate  # Alembic takes long to import

    migrate(engine)
