"""The Celery worker, in a process of its own that lives no longer than the command."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from importlib.util import find_spec

from celery import signals
from celery.exceptions import SecurityWarning

from aeneas_db import logs
from aeneas_db.errors import AeneasError
from aeneas_db.settings import Settings
from aeneas_workers.tasks import abandon, create_app, warm_up

log = logging.getLogger(__name__)

_MOST_PROCESSES = 8  # by default; each holds its own copy of the model
_GRACE_SECONDS = 20  # for the batches in hand, when asked to stop


def default_processes() -> int:
    """One a core, which XLA uses far better than it shares two; but one for an accelerator."""
    if find_spec("jax_plugins") or find_spec("libtpu"):
        return 1
    return min(_cores(), _MOST_PROCESSES)


class Pool:
    def __init__(
        self, database_url: str, broker_url: str, queue_name: str, *, processes: int, log_level: int
    ) -> None:
        threads = str(max(_cores() // processes, 1))
        self._environment = {"PJRT_NPROC": threads, "OPENBLAS_NUM_THREADS": "1", **os.environ}
        self._environment |= {"AENEAS_DATABASE_URL": database_url, "AENEAS_BROKER_URL": broker_url}
        self._arguments = queue_name, str(processes), str(log_level)
        self._process = self._start()

    def keep_alive(self) -> None:
        """Replaces a pool that was killed. One that stopped by itself would only stop again."""
        if (status := self._process.poll()) is None:
            return
        if status >= 0:
            raise AeneasError("The workers have stopped; their log, above, says why.")
        log.warning("starting the workers again: they were killed by signal %d", -status)
        self.close()
        self._process = self._start()

    def close(self) -> None:
        with self._process as process:
            try:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            # -P keeps the user's working folder off the path.
            [sys.executable, "-P", "-m", __name__, *self._arguments],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Celery's farewells; its log goes to standard error
            start_new_session=True,  # the terminal's Ctrl-C would abandon the batches in hand
        )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _stop_with_the_command() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the command's end closes the pipe
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _serve(queue_name: str, processes: str, log_level: str) -> None:
    threading.Thread(target=_stop_with_the_command, daemon=True).start()
    logs.for_a_service(int(log_level))
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery would do it again
    signals.worker_process_init.connect(warm_up)
    signals.task_failure.connect(abandon)
    warnings.simplefilter("ignore", SecurityWarning)  # of root, for pickles that we never accept
    app = create_app(str(Settings().broker_url), queue_name)
    app.Worker(
        concurrency=int(processes),
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
