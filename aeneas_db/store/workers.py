"""The roll of running workers. It informs people; no work depends on it."""

import os
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from aeneas_db.store import tables

HEARTBEAT = timedelta(seconds=5)

_IS_ALIVE = tables.Worker.seen_at > func.now() - 4 * HEARTBEAT


@dataclass(frozen=True, slots=True)
class Worker:
    host: str
    pid: int
    processes: int
    started_at: datetime


def report(db: Connection, worker_id: UUID, processes: int) -> None:
    row = {"id": worker_id, "host": socket.gethostname(), "pid": os.getpid()}
    statement = insert(tables.Worker).values(**row, processes=processes)
    db.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"seen_at": func.now()}))
    db.execute(delete(tables.Worker).where(~_IS_ALIVE))


def sign_off(db: Connection, worker_id: UUID) -> None:
    db.execute(delete(tables.Worker).where(tables.Worker.id == worker_id))


def alive(db: Connection) -> list[Worker]:
    worker = tables.Worker
    query = select(worker.host, worker.pid, worker.processes, worker.started_at)
    return [Worker(*row) for row in db.execute(query.where(_IS_ALIVE).order_by(worker.started_at))]
