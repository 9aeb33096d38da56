"""What the importer and the linker need to write many rows at once."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, text


class Lock(IntEnum):
    """Advisory locks."""

    LOADING = int.from_bytes(b"aeneasL")  # one batch of records is written at a time
    IMPORTING = int.from_bytes(b"aeneasI")  # shared by imports, whose files may await their records
    LINKING = int.from_bytes(b"aeneasD")
    FOLLOWING = int.from_bytes(b"aeneasF")


def take_turn(db: Connection, lock: Lock, *, wait: bool = True) -> bool:
    """Hold a lock until the transaction ends; false if it is taken and we are not to wait."""
    # Tables grow faster than their statistics here, and a kept plan would go on scanning them.
    db.execute(text("SET LOCAL plan_cache_mode = force_custom_plan"))
    db.execute(text("SET LOCAL jit = off"))
    if wait:
        db.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": lock.value})
        return True
    return bool(db.scalar(text("SELECT pg_try_advisory_xact_lock(:lock)"), {"lock": lock.value}))


def copy_rows(
    db: Connection, target: str, rows: Iterable[Sequence[Any]], binary_types: Sequence[str] = ()
) -> None:
    """COPY into `target`, a table and its columns, within the connection's transaction."""
    driver = cast(psycopg.Connection[Any], db.connection.driver_connection)
    statement = f"COPY {target} FROM STDIN (FORMAT {'binary' if binary_types else 'text'})"
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        if binary_types:
            copy.set_types(binary_types)
        for row in rows:
            copy.write_row(row)


def array_literal(numbers: Iterable[int]) -> str:
    """An array parameter that is much quicker to send than a list of thousands."""
    return f"{{{','.join(map(str, numbers))}}}"
