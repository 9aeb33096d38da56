"""Following a table of the user's own."""

from aeneas_migrations.scripts import run_scripts

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    run_scripts(revision, "attachments")
