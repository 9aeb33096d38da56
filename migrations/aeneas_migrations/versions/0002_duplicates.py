"""Duplicates, and images that come from a folder."""

from aeneas_migrations.scripts import run_scripts

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_scripts(revision, "duplicates", "illustrations")
