"""${message}"""

from aeneas_migrations.scripts import run_scripts

revision = "${up_revision}"
down_revision = "${down_revision}"


def upgrade() -> None:
    run_scripts(revision, "tables")
