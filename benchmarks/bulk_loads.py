"""Time a load of 100,000 rows with our triggers and without, up to a durable commit.

Each figure is the median of five loads into empty tables, by COPY and by INSERT ... SELECT.

    python benchmarks/bulk_loads.py CORPUS.jsonl
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import psycopg
from scratch_server import backend_seconds, scratch_server

from aeneas_db.store import attachments
from aeneas_db.store.connection import create_engine
from aeneas_model.training.corpus import Corpus

ROWS, REPEATS = 100_000, 5
COLUMNS = "source, identifier, leiden, province, not_before, not_after"
DEFINITIONS = """
    source text, identifier text PRIMARY KEY, leiden text,
    province text, not_before integer, not_after integer
"""

Database = psycopg.Connection[Any]


def stage(db: Database, corpus: Corpus) -> bytes:
    """Put the rows in the table `staged`, and return them as COPY's text."""
    db.execute(f"CREATE TABLE staged ({DEFINITIONS})")
    with db.cursor().copy("COPY staged FROM STDIN") as copy:
        for number, e in enumerate(islice(cycle(corpus.entries), ROWS)):
            copy.write_row(("bulk", f"B{number:06}", e.text, e.province, e.not_before, e.not_after))
    db.execute("VACUUM ANALYZE staged")
    with db.cursor().copy("COPY staged TO STDOUT") as copy:
        return b"".join(bytes(row) for row in copy)


def load(db: Database, table: str, rows: bytes | None, *, triggers: bool) -> tuple[float, float]:
    """The seconds of one load, by the clock and of the server's CPU."""
    db.execute("TRUNCATE stones, aeneas.inscription, aeneas.queue, aeneas.inbox CASCADE")
    db.execute("TRUNCATE aeneas.unlinked")
    db.execute(f"ALTER TABLE {table} {'ENABLE' if triggers else 'DISABLE'} TRIGGER USER")
    db.execute("CHECKPOINT")
    clock, cpu = time.perf_counter(), backend_seconds(db)
    if rows:
        with db.cursor().copy(f"COPY {table} ({COLUMNS}) FROM STDIN") as copy:
            copy.write(rows)
    else:
        db.execute(f"INSERT INTO {table} ({COLUMNS}) SELECT * FROM staged")
    return time.perf_counter() - clock, backend_seconds(db) - cpu


def compare(db: Database, table: str, rows: bytes | None) -> None:
    runs = [
        (*load(db, table, rows, triggers=False), *load(db, table, rows, triggers=True))
        for _ in range(REPEATS)
    ]
    bare, bare_cpu, full, full_cpu = map(median, zip(*runs, strict=True))
    print(
        f"{table:18} {'COPY' if rows else 'INSERT':6}  {full:.2f} s / {bare:.2f} s = "
        f"{full / bare:.1f};  CPU {full_cpu:.2f} s / {bare_cpu:.2f} s = {full_cpu / bare_cpu:.1f}",
        flush=True,
    )


if __name__ == "__main__":
    with scratch_server() as server, psycopg.connect(server.url, autocommit=True) as db:
        db.execute("ALTER SYSTEM SET autovacuum = off")  # it would take its time from either side
        db.execute("SELECT pg_reload_conf()")
        rows = stage(db, Corpus.read(Path(sys.argv[1])))
        db.execute(f"CREATE TABLE stones ({DEFINITIONS})")
        engine = create_engine(server.url)
        catalogued = {name: name for name in ("province", "not_before", "not_after")}
        attachments.attach(engine, "stones", id="identifier", text="leiden", **catalogued)
        engine.dispose()
        for table in ("aeneas.inscription", "stones"):
            compare(db, table, rows)
            compare(db, table, None)
