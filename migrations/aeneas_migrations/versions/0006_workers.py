"""The roll of running workers."""

from aeneas_migrations.scripts import run_scripts

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    run_scripts(revision, "workers")
