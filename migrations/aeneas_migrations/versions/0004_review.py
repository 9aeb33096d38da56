"""Decisions, flags, search by words, and accounts."""

from aeneas_migrations.scripts import run_scripts

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_scripts(revision, "decisions", "flags", "search", "accounts")
