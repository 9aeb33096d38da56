"""The roll of running workers. It informs people; no work depends on it."""

import os
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection, text

HEARTBEAT = timedelta(seconds=5)

_IS_ALIVE = f"seen_at > now() - interval '{4 * HEARTBEAT}'"


@dataclass(frozen=True, slots=True)
class Worker:
    host: str
    pid: int
    processes: int
    started_at: datetime


def report(db: Connection, worker_id: UUID, processes: int) -> None:
    statement = text("""
        INSERT INTO aeneas.worker (id, host, pid, processes) VALUES (:id, :host, :pid, :processes)
        ON CONFLICT (id) DO UPDATE SET seen_at = now()
    """)
    row = {"id": worker_id, "host": socket.gethostname(), "pid": os.getpid()}
    db.execute(statement, row | {"processes": processes})
    db.execute(text(f"DELETE FROM aeneas.worker WHERE NOT {_IS_ALIVE}"))


def sign_off(db: Connection, worker_id: UUID) -> None:
    db.execute(text("DELETE FROM aeneas.worker WHERE id = :id"), {"id": worker_id})


def alive(db: Connection) -> list[Worker]:
    query = text(f"""
        SELECT host, pid, processes, started_at FROM aeneas.worker
        WHERE {_IS_ALIVE} ORDER BY started_at
    """)
    return [Worker(*row) for row in db.execute(query)]
