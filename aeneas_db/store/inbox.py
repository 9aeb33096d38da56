"""Carries the changes that attached tables have noted into the catalogue."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Engine, Row, text

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_IDENTIFIER_LENGTH
from aeneas_db.sources.rows import record_from_fields
from aeneas_db.store.bulk import Lock, take_turn
from aeneas_db.store.loading import Name, Prepared, load, prepare

BATCH = 1000
LOCATION = "attached table"  # marks our copies, the only records that following may delete

# All the changes to a row are taken together, because only their sum is to be trusted.
_TAKE = text("""
    WITH taken AS (
        DELETE FROM aeneas.inbox
        WHERE row_key = ANY (ARRAY(SELECT row_key FROM aeneas.inbox ORDER BY id LIMIT :size))
        RETURNING *
    )
    SELECT row_key, attachment_id, source, change, CAST(fields AS text) AS fields
    FROM taken JOIN aeneas.attachment a ON a.id = attachment_id
    ORDER BY taken.id
""")
_DELETE_COPIES = text("""
    DELETE FROM aeneas.inscription
    WHERE location = :location AND (source, identifier) IN (
        SELECT * FROM unnest(CAST(:sources AS text[]), CAST(:identifiers AS text[]))
    )
""")
_NOTE_UNREAD = text("""
    INSERT INTO aeneas.unread_row (row_key, attachment_id, identifier, cause)
    VALUES (:row_key, :attachment_id, :identifier, :cause)
""")


def has_changes(db: Connection) -> bool:
    return bool(db.scalar(text("SELECT EXISTS (SELECT FROM aeneas.inbox)")))


def follow(engine: Engine, limit: int | None = None) -> int:
    """Bring the copies of changed rows up to date, and count the rows.

    With a `limit`, gives way to another process that is at it.
    """
    done = 0
    while size := BATCH if limit is None else min(BATCH, limit - done):
        with engine.begin() as db:
            if not (has_changes(db) and take_turn(db, Lock.FOLLOWING, wait=limit is None)):
                break
            histories = defaultdict(list)
            for change in db.execute(_TAKE, {"size": size}):
                histories[change.row_key].append(change)
            _apply(db, list(filter(None, map(_net_change, histories.values()))))
        done += len(histories)
    return done


def _net_change(history: Sequence[Row[Any]]) -> Row[Any] | None:
    """What became of a row.

    A statement notes its changes as it ends, which is after those of its own triggers, so order
    alone would mislead: values that both came and went cancel out first.
    """
    balance: Counter[str] = Counter()
    for change in history:
        balance[change.fields] += -1 if change.change == "went" else 1
    standing = [change for change in history if balance[change.fields] > 0]
    gone = [change for change in history if balance[change.fields] < 0]
    return (standing or gone)[-1] if standing or gone else None


def _apply(db: Connection, changes: Sequence[Row[Any]]) -> None:
    arrived: dict[Name, tuple[Prepared, Row[Any]]] = {}
    unread: list[tuple[Row[Any], str]] = []
    for change in changes:
        if change.change == "missed":
            error = json.loads(change.fields)["error"]
            unread.append((change, f"changes were missed ({error}): attach the table again"))
        elif change.change == "came":
            try:
                record = record_from_fields(change.source, json.loads(change.fields))
                prepared, _ = prepare(replace(record, location=LOCATION))
                arrived[prepared.name] = prepared, change
            except AeneasError as error:
                unread.append((change, str(error)))

    refused = load(db, [prepared for prepared, _ in arrived.values()]).refused
    unread += [(arrived.pop(name)[1], cause) for name, cause in refused.items()]
    _delete_copies(db, _names(changes) - arrived.keys())

    db.execute(
        text("DELETE FROM aeneas.unread_row WHERE row_key = ANY (:keys)"),
        {"keys": [change.row_key for change in changes]},
    )
    for change, cause in unread:
        identifier = json.loads(change.fields).get("identifier", "")[:MAX_IDENTIFIER_LENGTH]
        db.execute(
            _NOTE_UNREAD, {**change._mapping, "identifier": identifier or None, "cause": cause}
        )


def _names(changes: Sequence[Row[Any]]) -> set[Name]:
    """The names that the rows' copies have, where they can have any."""
    names = set()
    for change in changes:
        fields = {"identifier": json.loads(change.fields).get("identifier")}
        with suppress(AeneasError):
            names.add((change.source, record_from_fields(change.source, fields).identifier))
    return names


def _delete_copies(db: Connection, names: set[Name]) -> None:
    if names:
        sources, identifiers = map(list, zip(*names, strict=True))
        db.execute(
            _DELETE_COPIES, {"location": LOCATION, "sources": sources, "identifiers": identifiers}
        )
