"""The Celery worker, in a process of its own that lives no longer than the command."""

import logging
import os
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from celery.exceptions import SecurityWarning

from aeneas_db.settings import Settings
from aeneas_workers.tasks import create_app

_MOST_PROCESSES = 8  # by default; each holds its own copy of the model
_GRACE_SECONDS = 20  # for the batches in hand, when asked to stop


def default_processes() -> int:
    """One a core, which XLA uses far better than it shares two; but one for an accelerator."""
    if find_spec("jax_plugins") or find_spec("libtpu"):
        return 1
    return min(_cores(), _MOST_PROCESSES)


@contextmanager
def running(
    database_url: str, broker_url: str, queue_name: str, *, processes: int, log_level: int
) -> Iterator[subprocess.Popen[bytes]]:
    threads = str(max(_cores() // processes, 1))
    environment = {"PJRT_NPROC": threads, "OPENBLAS_NUM_THREADS": "1", **os.environ}
    environment |= {"AENEAS_DATABASE_URL": database_url, "AENEAS_BROKER_URL": broker_url}
    # -P keeps the user's working folder off the path. In a session of its own, the pool does
    # not get the terminal's Ctrl-C, which would abandon its batches.
    command = [sys.executable, "-P", "-m", __name__, queue_name, str(processes), str(log_level)]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, start_new_session=True
    ) as pool:
        try:
            yield pool
        finally:
            try:
                pool.terminate()
                with suppress(subprocess.TimeoutExpired):
                    pool.wait(_GRACE_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(pool.pid, signal.SIGKILL)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _stop_with_the_command() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the command's end closes the pipe
    os.kill(os.getpid(), signal.SIGTERM)


def _serve(queue_name: str, processes: str, log_level: str) -> None:
    threading.Thread(target=_stop_with_the_command, daemon=True).start()
    for chatty in ("celery", "jax"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    warnings.simplefilter("ignore", SecurityWarning)  # of root, for pickles that we never accept
    app = create_app(str(Settings().broker_url), queue_name)
    app.Worker(
        concurrency=int(processes),
        loglevel=int(log_level),
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
