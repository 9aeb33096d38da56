"""Alembic's entry point, for its own command and for `migrating.migrate`."""

from alembic import context
from alembic.util import CommandError

from aeneas_db.errors import AeneasError
from aeneas_db.services.addresses import database_url
from aeneas_db.settings import Settings
from aeneas_db.store import connection, migrating, tables


def is_declared(name: str | None, kind: str, _parents: object) -> bool:
    """Whether tables.py should describe an object."""
    return kind != "schema" or name == tables.SCHEMA


def run_migrations() -> None:
    engine = context.config.attributes.get("engine")
    engine = engine or connection.create_engine(database_url(Settings()))
    with engine.begin() as db:
        migrating.prepare(db)
        context.configure(
            connection=db,
            target_metadata=tables.Base.metadata,
            version_table_schema=tables.SCHEMA,
            include_schemas=True,
            include_name=is_declared,
            # Comments are written once, in the SQL.
            autogenerate_plugins=["alembic.autogenerate.*", "~alembic.autogenerate.comments"],
        )
        context.run_migrations()
        migrating.finish(db)


try:
    run_migrations()
except AeneasError as error:
    raise CommandError(str(error)) from error  # which Alembic prints without a traceback
