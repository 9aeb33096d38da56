"""psql on the database."""

import csv
import os
import subprocess
import sys

from psycopg.conninfo import make_conninfo

from aeneas_db.export.cells import without_formula
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store.connection import connection_parameters


def run_psql(query: str | None, *, as_csv: bool) -> int:
    settings = Settings()
    parameters = connection_parameters(addresses.database_url(settings))
    environment = dict(os.environ)
    if password := parameters.pop("password", None):
        environment["PGPASSWORD"] = password  # an argument would show in the process list
    command = [str(addresses.psql_path(settings)), "--dbname", make_conninfo(**parameters)]
    if query is not None:
        command += ["--no-psqlrc", "--set=VERBOSITY=terse", f"--command={query}"]
    if not as_csv:
        os.execve(command[0], command, environment)

    command += ["--csv", "--quiet", "--set=ON_ERROR_STOP=1"]
    csv.field_size_limit(sys.maxsize)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as psql:
        assert psql.stdout
        for row in csv.reader(line.decode() for line in psql.stdout):
            writer.writerow(map(without_formula, row or [""]))
    return psql.returncode
