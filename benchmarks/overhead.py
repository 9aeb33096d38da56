"""What queue, broker and database add to the model's time, and what a second worker brings (Linux).

    PYTHONPATH=tests python benchmarks/overhead.py

It annotates a sample of the records in the database that the settings name again and again.
"""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import psutil
from sqlalchemy import text

from aeneas_db.cli import database
from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.settings import Settings
from aeneas_db.store import queue, witnesses
from aeneas_workers.stones import Stone
from commands import Commands, eventually

RECORDS, BATCH = 2000, 125
SAMPLE = text(f"SELECT * FROM aeneas.inscription ORDER BY md5(identifier) LIMIT {RECORDS}")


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


def pin(cores: list[int], *processes: psutil.Process) -> None:
    for process in processes:
        for member in (process, *process.children(recursive=True)):
            for thread in member.threads():
                os.sched_setaffinity(thread.id, cores)


def main() -> None:
    engine, cores = database.for_reading(), sorted(os.sched_getaffinity(0))
    with engine.connect() as db:
        rows = sorted(db.execute(SAMPLE), key=lambda row: row.id)
        ids = [row.id for row in rows]
        editions = witnesses.editions_of(db, ids)
    stones = [
        Stone(r.leiden, None, r.province, r.not_before, r.not_after, editions[r.id]) for r in rows
    ]
    server = psutil.Process(int(PostgreSQL(Settings()).pid_file.read_text()))
    os.environ |= {"PJRT_NPROC": "1", "OPENBLAS_NUM_THREADS": "1"}

    # Each measurement follows an untimed pass, which loads the compiled network.
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(bare_seconds, [stones[::3]] * 2))
        bare = pool.submit(bare_seconds, stones).result()
        bare_pair = max(pool.map(bare_seconds, [stones[::2], stones[1::2]]))
    with tempfile.TemporaryDirectory() as folder, Commands(Path(folder)) as commands:
        first = commands.start("worker", "--processes", 1)
        second = commands.start("worker", "--processes", 1, "--no-dispatcher")
        service_seconds(engine, ids)
        two = service_seconds(engine, ids)
        second.terminate()
        second.wait()
        one = service_seconds(engine, ids)
        pin(cores[:1], first, server)
        try:
            on_one_core = service_seconds(engine, ids)
        finally:
            pin(cores, server)
    print(f"the bare model: {bare:.1f} s; two at once are {bare / bare_pair:.2f} times as fast")
    print(f"one worker: {one:.1f} s, {one / bare - 1:+.0%}; two are {one / two:.2f} times as fast")
    print(f"one worker and PostgreSQL on one core: {on_one_core / bare - 1:+.0%}")


if __name__ == "__main__":
    main()
