"""PostgreSQL's client programs, started with no password among their arguments."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from psycopg import pq
from psycopg.conninfo import make_conninfo

from aeneas_db.errors import AeneasError
from aeneas_db.store.connection import connection_parameters


@dataclass(frozen=True)
class Login:
    """Any user of a machine can read a process's arguments, but not its environment."""

    conninfo: str
    environment: dict[str, str] = field(repr=False)

    @classmethod
    def at(cls, url: str) -> "Login":
        parameters, environment = connection_parameters(url), dict(os.environ)
        for option in pq.Conninfo.get_defaults():
            name = option.keyword.decode()
            # libpq marks the SCRAM keys as options for debugging, not as secrets.
            if name in parameters and (option.dispchar == b"*" or name.startswith("scram_")):
                if not option.envvar:
                    raise AeneasError(
                        f"The address's {name} would show in the process list: "
                        "move it to a connection service file, and give service=NAME."
                    )
                environment[option.envvar.decode()] = parameters.pop(name)
        return cls(make_conninfo(**parameters), environment)

    def command(self, program: Path, *arguments: str) -> list[str]:
        return [str(program), f"--dbname={self.conninfo}", *arguments]
