"""What queue, broker and database add to the model's time, and what a second worker brings (Linux).

    PYTHONPATH=tests python benchmarks/overhead.py

It annotates a sample of the records in the database that the settings name again and again.
"""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import psutil
from sqlalchemy import text

from aeneas_db.cli import database
from aeneas_db.store import queue, witnesses
from aeneas_workers.stones import Stone
from commands import Commands, eventually

RECORDS, BATCH = 2000, 125
ROUNDS = 3  # the speed of a shared machine drifts, so each ratio is the median of these
SAMPLE = text(f"SELECT * FROM aeneas.inscription ORDER BY md5(identifier) LIMIT {RECORDS}")

# One pass would otherwise start a build of the index, which takes a core from the next.
NO_INDEXING = text("SELECT pg_advisory_lock('aeneas.search_indexes'::regclass::bigint)")


@cache
def annotator():
    from aeneas_db.cli.model_files import find_model
    from aeneas_model.runtime import for_inference
    from aeneas_workers.annotator import Annotator
    from aeneas_workers.evidence import Evidence

    return Annotator(for_inference(find_model("compact")), Evidence.load(database.for_reading()))


def bare_seconds(stones: list[Stone]) -> float:
    annotate, start = annotator().annotate, perf_counter()
    for first in range(0, len(stones), BATCH):
        annotate(stones[first : first + BATCH])
    return perf_counter() - start


def service_seconds(engine, ids: list[int]) -> float:
    with engine.begin() as db:
        db.execute(
            text("DELETE FROM aeneas.annotation WHERE inscription_id = ANY (:ids)"), {"ids": ids}
        )
        db.execute(text("SELECT aeneas.enqueue(:ids, 1)"), {"ids": ids})
    start = perf_counter()
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        eventually(lambda: queue.is_empty(db))
    return perf_counter() - start


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def pin(cores: list[int], process: psutil.Process) -> None:
    for member in family(process):
        for thread in member.threads():
            os.sched_setaffinity(thread.id, cores)


@contextmanager
def paused(process: psutil.Process) -> Iterator[None]:
    sleep(1)  # until it has answered the last messages, and holds no lock
    with ExitStack() as stack:
        for member in family(process):
            member.suspend()
            stack.callback(member.resume)
        yield


def main() -> None:
    engine, cores = database.for_reading(), sorted(os.sched_getaffinity(0))
    with engine.connect() as db:
        rows = sorted(db.execute(SAMPLE), key=lambda row: row.id)
        ids = [row.id for row in rows]
        editions = witnesses.editions_of(db, ids)
    stones = [
        Stone(r.leiden, None, r.province, r.not_before, r.not_after, editions[r.id]) for r in rows
    ]
    os.environ |= {"PJRT_NPROC": "1", "OPENBLAS_NUM_THREADS": "1"}

    with (
        ProcessPoolExecutor(1, get_context("spawn"), os.sched_setaffinity, (0, cores[:1])) as alone,
        tempfile.TemporaryDirectory() as folder,
        Commands(Path(folder)) as commands,
        engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db,
    ):
        db.execute(NO_INDEXING)
        first = commands.start("worker", "--processes", 1)
        second = commands.start("worker", "--processes", 1, "--no-dispatcher")
        # An untimed pass loads the compiled network.
        alone.submit(bare_seconds, stones[::4]).result()
        service_seconds(engine, ids[::2])
        pin(cores[:1], first)
        pin(cores[1:2], second)
        overheads, gains = [], []
        for _ in range(ROUNDS):
            two = service_seconds(engine, ids)
            with paused(second):
                one = service_seconds(engine, ids)
            bare = alone.submit(bare_seconds, stones).result()
            print(f"the bare model {bare:.1f} s, one worker {one:.1f} s, two {two:.1f} s")
            overheads.append(one / bare - 1)
            gains.append(one / two)
    print(f"one worker: {median(overheads):+.0%}; two are {median(gains):.2f} times as fast")


if __name__ == "__main__":
    main()
