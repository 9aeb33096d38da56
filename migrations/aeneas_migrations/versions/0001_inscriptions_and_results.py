"""Inscriptions, models, the queue, results and parallels."""

from aeneas_migrations.scripts import run_scripts

revision = "0001"
down_revision = None


def upgrade() -> None:
    run_scripts(revision, "catalogue", "results", "views", "queue", "write", "models")
    run_scripts(revision, "search_index", "parallels")
