"""Attaches a table of the user's own, so that the catalogue keeps a copy of each of its rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
import sqlalchemy
from psycopg import sql
from sqlalchemy import Connection, Engine, Row
from sqlalchemy.exc import DBAPIError

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_IDENTIFIER_LENGTH
from aeneas_db.store.bulk import Lock, take_turn
from aeneas_db.store.inbox import LOCATION, follow, has_changes

__all__ = ["attach", "detach", "follow", "has_changes", "problems"]

LOCK_TIMEOUT = "5s"  # while we wait for the table, its writers wait behind us

_EVENTS = {
    "insert": "AFTER INSERT ON {} REFERENCING NEW TABLE AS new_rows",
    "update": "AFTER UPDATE ON {} REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows",
    "delete": "AFTER DELETE ON {} REFERENCING OLD TABLE AS old_rows",
    "truncate": "BEFORE TRUNCATE ON {}",
}
_RELATIONS = """
    SELECT c.oid, nspname AS schema_name, relname AS table_name, relkind,
        pg_table_is_visible(c.oid) AS visible, CAST(CAST(c.oid AS regclass) AS text) AS quoted
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('aeneas', 'pg_catalog')
"""
_ATTACHMENTS = """
    SELECT id, source, CAST(relation AS oid) AS oid, c.oid IS NULL AS dropped, true AS visible,
        coalesce(nspname, schema_name) AS schema_name, coalesce(relname, table_name) AS table_name
    FROM aeneas.attachment
    LEFT JOIN pg_class c ON c.oid = relation LEFT JOIN pg_namespace n ON n.oid = relnamespace
"""
_FAMILY = """
    WITH RECURSIVE family (oid) AS (
        SELECT CAST(:oid AS oid)
        UNION SELECT inhrelid FROM pg_inherits, family WHERE inhparent = oid
    )
    SELECT CAST(CAST(oid AS regclass) AS text) FROM family
"""
_TRIGGERS = """
    SELECT tgname, CAST(CAST(tgrelid AS regclass) AS text) FROM pg_trigger
    WHERE tgfoid = CAST('aeneas.note_changes' AS regproc) AND starts_with(tgname, :prefix)
"""
_DOUBT_COPIES = """
    INSERT INTO aeneas.inbox (attachment_id, change, fields)
    SELECT :id, 'went', jsonb_build_object('identifier', identifier) FROM aeneas.inscription
    WHERE source = :source AND location = :location
"""
_SHARED_IDENTIFIER = """
    SELECT fields ->> 'identifier' FROM aeneas.inbox
    WHERE attachment_id = :id AND change = 'came' AND fields ->> 'identifier' <> ''
    GROUP BY 1 HAVING count(*) > 1 LIMIT 1
"""


def attach(
    engine: Engine,
    table: str,
    *,
    id: str,
    text: str,
    province: str | None = None,
    not_before: str | None = None,
    not_after: str | None = None,
    source: str | None = None,
) -> str:
    """Copy a table's rows and follow its changes; return the name of their source.

    Attaching a table again takes the new columns and catches up with whatever was missed.
    """
    wanted = {
        "identifier": id,
        "leiden": text,
        "province": province,
        "not_before": not_before,
        "not_after": not_after,
    }
    with _altering(engine, table) as db:
        relation = _find_table(db, table)
        columns = json.dumps(_find_columns(db, relation, wanted))
        number, source = _register(db, relation, source)
        _set_triggers(db, number, columns, _query(db, _FAMILY, oid=relation.oid).scalars().all())

        _query(db, "DELETE FROM aeneas.inbox WHERE attachment_id = :id", id=number)
        _query(db, "DELETE FROM aeneas.unread_row WHERE attachment_id = :id", id=number)
        # A copy stays only if the backfill brings its row again.
        _query(db, _DOUBT_COPIES, id=number, source=source, location=LOCATION)
        backfill = "SELECT aeneas.inbox_statement(:id, CAST(:columns AS jsonb), 'came', :table)"
        _run(
            db, _query(db, backfill, id=number, columns=columns, table=relation.quoted).scalar_one()
        )
        if shared := _query(db, _SHARED_IDENTIFIER, id=number).scalar():
            raise AeneasError(f'Several rows have the {id} "{shared}": name a unique column.')
    follow(engine)
    return source


def detach(engine: Engine, table: str) -> int:
    """Stop following a table, even a dropped one, and count the copies that this deletes."""
    with _altering(engine, table) as db:
        attachment = _pick(table, _query(db, _ATTACHMENTS), _spellings)
        if attachment is None:
            raise AeneasError(f"No table {table} is attached.")
        _set_triggers(db, attachment.id, "", [])
        _query(db, "DELETE FROM aeneas.inbox WHERE attachment_id = :id", id=attachment.id)
        _query(db, "DELETE FROM aeneas.attachment WHERE id = :id", id=attachment.id)
        copies = "DELETE FROM aeneas.inscription WHERE source = :source AND location = :location"
        return int(_query(db, copies, source=attachment.source, location=LOCATION).rowcount)


def problems(db: Connection) -> Sequence[Row[Any]]:
    """The `source`, `identifier` (None for a whole table) and `cause` of what was not copied."""
    return list(_query(db, "SELECT * FROM aeneas.attachment_problems ORDER BY 1, 2 NULLS FIRST"))


@contextmanager
def _altering(engine: Engine, table: str) -> Iterator[Connection]:
    try:
        with engine.begin() as db:
            take_turn(db, Lock.FOLLOWING)
            _run(db, f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            _run(db, "SET LOCAL DateStyle = ISO; SET LOCAL row_security = off")  # as the triggers
            yield db
    except DBAPIError as error:
        match error.orig:
            case psycopg.errors.LockNotAvailable():
                raise AeneasError(f"{table} is in use by a long transaction: try again.") from error
            case psycopg.errors.InsufficientPrivilege(diag=diagnosis):
                raise AeneasError(
                    f"This role lacks a right on {table}: {diagnosis.message_primary}."
                ) from error
        raise


def _find_table(db: Connection, table: str) -> Row[Any]:
    relation = _pick(table, _query(db, _RELATIONS), _spellings)
    if relation is None:
        raise AeneasError(f"There is no table {table} outside the schema aeneas.")
    if relation.relkind not in "rp":
        raise AeneasError(f"{table} is a view or a foreign table: attach a table that holds rows.")
    return relation


def _find_columns(
    db: Connection, relation: Row[Any], wanted: Mapping[str, str | None]
) -> dict[str, str]:
    listing = """
        SELECT attname FROM pg_attribute
        WHERE attrelid = CAST(:oid AS oid) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
    """
    present = _query(db, listing, oid=relation.oid).all()
    columns = {}
    for field, typed in wanted.items():
        if typed is not None:
            if (column := _pick(typed, present, lambda row: [row.attname])) is None:
                names = ", ".join(row.attname for row in present)
                raise AeneasError(f"{relation.quoted} has no column {typed}; it has {names}.")
            columns[field] = column.attname
    return columns


def _register(db: Connection, relation: Row[Any], source: str | None) -> tuple[int, str]:
    """The attachment's id and source. A table that was dropped and made again keeps them."""
    table = {key: relation._mapping[key] for key in ("oid", "schema_name", "table_name")}
    for old in _query(db, _ATTACHMENTS).all():
        if old.oid == relation.oid or (
            old.dropped and _spellings(old)[0] == _spellings(relation)[0]
        ):
            if source not in (None, old.source):
                raise AeneasError(
                    f'{relation.quoted} is attached as "{old.source}": detach it first.'
                )
            renew = "UPDATE aeneas.attachment SET relation = CAST(:oid AS oid) WHERE id = :id"
            _query(db, renew, oid=relation.oid, id=old.id)
            return old.id, old.source

    name: str = source or relation.table_name
    if len(name) > MAX_IDENTIFIER_LENGTH:
        raise AeneasError(f"A source's name may have {MAX_IDENTIFIER_LENGTH} characters at most.")
    in_use = """
        SELECT FROM aeneas.attachment WHERE source = :name
        UNION ALL SELECT FROM aeneas.inscription WHERE source = :name
    """
    if _query(db, f"SELECT EXISTS ({in_use})", name=name).scalar():
        raise AeneasError(f'There is already a source "{name}": choose another with --source.')
    insert = """
        INSERT INTO aeneas.attachment (source, relation, schema_name, table_name)
        VALUES (:name, CAST(:oid AS oid), :schema_name, :table_name) RETURNING id
    """
    return _query(db, insert, name=name, **table).scalar_one(), name


def _set_triggers(db: Connection, number: int, columns: str, tables: Sequence[str]) -> None:
    """Leave an attachment's triggers on just these tables: one table and its partitions."""
    prefix = f"aeneas_{number}_"
    for trigger, table in _query(db, _TRIGGERS, prefix=prefix).all():
        if table not in tables:
            _run(db, f"DROP TRIGGER {sql.Identifier(trigger).as_string()} ON {table}")
    call = f"aeneas.note_changes('{number}', {sql.quote(columns)})"
    for table in tables:
        for name, event in _EVENTS.items():
            _run(
                db,
                f"CREATE OR REPLACE TRIGGER {prefix}{name} {event.format(table)} "
                f"FOR EACH STATEMENT EXECUTE FUNCTION {call}",
            )


def _spellings(table: Row[Any]) -> list[str]:
    qualified = f"{table.schema_name}.{table.table_name}"
    return [qualified, table.table_name] if table.visible else [qualified]


def _pick(
    typed: str, rows: Iterable[Row[Any]], spellings: Callable[[Row[Any]], list[str]]
) -> Row[Any] | None:
    """The row that a name means, whether or not its quotes got past the shell."""
    named = [(name.replace('"', ""), row) for row in rows for name in spellings(row)]
    bare = typed.replace('"', "")
    found = [row for name, row in named if name == bare]
    found = found or [row for name, row in named if name.lower() == bare.lower()]
    if len(found) > 1:
        choices = " or ".join(spellings(row)[0] for row in found)
        raise AeneasError(f"{typed} may be {choices}: write the one that is meant.")
    return found[0] if found else None


def _query(db: Connection, statement: str, **parameters: object) -> Any:
    return db.execute(sqlalchemy.text(statement), parameters)


def _run(db: Connection, statement: str) -> None:
    """Run SQL with the user's names in it, in which a colon or a per cent sign is no parameter."""
    db.exec_driver_sql(statement, execution_options={"no_parameters": True})
