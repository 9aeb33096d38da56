"""The embedded PostgreSQL, with pgvector."""

import os
import shutil
import signal
from pathlib import Path

from psycopg import pq

from aeneas_db.services import account
from aeneas_db.services.server import Server

MAJOR_VERSION = "18"  # for a new data folder; an old one keeps its own
PORT = 5432  # only names the socket
_MEGABYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20
# Written to a new data folder's postgresql.conf, where the user may change them.
TUNING = (
    # Taken only as it fills. Parallels are twice as fast while their index fits.
    f"shared_buffers={min(_MEGABYTES // 8, 2048)}MB",
    "maintenance_work_mem=256MB",
    "max_wal_size=2GB",
    "jit=off",
)


class PostgreSQL(Server):
    name = "postgresql"
    socket_name = f".s.PGSQL.{PORT}"
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    @property
    def data(self) -> Path:
        return self.home / self.name

    @property
    def url(self) -> str:
        return f"postgresql://postgres@/postgres?host={self.socket.parent}&port={PORT}"

    def answers(self) -> bool:
        return pq.PGconn.ping(self.url.encode()) == pq.Ping.OK

    def program(self, name: str) -> Path:
        version_file = self.data / "PG_VERSION"
        major = version_file.read_text().strip() if version_file.exists() else MAJOR_VERSION
        return self.programs(int(major)) / name

    def programs(self, major: int) -> Path:
        return self.install(f"postgresql-{major}", [f"postgresql {major}.*", "pgvector"])

    def launch(self) -> None:
        if not self.data.exists():
            self._create_data_folder()
        self._remove_stale_lock()
        self.detach(
            [
                self.program("postgres"),
                *("-D", _path_from_inside(self.data)),
                f"--unix_socket_directories={self.socket.parent}",
                f"--port={PORT}",
                "--listen_addresses=",
            ],
            self.data,
        )

    def _create_data_folder(self) -> None:
        draft = self.data.with_suffix(".new")  # so that an interruption leaves no half of one
        shutil.rmtree(draft, ignore_errors=True)
        account.make_private_folder(draft)
        command: list[str | Path] = [
            self.program("initdb"),
            *("-D", _path_from_inside(draft)),
            "--username=postgres",
            "--auth-local=trust",  # the socket's folder is the gate
            "--auth-host=reject",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",  # the same order on every system, and Greek has case
            "--builtin-locale=C.UTF-8",
            "--no-instructions",
            *(f"--set={setting}" for setting in TUNING),
        ]
        with self.log_file.open("ab") as log_file:
            if not account.run(command, draft, log_file, log_file):
                raise self.failure()
        draft.rename(self.data)

    def _remove_stale_lock(self) -> None:
        """PostgreSQL would take a zombie, or a stranger with its old id, for a live server.

        The lock of a server that somebody started by hand has another id, and stays.
        """
        lock = self.data / "postmaster.pid"
        if (
            lock.exists()
            and self.pid_file.exists()
            and lock.read_bytes().split()[:1] == self.pid_file.read_bytes().split()
        ):
            lock.unlink()


def _path_from_inside(folder: Path) -> Path:
    """PostgreSQL wants an absolute path; this one needs no rights on the folder's parents."""
    return folder if account.can_reach(folder) else Path("/proc/self/cwd")
