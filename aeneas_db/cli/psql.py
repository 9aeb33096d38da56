"""psql on the database."""

import csv
import os
import subprocess
import sys

from aeneas_db.export.cells import without_formula
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store.clients import Login


def run_psql(query: str | None, *, as_csv: bool) -> int:
    settings = Settings()
    login = Login.at(addresses.database_url(settings))
    command = login.command(addresses.psql_path(settings))
    if query is not None:
        command += ["--no-psqlrc", "--set=VERBOSITY=terse", f"--command={query}"]
    if not as_csv:
        os.execve(command[0], command, login.environment)

    command += ["--csv", "--quiet", "--set=ON_ERROR_STOP=1"]
    csv.field_size_limit(sys.maxsize)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    with subprocess.Popen(command, env=login.environment, stdout=subprocess.PIPE) as psql:
        assert psql.stdout
        for row in csv.reader(line.decode() for line in psql.stdout):
            writer.writerow(map(without_formula, row or [""]))
    return psql.returncode
