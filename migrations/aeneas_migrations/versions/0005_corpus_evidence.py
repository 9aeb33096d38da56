"""The catalogue as evidence: its witnesses, its version, and the renewal of results."""

from aeneas_migrations.scripts import run_scripts

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    run_scripts(revision, "evidence")
