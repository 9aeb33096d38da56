"""Runs the SQL files that revisions are written in."""

from importlib.resources import files

from alembic import op


def run_scripts(revision: str, *names: str) -> None:
    """Run sql/REVISION/NAME.sql for each name.

    Only pg_catalog and pgvector's schema are on the search path, so scripts qualify the rest, and a
    function that uses vectors keeps that path with `SET search_path FROM CURRENT`.
    """
    for name in names:
        script = files("aeneas_migrations") / "sql" / revision / f"{name}.sql"
        op.get_bind().exec_driver_sql(
            script.read_text(encoding="utf-8"), execution_options={"no_parameters": True}
        )
