"""The rights of readers, editors and workers."""

from aeneas_migrations.scripts import run_scripts

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    run_scripts(revision, "roles")
