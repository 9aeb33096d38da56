"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("aeneas-db")
EXAMPLES = Path(__file__).parents[1] / "examples"
PATIENCE_SECONDS = 240  # a first start compiles the network


def eventually(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Commands(ExitStack):
    """Whatever was started is killed on leaving."""

    def __init__(self, folder, **environment):
        super().__init__()
        self.folder, self.log = folder, folder / "log"
        self.environment = os.environ | {"COLUMNS": "120"} | environment

    def attempt(self, *arguments):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def run(self, *arguments):
        ran = self.attempt(*arguments)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def start(self, *arguments):
        with self.log.open("a") as log:
            process = psutil.Popen(
                [PROGRAM, *map(str, arguments)],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
        self.callback(_kill_with_children, process)
        return process


def _kill_with_children(process):
    if process.poll() is None:
        for one in (*process.children(recursive=True), process):
            one.kill()
        process.wait()
