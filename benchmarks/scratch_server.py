"""An embedded PostgreSQL that lasts for one measurement, and what it consumes (Linux only)."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.settings import Settings
from aeneas_db.store import migrating
from aeneas_db.store.connection import create_engine


@contextmanager
def scratch_server() -> Iterator[PostgreSQL]:
    with tempfile.TemporaryDirectory() as home, migrated_server(Path(home)) as server:
        yield server


@contextmanager
def migrated_server(home: Path) -> Iterator[PostgreSQL]:
    server = PostgreSQL(Settings(home=home))
    server.start()
    try:
        engine = create_engine(server.url)
        migrating.migrate(engine)
        engine.dispose()
        yield server
    finally:
        server.stop()


def backend_seconds(db: psycopg.Connection[Any]) -> float:
    """The CPU time of the one process that serves a connection."""
    return int(Path(f"/proc/{db.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def cpu_seconds(server: PostgreSQL) -> float:
    """The CPU time of all the server's processes, those that have ended included."""
    times = (stat.rpartition(")")[2].split()[11:15] for stat in _of_each_process(server, "stat"))
    return sum(int(ticks) for four in times for ticks in four) / os.sysconf("SC_CLK_TCK")


def megabytes(server: PostgreSQL) -> float:
    """The memory that the server has in use now, its shared buffers counted once."""
    accounts = "".join(_of_each_process(server, "smaps_rollup"))
    return sum(map(int, re.findall(r"^Pss: +(\d+)", accounts, re.MULTILINE))) / 1024


def _of_each_process(server: PostgreSQL, file: str) -> Iterator[str]:
    parent = server.pid_file.read_text().strip()
    for process in (parent, *Path(f"/proc/{parent}/task/{parent}/children").read_text().split()):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            yield Path("/proc", process, file).read_text()
