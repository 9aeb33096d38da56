"""Two workers under a stream of writes, while everything around them is killed in turn.

Each kind of fault strikes once; AENEAS_FAULTS=50 asks for a longer run.
"""

import os
import random
import threading
import time
from contextlib import suppress
from itertools import cycle, islice

import psutil
import psycopg
import pytest
import redis

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.services import addresses
from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.services.valkey import Valkey
from aeneas_db.settings import Settings
from commands import Commands, eventually, is_gone

NAMES = ("Iuliae", "Claudiae", "Aeliae", "Ulpiae", "Corneliae", "Valeriae")
RESULTS = """
    SELECT identifier, leiden, a.state, text,
        (SELECT count(*) FROM aeneas.dates WHERE identifier = i.identifier),
        (SELECT count(*) FROM aeneas.provinces WHERE identifier = i.identifier),
        (SELECT count(*) FROM aeneas.embedding WHERE inscription_id = i.id),
        (SELECT count(*) FROM aeneas.checks WHERE identifier = i.identifier),
        ARRAY(SELECT cardinality(weights) FROM aeneas.saliency WHERE identifier = i.identifier),
        ARRAY(SELECT length(letters) FROM aeneas.restorations WHERE identifier = i.identifier)
    FROM aeneas.inscription i JOIN aeneas.annotations a USING (source, identifier)
"""


class Writer(threading.Thread):
    """Inserts, edits and deletes, and remembers what the table should hold."""

    def __init__(self, url):
        super().__init__(daemon=True)
        self.url, self.editions, self.stopped = url, {}, threading.Event()
        self._random = random.Random(0)

    def run(self):
        while not self.stopped.wait(0.05):
            identifier = str(self._random.randrange(400))
            deletes = self._random.random() < 0.2
            edition = None if deletes else self._edition()
            eventually(lambda: self._write(identifier, edition))  # noqa: B023
            self.editions[identifier] = edition

    def _edition(self):
        name, lost = self._random.choice(NAMES), "." * self._random.randint(2, 9)
        return f"D(is) M(anibus) / {name} [{lost}] / vix[it] annos XX / maritus fecit"

    def _write(self, identifier, edition):
        """Both statements can be repeated, since an outage may hide a commit."""
        with suppress(psycopg.OperationalError):
            with psycopg.connect(self.url) as db:
                if edition:
                    db.execute(
                        """INSERT INTO aeneas.inscription (source, identifier, leiden)
                        VALUES ('test', %s, %s)
                        ON CONFLICT (source, identifier) DO UPDATE SET leiden = excluded.leiden""",
                        (identifier, edition),
                    )
                else:
                    db.execute("DELETE FROM aeneas.inscription WHERE identifier = %s", [identifier])
            return True
        return False


class Deployment:
    """Its methods that begin with `fault_` do the harm. A dead command is started again."""

    def __init__(self, commands, settings):
        self._commands, self._random = commands, random.Random(0)
        self.database, self.broker = PostgreSQL(settings), Valkey(settings)
        commands.run("up")
        self.dispatcher = commands.start("dispatcher")
        self.workers = [self._start_worker() for _ in range(2)]
        self.seen = set()

    def query(self, statement):
        def rows():
            with (
                suppress(psycopg.OperationalError),
                psycopg.connect(self.database.url, autocommit=True) as db,
            ):
                cursor = db.execute(statement)
                return [cursor.fetchall() if cursor.description else None]

        return eventually(rows)[0]

    def await_a_batch(self):
        """Returns while a batch that was claimed after this call is in hand."""
        claims = "SELECT DISTINCT claim FROM aeneas.queue WHERE claim IS NOT NULL"
        earlier = set(self.query(claims))
        eventually(lambda: set(self.query(claims)) - earlier)
        for worker in self.workers:
            self.seen.update(worker.children(recursive=True))

    def fault_worker_processes_killed(self):
        for worker in self.workers:
            for pool in worker.children():
                _kill(*pool.children())

    def fault_pool_killed(self):
        _kill(*self._random.choice(self.workers).children())

    def fault_machine_of_a_worker_lost(self):
        worker = self.workers.pop(0)
        _kill(*worker.children(recursive=True), worker)
        self.workers.append(self._start_worker())

    def fault_worker_command_killed(self):
        _kill(self.workers.pop(0))
        self.workers.append(self._start_worker())

    def fault_dispatcher_killed(self):
        _kill(self.dispatcher)
        self.dispatcher = self._commands.start("dispatcher")

    def fault_broker_emptied(self):
        with redis.Redis(unix_socket_path=str(self.broker.socket)) as broker:
            broker.flushall()

    def fault_broker_killed(self):
        _kill(psutil.Process(int(self.broker.pid_file.read_text())))

    def fault_vacuum(self):
        self.query("VACUUM (ANALYZE, INDEX_CLEANUP ON)")

    def fault_database_restarted(self):
        self.database.stop()
        self.database.start()

    def fault_database_killed(self):
        _kill(psutil.Process(int(self.database.pid_file.read_text())))

    def _start_worker(self):
        return self._commands.start("worker", "--processes", 1, "--no-dispatcher")


def _kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture
def deployment(tmp_path):
    """On servers of its own, whatever the environment names."""
    settings = Settings(home=tmp_path / "home", database_url=None, broker_url=None)
    own = {"AENEAS_HOME": str(settings.home), "AENEAS_DATABASE_URL": "", "AENEAS_BROKER_URL": ""}
    try:
        with Commands(tmp_path, AENEAS_LEASE_SECONDS="4", **own) as commands:
            yield Deployment(commands, settings)
    finally:
        addresses.stop(settings)


def test_no_record_is_lost_doubled_stale_or_stuck(deployment):
    kinds = [getattr(deployment, name) for name in dir(deployment) if name.startswith("fault_")]
    faults = list(islice(cycle(kinds), int(os.environ.get("AENEAS_FAULTS", len(kinds)))))
    random.Random(0).shuffle(faults)
    writer = Writer(deployment.database.url)
    writer.start()
    eventually(lambda: deployment.query("SELECT 1 FROM aeneas.annotation LIMIT 1"))
    for fault in faults:
        deployment.await_a_batch()
        fault()
        time.sleep(0.2)
    deployment.await_a_batch()
    writer.stopped.set()
    writer.join()
    eventually(lambda: not deployment.query("SELECT 1 FROM aeneas.queue LIMIT 1"))

    expected = []
    for identifier, edition in writer.editions.items():
        if edition:
            text, lost = read_leiden(edition).normal, edition.count(".")
            counts = 1, 62, 1, 1, [len(text)] * 2, [lost] * 20
            expected.append((identifier, edition, "done", text, *counts))
    assert sorted(deployment.query(RESULTS)) == sorted(expected)
    assert len(expected) > 20

    for command in (*deployment.workers, deployment.dispatcher):
        command.terminate()
    assert [worker.wait() for worker in deployment.workers] == [0, 0]
    eventually(lambda: all(map(is_gone, deployment.seen)))
