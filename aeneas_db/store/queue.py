"""The records that wait to be annotated. The rules are in the schema's SQL functions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, cast
from uuid import UUID, uuid4

import psycopg
from sqlalchemy import Connection, text

CHANNEL = "aeneas_queue"  # notified on commit whenever there is something new to claim


@dataclass(frozen=True, slots=True)
class ClaimedRecord:
    id: int
    revision: int
    leiden: str
    photograph: bytes | None
    model_ids: list[int]  # the models in service that lack a current result, the active first
    province: str | None
    not_before: int | None
    not_after: int | None
    urgent: bool  # it came in a small statement, so someone may be waiting for it


@dataclass(frozen=True, slots=True)
class Claim:
    token: UUID
    records: list[ClaimedRecord]

    @property
    def ids(self) -> list[int]:
        return [record.id for record in self.records]

    def parts(self) -> list["Claim"]:
        """The urgent records, then the rest. Each part can be written on its own."""
        groups = ([r for r in self.records if r.urgent == urgent] for urgent in (True, False))
        return [Claim(self.token, records) for records in groups if records]


def claim(db: Connection, size: int, lease: timedelta, token: UUID | None = None) -> Claim | None:
    """Lease up to `size` records. Commit at once, even on None: an edit of one waits until then."""
    token = token or uuid4()
    rows = db.execute(
        text("SELECT * FROM aeneas.claim_batch(:token, :size, :lease)"),
        {"token": token, "size": size, "lease": lease},
    )
    records = [ClaimedRecord(*row) for row in rows]
    return Claim(token, records) if records else None


def renew(db: Connection, claim: Claim, lease: timedelta) -> None:
    db.execute(
        text("SELECT aeneas.renew_claim(:token, :ids, :lease)"),
        {"token": claim.token, "ids": claim.ids, "lease": lease},
    )


def abandon(db: Connection, token: UUID, cause: str) -> None:
    """End the lease of a batch that crashed, so that its records need not wait for it to lapse."""
    db.execute(
        text("SELECT aeneas.abandon_claim(:token, :cause)"), {"token": token, "cause": cause}
    )


def has_claimable(db: Connection) -> bool:
    query = text("""
        SELECT EXISTS (SELECT FROM aeneas.model WHERE role IS NOT NULL)
            AND EXISTS (SELECT FROM aeneas.queue WHERE available_at <= now())
    """)
    return bool(db.scalar(query))


def is_empty(db: Connection) -> bool:
    return bool(db.scalar(text("SELECT NOT EXISTS (SELECT FROM aeneas.queue)")))


@contextmanager
def listening(db: Connection) -> Iterator[Callable[[float], None]]:
    """A function that sleeps for some seconds, or until there is new work. Needs autocommit."""
    driver = cast(psycopg.Connection[Any], db.connection.driver_connection)

    def wait(seconds: float) -> None:
        for _ in driver.notifies(timeout=seconds, stop_after=1):
            pass

    db.execute(text(f"LISTEN {CHANNEL}"))
    try:
        yield wait
    finally:
        db.invalidate()  # a pooled connection would gather notifications for ever


def count_waiting(db: Connection) -> int:
    """The records in the queue, claimed or not, for the active model or an incoming one."""
    return int(db.scalar(text("SELECT count(*) FROM aeneas.queue")))


def retry_failed(db: Connection) -> int:
    """Queue again the records on which a model in service failed, and count them."""
    return int(db.scalar(text("SELECT aeneas.retry_failed()")))


def broker_queue_name(db: Connection) -> str:
    """A name for this database alone, not shared with a copy, since several may use one broker."""
    query = text("""
        SELECT concat_ws('-', 'aeneas', system_identifier, oid)
        FROM pg_control_system(), pg_database WHERE datname = current_database()
    """)
    return str(db.scalar(query))
