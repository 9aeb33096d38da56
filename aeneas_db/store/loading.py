"""Writes a batch of records into the catalogue, touching only those that differ."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import psycopg
from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.text import Text
from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_IDENTIFIER_LENGTH
from aeneas_db.sources.records import Record
from aeneas_db.store.bulk import Lock, copy_rows, take_turn

Name = tuple[str, str]  # a source and an identifier

_PLAIN_FACTS = (
    *("source", "identifier", "leiden", "tm_id", "province", "province_wording"),
    *("not_before", "not_after", "date_wording"),
)
_FACTS = (*_PLAIN_FACTS, "cross_references", "metadata")
_COLUMNS = (*_FACTS, "text", "location", "original_digest")
_plain_facts = attrgetter(*_PLAIN_FACTS)
# What a single record can cause: a NUL, a number out of range, a rival's INSERT of the same name.
_BAD_VALUES = (psycopg.DataError, psycopg.IntegrityError, UnicodeError)

_NAMED = "FROM aeneas.inscription WHERE identifier = ANY (:identifiers) AND source = ANY (:sources)"
_STORED_NAMES = text(f"SELECT source, identifier {_NAMED}")
_STORED = text(f"SELECT id, {', '.join(_COLUMNS)} {_NAMED}")
# The table lets a text be cleared or filled in, but not replaced: hence two steps.
_UPDATE = text(f"""
    UPDATE aeneas.inscription i
    SET {", ".join(f"{column} = new.{column}" for column in _COLUMNS if column != "text")},
        text = CASE WHEN i.text = new.text THEN i.text END
    FROM jsonb_populate_recordset(NULL::aeneas.inscription, CAST(:rows AS jsonb)) new
    WHERE i.id = new.id
""")
_FILL_TEXT = text("""
    UPDATE aeneas.inscription i SET text = new.text
    FROM jsonb_populate_recordset(NULL::aeneas.inscription, CAST(:rows AS jsonb)) new
    WHERE i.id = new.id AND i.text IS NULL
""")


@dataclass(frozen=True, slots=True)
class Prepared:
    """A record with the values that its row will have."""

    record: Record
    normal: str
    metadata: str  # as JSON

    @property
    def name(self) -> Name:
        return self.record.source, self.record.identifier

    def facts(self) -> tuple[Any, ...]:
        """What the source says, as the values of `_FACTS`."""
        return *_plain_facts(self.record), list(self.record.cross_references), self.metadata

    def values(self) -> tuple[Any, ...]:
        """The values of `_COLUMNS`."""
        return *self.facts(), self.normal, self.record.location or None, self.record.original_digest


@dataclass
class Outcome:
    added: set[Name] = field(default_factory=set)
    updated: set[Name] = field(default_factory=set)
    refused: dict[Name, str] = field(default_factory=dict)  # with the cause


def prepare(record: Record) -> tuple[Prepared, Text]:
    """Check a record and read its edition; an AeneasError says why it cannot be stored."""
    for what, name in (("source", record.source), ("identifier", record.identifier)):
        if not 0 < len(name) <= MAX_IDENTIFIER_LENGTH:
            raise AeneasError(f"its {what} must have 1 to {MAX_IDENTIFIER_LENGTH} characters")
    first, last = record.not_before, record.not_after
    if first is not None and last is not None and first > last:
        raise AeneasError(f"its dates are reversed: {first} to {last}")
    parsed = read_leiden(record.leiden)
    return Prepared(record, parsed.normal, json.dumps(dict(record.metadata))), parsed


def stored_names(db: Connection, batch: Sequence[Prepared]) -> set[Name]:
    """At least those of the records' names that the catalogue has."""
    return {(source, identifier) for source, identifier in db.execute(_STORED_NAMES, _names(batch))}


def load(db: Connection, batch: Sequence[Prepared]) -> Outcome:
    """Insert or update records of distinct names, in the caller's transaction."""
    take_turn(db, Lock.LOADING)
    outcome = Outcome()
    pending = [batch] if batch else []
    while pending:
        part = pending.pop()
        try:
            with db.begin_nested():
                added, updated = _write(db, part)
        except (DBAPIError, *_BAD_VALUES) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if not isinstance(cause, _BAD_VALUES):
                raise
            if half := len(part) // 2:
                pending += [part[half:], part[:half]]
            else:
                outcome.refused[part[0].name] = f"it cannot be stored: {str(cause).splitlines()[0]}"
        else:
            outcome.added.update(added)
            outcome.updated.update(updated)
    return outcome


def _names(batch: Sequence[Prepared]) -> dict[str, list[str]]:
    return {
        "identifiers": [prepared.record.identifier for prepared in batch],
        "sources": list({prepared.record.source for prepared in batch}),
    }


def _write(db: Connection, batch: Sequence[Prepared]) -> tuple[list[Name], list[Name]]:
    rows = db.execute(_STORED, _names(batch))
    stored = {(row.source, row.identifier): row._mapping for row in rows}
    new, differing, updated = [], [], []
    for prepared in batch:
        if (old := stored.get(prepared.name)) is None:
            new.append(prepared)
            continue
        row = dict(zip(_COLUMNS, prepared.values(), strict=True))
        row |= {"id": old["id"], "metadata": json.loads(prepared.metadata)}
        if changes := {column for column in _COLUMNS if row[column] != old[column]}:
            differing.append(row)
        if changes.intersection(_FACTS):  # a record that only moved to another file is the same
            updated.append(prepared.name)

    if new:
        copy_rows(db, f"aeneas.inscription ({', '.join(_COLUMNS)})", map(Prepared.values, new))
    if differing:
        document = json.dumps(differing, default=lambda digest: f"\\x{digest.hex()}")
        db.execute(_UPDATE, {"rows": document})
        db.execute(_FILL_TEXT, {"rows": document})
    return [prepared.name for prepared in new], updated
