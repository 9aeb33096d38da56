"""A pool of workers with its dispatcher, as `run` and `worker` start them."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import psycopg
from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from aeneas_db.errors import AeneasError
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store import queue
from aeneas_workers import pool
from aeneas_workers.dispatcher import BrokerError, dispatch
from aeneas_workers.registration import ensure_active_model

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2


def drain(settings: Settings, engine: Engine, processes: int | None) -> Iterator[None]:
    """Annotates until nothing waits, yielding a few times a second."""
    ensure_active_model(engine)
    with closing(_steady_dispatch(settings, engine)) as rounds:
        if not next(rounds):
            return
        for unfinished in _with_pool(settings, engine, rounds, processes, logging.WARNING):
            if not unfinished:
                return
            yield


def serve(settings: Settings, engine: Engine, processes: int | None, *, dispatcher: bool) -> None:
    """Annotates until it is interrupted."""
    ensure_active_model(engine)
    rounds = _steady_dispatch(settings, engine) if dispatcher else iter(lambda: time.sleep(1), 0)
    first = next(rounds)
    log.info("waiting for work; Ctrl-C stops")
    for _ in _with_pool(settings, engine, chain([first], rounds), processes, logging.INFO):
        pass


def _with_pool(
    settings: Settings,
    engine: Engine,
    rounds: Iterator[bool | None],
    processes: int | None,
    log_level: int,
) -> Iterator[bool | None]:
    with engine.connect() as db:
        name = queue.broker_queue_name(db)
    urls = addresses.database_url(settings), addresses.broker_url(settings)
    count = processes or pool.default_processes()
    with pool.running(*urls, name, processes=count, log_level=log_level) as workers:
        for outcome in rounds:
            if workers.poll() is not None:
                raise AeneasError("The workers have stopped; their log, above, says why.")
            yield outcome


def _steady_dispatch(settings: Settings, engine: Engine) -> Iterator[bool]:
    """Outlasts a restart of either server. One that never answered is the user's to mend."""
    answered = False
    while True:
        try:
            addresses.database_url(settings)  # starts the embedded server again if it died
            for unfinished in dispatch(engine, addresses.broker_url(settings)):
                answered = True
                yield unfinished
        except (BrokerError, OperationalError, psycopg.OperationalError) as error:
            if not answered:
                raise
            log.warning("trying again: %s", str(error).splitlines()[0])
            time.sleep(_RETRY_SECONDS)
            yield True
