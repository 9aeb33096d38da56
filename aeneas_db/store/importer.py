"""Imports a stream of records and their files, a bounded batch to a transaction."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection, Engine, text

from aeneas_db.errors import AeneasError
from aeneas_db.sources.records import Illustration, Item, OriginalPart, Record, Refusal
from aeneas_db.store import imported_files
from aeneas_db.store.bulk import Lock, copy_rows, take_turn
from aeneas_db.store.import_summary import ImportSummary
from aeneas_db.store.loading import Prepared, load, prepare

BATCH_ITEMS = 4000
BATCH_BYTES = 16_000_000

# The names that an import has met are kept by the server, so that our memory stays flat.
_CREATE_MET = text("CREATE TEMPORARY TABLE met (name bytea PRIMARY KEY, content bytea, place text)")
_FIND_MET = text("SELECT name, content, place FROM pg_temp.met WHERE name = ANY (:names)")


def import_items(
    engine: Engine, items: Iterable[Item], report: Callable[[Refusal], None]
) -> ImportSummary:
    """Add or update records. Safe to repeat, to interrupt and to run twice at once."""
    with _importing(engine) as db:
        run = _Import(db, report)
        for item in items:
            run.add(item)
        run.flush()
    with engine.begin() as db:
        if take_turn(db, Lock.IMPORTING, wait=False):  # or else the last import to end does it
            imported_files.free_unused(db)
    return run.summary


@contextmanager
def _importing(engine: Engine) -> Iterator[Connection]:
    lock = {"lock": Lock.IMPORTING.value}
    with engine.connect() as db:
        try:
            db.execute(text("SELECT pg_advisory_lock_shared(:lock)"), lock)
            db.execute(_CREATE_MET)
            db.commit()
            yield db
            db.execute(text("SELECT pg_advisory_unlock_shared(:lock)"), lock)
        finally:
            db.invalidate()  # the table and the lock end with the session


@dataclass
class _Batch:
    records: list[Prepared] = field(default_factory=list)
    parts: list[OriginalPart] = field(default_factory=list)
    illustrations: list[Illustration] = field(default_factory=list)
    items: int = 0
    size: int = 0  # roughly, in bytes


class _Import:
    def __init__(self, db: Connection, report: Callable[[Refusal], None]) -> None:
        self.db = db
        self.report = report
        self.summary = ImportSummary()
        self.batch = _Batch()
        with db.begin():
            self.attached = set(db.scalars(text("SELECT source FROM aeneas.attachment")))

    def add(self, item: Item) -> None:
        match item:
            case Record():
                self._add_record(item)
            case OriginalPart():
                self.batch.parts.append(item)
                self.batch.size += len(item.content)
            case Illustration():
                self.batch.illustrations.append(item)
                self.batch.size += len(item.image.content)
            case Refusal():
                self._refuse(item.location, item.cause)
        self.batch.items += 1
        if self.batch.items >= BATCH_ITEMS or self.batch.size >= BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        batch, self.batch = self.batch, _Batch()
        with self.db.begin():
            take_turn(self.db, Lock.LOADING)
            imported_files.store_originals(self.db, batch.parts)
            self._store_records(self._without_repeats(batch.records))
            strays = imported_files.store_illustrations(
                self.db, batch.illustrations, self.summary.sources
            )
        self.summary.images += len(batch.illustrations) - len(strays)
        for stray in strays:
            self._refuse(stray.image.name, "no record links to this image or is named like it")

    def _add_record(self, record: Record) -> None:
        try:
            if record.source in self.attached:
                raise AeneasError(f'"{record.source}" is an attached table; give another --source')
            prepared, parsed = prepare(record)
        except AeneasError as error:
            self._refuse_record(record, str(error))
            return
        self.summary.note(record, parsed)
        self.batch.records.append(prepared)
        self.batch.size += len(record.leiden) + len(prepared.normal) + len(prepared.metadata)
        self.batch.size += sum(len(image.content) for image in record.images)

    def _without_repeats(self, records: list[Prepared]) -> list[Prepared]:
        """Of the records that this import has under one name, the first stands."""
        names = [_digest(prepared.name) for prepared in records]
        met = {name: rest for name, *rest in self.db.execute(_FIND_MET, {"names": names})}
        firsts, rows = [], []
        for name, prepared in zip(names, records, strict=True):
            content, place = _content_digest(prepared), prepared.record.location
            if name not in met:
                met[name] = [content, place]
                rows.append((name, content, place))
                firsts.append(prepared)
            elif met[name][0] == content:
                self.summary.unchanged += 1
            else:
                self._refuse_record(
                    prepared.record,
                    f"{prepared.record.identifier} was already read, with other content, "
                    f"from {met[name][1] or 'this import'}",
                )
        copy_rows(self.db, "pg_temp.met", rows, ("bytea", "bytea", "text"))
        return firsts

    def _store_records(self, records: list[Prepared]) -> None:
        outcome = load(self.db, records)
        images = {}
        for prepared in records:
            if cause := outcome.refused.get(prepared.name):
                self._refuse_record(prepared.record, cause)
            elif prepared.record.images:  # a text that comes alone keeps those that it has
                images[prepared.name] = prepared.record.images
        updated = outcome.updated | imported_files.store_own_images(self.db, images) - outcome.added
        self.summary.added += len(outcome.added)
        self.summary.updated += len(updated)
        self.summary.unchanged += len(records) - len({*outcome.added, *updated, *outcome.refused})
        self.summary.images += sum(map(len, images.values()))

    def _refuse_record(self, record: Record, cause: str) -> None:
        self._refuse(record.location or f"{record.source}/{record.identifier[:80]}", cause)

    def _refuse(self, location: str, cause: str) -> None:
        self.summary.refused += 1
        self.report(Refusal(location, cause))


def _content_digest(prepared: Prepared) -> bytes:
    content = prepared.row() | {"location": None, "original_digest": None}
    return _digest((content, [hash(image.content) for image in prepared.record.images]))


def _digest(value: object) -> bytes:
    return hashlib.blake2b(repr(value).encode(), digest_size=16).digest()
