"""Imports a stream of records and their files, a bounded batch to a transaction."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection, Engine, text

from aeneas_db.errors import AeneasError
from aeneas_db.sources.records import Illustration, Item, OriginalPart, Record, Refusal
from aeneas_db.sources.spool import Spool
from aeneas_db.store import imported_files, repeats
from aeneas_db.store.bulk import Lock, take_turn
from aeneas_db.store.import_summary import ImportSummary, Remark
from aeneas_db.store.loading import Prepared, load, prepare, stored_names

BATCH_ITEMS = 4000
BATCH_BYTES = 16_000_000


def import_items(
    engine: Engine, items: Iterable[Item], report: Callable[[Refusal], None]
) -> ImportSummary:
    """Add or update records. Safe to repeat, to interrupt and to run twice at once."""
    with _importing(engine) as db, closing(Spool[list[Prepared]]()) as updates:
        run = _Import(db, updates, report)
        for item in items:
            run.add(item)
        run.finish()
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
            repeats.start(db)
            db.commit()
            yield db
            db.execute(text("SELECT pg_advisory_unlock_shared(:lock)"), lock)
        finally:
            db.invalidate()  # the lock and the names met end with the session


@dataclass
class _Batch:
    records: list[Prepared] = field(default_factory=list)
    parts: list[OriginalPart] = field(default_factory=list)
    illustrations: list[Illustration] = field(default_factory=list)
    items: int = 0
    size: int = 0  # roughly, in bytes


class _Import:
    """New records are stored as they come. Updates wait for the end, when it is known which file
    has the last word: otherwise a repeated import would change a record and change it back.
    """

    def __init__(
        self, db: Connection, updates: Spool[list[Prepared]], report: Callable[[Refusal], None]
    ) -> None:
        self.db = db
        self.updates = updates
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
            self._flush()

    def finish(self) -> None:
        self._flush()
        for records in self.updates:
            with self.db.begin():
                self._store_records(repeats.still_standing(self.db, records))

    def _flush(self) -> None:
        batch, self.batch = self.batch, _Batch()
        with self.db.begin():
            take_turn(self.db, Lock.LOADING)
            imported_files.store_originals(self.db, batch.parts)
            self._store_new(self._without_repeats(batch.records))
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
        standing, repeated = repeats.meet(self.db, records)
        for identifier, kept, dropped in repeated:
            if kept.content == dropped.content:
                continue
            if kept.file_number == dropped.file_number:
                cause = f"{identifier} was already read, with other content, from {kept.location}"
                self._refuse(dropped.location, cause)
            else:
                self.summary.replaced.add(
                    Remark(identifier, f"{dropped.location} by {kept.location}")
                )
        return standing

    def _store_new(self, records: list[Prepared]) -> None:
        stored = stored_names(self.db, records)
        new: list[Prepared] = []
        updates: list[Prepared] = []
        for prepared in records:
            (updates if prepared.name in stored else new).append(prepared)
            stored.add(prepared.name)
        self._store_records(new)
        if updates:
            self.updates.append(updates)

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
