"""The life of an embedded server: started once, found again, stopped.

A server's processes inherit a lock on its pid file. The kernel releases it when the last of them
dies, so a hard kill, a zombie or a reused process id is never mistaken for a running server.
"""

import fcntl
import hashlib
import os
import secrets
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from filelock import FileLock

from aeneas_db.errors import AeneasError
from aeneas_db.services import account, programs
from aeneas_db.settings import APPLICATION, Settings

PATIENCE_SECONDS = 300  # recovery from a crash in a large import can take minutes
# Runs a command in the background with standard output as its descriptor 3, and prints its id.
DETACH = ("/bin/sh", "-c", '"$@" 3>&1 >&2 & echo $!', "sh")


class Server(ABC):
    name: ClassVar[str]
    socket_name: ClassVar[str]
    stop_signal: ClassVar[signal.Signals]

    def __init__(self, settings: Settings) -> None:
        self.home = settings.home
        self.cache = settings.cache
        self.log_file = self.home / f"{self.name}.log"
        self.pid_file = self.home / f"{self.name}.pid"
        self._token_file = self.home / f"{self.name}.token"

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def answers(self) -> bool:
        """Whether the socket takes clients."""

    @abstractmethod
    def launch(self) -> None:
        """Install and prepare what is missing, then call `detach`."""

    @property
    def socket(self) -> Path:
        """A short path that the account can reach, whatever the home's length and permissions.

        It is the same from one start to the next, but not for a copied or a recreated home.
        """
        digest = hashlib.sha256(bytes(self.pid_file) + self._token_file.read_bytes())
        return Path("/tmp", f"{APPLICATION}-{digest.hexdigest()[:16]}", self.socket_name)

    def is_running(self) -> bool:
        with self._explaining_failures():
            if not (self._is_alive() and self.socket.exists()):
                return False
            account.check_private_folder(self.socket.parent)
            return self.answers()

    def start(self) -> None:
        if self.is_running():
            return
        with self._in_charge():
            if self._is_alive() and not self.socket.exists():  # /tmp was emptied under it
                self._halt()
            # It may be on its way up for another command, or on its way down.
            self._wait_until(lambda: self.is_running() or not self._is_alive())
            if not self._is_alive():
                self._make_socket_folder()
                self.launch()
                self._wait_until(lambda: self.is_running() or not self._is_alive())
            if not self._is_alive():
                raise self.failure()

    def stop(self) -> None:
        if self.pid_file.exists():
            with self._in_charge():
                self._halt()
                with suppress(OSError):
                    self.socket.parent.rmdir()

    def install(self, name: str, packages: Sequence[str]) -> Path:
        folder = programs.install(self.cache, name, packages)
        if not account.can_reach(folder):
            raise AeneasError(
                f"As root, {self.name} runs as the account nobody, which cannot reach "
                f"{self.cache}; set AENEAS_CACHE to a folder that it can."
            )
        return folder

    def detach(self, command: Sequence[str | Path], folder: Path) -> None:
        """Start the server's process, to outlive this one."""
        with self.pid_file.open("wb") as pid_file, self.log_file.open("ab") as log_file:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            account.run([*DETACH, *command], folder, pid_file, log_file)

    def failure(self) -> AeneasError:
        lines = self.log_file.read_text(errors="replace").strip().splitlines()
        last_words = " ".join(lines[-2:])
        return AeneasError(f"{self.name} did not start; {self.log_file} ends: {last_words}")

    def _is_alive(self) -> bool:
        try:
            with self.pid_file.open("rb") as pid_file:
                fcntl.flock(pid_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def _halt(self) -> None:
        if self._is_alive():
            with suppress(ProcessLookupError):  # killed, and its children are following
                os.kill(int(self.pid_file.read_text()), self.stop_signal)
            self._wait_until(lambda: not self._is_alive())

    def _make_socket_folder(self) -> None:
        if not self._token_file.exists():
            self._token_file.write_text(secrets.token_hex())
        account.make_private_folder(self.socket.parent)
        for leftover in self.socket.parent.iterdir():
            leftover.unlink()

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise AeneasError(f"{self.name} does not respond; see {self.log_file}.")
            time.sleep(0.02)

    @contextmanager
    def _in_charge(self) -> Iterator[None]:
        """Keep other commands from starting or stopping this server."""
        with self._explaining_failures():
            self.home.mkdir(parents=True, exist_ok=True)
            with FileLock(self.home / f"{self.name}.lock"):
                yield

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AeneasError(f"Cannot run {self.name} ({error}); check AENEAS_HOME.") from error
