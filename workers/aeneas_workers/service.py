"""A pool of workers and its dispatcher, as `run`, `worker` and `dispatcher` start them."""

import logging
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain
from uuid import uuid4

from sqlalchemy import Engine

from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import queue, workers
from aeneas_workers.dispatcher import dispatch_steadily
from aeneas_workers.outages import OUTAGES
from aeneas_workers.pool import Pool, default_processes
from aeneas_workers.registration import ensure_active_model

log = logging.getLogger(__name__)

_COUNTING_SECONDS = 1  # counting a long queue is work


def drain(settings: Settings, engine: Engine, processes: int | None) -> Generator[int]:
    """Annotates until nothing waits, and now and then says how many records do."""
    ensure_active_model(engine)
    with closing(dispatch_steadily(settings, engine)) as rounds:
        if not next(rounds):
            return
        counted_at = -float("inf")
        for unfinished in _with_pool(settings, engine, rounds, processes, logging.WARNING):
            if not unfinished:
                return
            if time.monotonic() - counted_at > _COUNTING_SECONDS:
                with suppress(*OUTAGES):
                    with engine.connect() as db:
                        waiting = queue.count_waiting(db)
                    yield waiting
                counted_at = time.monotonic()


def serve(settings: Settings, engine: Engine, processes: int | None, *, dispatcher: bool) -> None:
    """Annotates until it is interrupted."""
    ensure_active_model(engine)
    rounds = dispatch_steadily(settings, engine) if dispatcher else _ticks()
    first = next(rounds)  # a broker that does not answer is reported before the pool starts
    log.info("waiting for work")
    for _ in _with_pool(settings, engine, chain([first], rounds), processes, logging.INFO):
        pass


def only_dispatch(settings: Settings, engine: Engine) -> None:
    rounds = dispatch_steadily(settings, engine)
    next(rounds)
    log.info("dispatching")
    for _ in rounds:
        pass


def _ticks() -> Iterator[bool]:
    while True:
        yield True
        time.sleep(1)


def _with_pool(
    settings: Settings,
    engine: Engine,
    rounds: Iterator[bool],
    processes: int | None,
    log_level: int,
) -> Iterator[bool]:
    with engine.connect() as db:
        name = queue.broker_queue_name(db)
    urls = addresses.database_url(settings), addresses.broker_url(settings)
    processes, worker_id, reported_at = processes or default_processes(), uuid4(), -float("inf")
    try:
        with closing(Pool(*urls, name, processes=processes, log_level=log_level)) as pool:
            for outcome in rounds:
                pool.keep_alive()
                if time.monotonic() - reported_at > workers.HEARTBEAT.total_seconds():
                    with suppress(*OUTAGES), engine.begin() as db:
                        workers.report(db, worker_id, processes)
                    reported_at = time.monotonic()
                yield outcome
    finally:
        with suppress(*OUTAGES), engine.begin() as db:
            workers.sign_off(db, worker_id)
