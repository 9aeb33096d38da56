"""Whether a database's schema is this code's. Every command asks, so Alembic is not loaded."""

from importlib.resources import files

from sqlalchemy import Connection, Engine, text

from aeneas_db.errors import AeneasError

# A revision's file is named after it, and they are numbered in order.
REVISIONS = sorted(
    file.name.partition("_")[0]
    for file in (files("aeneas_migrations") / "versions").iterdir()
    if file.name.endswith(".py")
)


def revision(db: Connection) -> str | None:
    # Not to_regclass(), whose cache may predate the wait for another migration.
    versioned = text("""
        SELECT EXISTS (
            SELECT FROM pg_tables WHERE schemaname = 'aeneas' AND tablename = 'alembic_version'
        )
    """)
    if not db.scalar(versioned):
        return None
    return db.execute(text("SELECT version_num FROM aeneas.alembic_version")).scalar()


def exists(engine: Engine) -> bool:
    with engine.connect() as db:
        return revision(db) is not None


def is_current(engine: Engine) -> bool:
    with engine.connect() as db:
        return revision(db) == REVISIONS[-1]


def require_current(engine: Engine) -> None:
    """Refuse a schema that is older or newer than this code."""
    with engine.connect() as db:
        found = revision(db)
    if found is None:
        raise AeneasError("This database has no aeneas schema yet: run `aeneas-db migrate`.")
    refuse_newer(found)
    if found != REVISIONS[-1]:
        raise AeneasError(
            f"The database's schema ({found}) is older than this aeneas-db: "
            "run `aeneas-db migrate`."
        )


def refuse_newer(found: str | None, whose: str = "database") -> None:
    if found and found not in REVISIONS:
        raise AeneasError(
            f"The {whose}'s schema ({found}) is newer than this aeneas-db: run "
            "`pip install --upgrade .` in a checkout of the release that migrated it."
        )
