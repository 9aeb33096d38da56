"""Which record stands when one import meets a name more than once."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, text

from aeneas_db.store.bulk import copy_rows
from aeneas_db.store.loading import Prepared

# The server keeps the names that an import has met, so that our memory stays flat.
_CREATE = text("""
    CREATE TEMPORARY TABLE met (
        name bytea PRIMARY KEY, content bytea, file_number integer, location text
    )
""")
_TAKE = text("DELETE FROM pg_temp.met WHERE name = ANY (:names) RETURNING *")
_FIND = text("SELECT name, file_number FROM pg_temp.met WHERE name = ANY (:names)")


class Version(NamedTuple):
    """A record as one file gives it."""

    content: bytes  # a digest
    file_number: int
    location: str


class Repeat(NamedTuple):
    """Two versions under one name. Of two files the later stands, and in one file the first row."""

    identifier: str
    standing: Version
    dropped: Version


def start(db: Connection) -> None:
    db.execute(_CREATE)


def meet(db: Connection, batch: Sequence[Prepared]) -> tuple[list[Prepared], list[Repeat]]:
    """The records that stood when they were met, and every meeting of two under one name."""
    names = [_digest(prepared.name) for prepared in batch]
    met = {name: Version(*version) for name, *version in db.execute(_TAKE, {"names": names})}
    standing, repeats = [], []
    for name, prepared in zip(names, batch, strict=True):
        new, old = _version(prepared), met.get(name)
        if old and old.file_number >= new.file_number:
            repeats.append(Repeat(prepared.record.identifier, standing=old, dropped=new))
            continue
        if old:
            repeats.append(Repeat(prepared.record.identifier, standing=new, dropped=old))
        met[name] = new
        standing.append(prepared)
    rows = ((name, *version) for name, version in met.items())
    copy_rows(db, "pg_temp.met", rows, ("bytea", "bytea", "int4", "text"))
    return standing, repeats


def still_standing(db: Connection, batch: Iterable[Prepared]) -> list[Prepared]:
    """Those records that no later file has replaced since they were met."""
    versions = {(_digest(each.name), each.record.file_number): each for each in batch}
    met = set(map(tuple, db.execute(_FIND, {"names": [name for name, _ in versions]})))
    return [prepared for version, prepared in versions.items() if version in met]


def _version(prepared: Prepared) -> Version:
    record = prepared.record
    images = [hash(image.content) for image in record.images]
    return Version(_digest((prepared.facts(), images)), record.file_number, record.location)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(repr(value).encode(), digest_size=16).digest()
