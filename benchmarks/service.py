"""The whole service on a corpus, against the reference implementation in the same run (Linux).

    AENEAS_HOME=NEW_FOLDER PYTHONPATH=tests python benchmarks/service.py PATH...

It imports the paths and times a worker from its start until all is annotated and indexed. Meanwhile
it inserts records and watches the worker's memory. The database stays, for the other benchmarks.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psycopg

from aeneas_workers.passages import Passage
from commands import Commands, eventually
from reference import FULL_SIZE, Reference

REFERENCE_RECORDS, SECONDS_BETWEEN_INSERTS = 20, 20
NEW_EDITION = "D(is) M(anibus) / Iuliae Secundae / [---] annos XX / coniugi bene merenti fecit"
UNFINISHED = """
    SELECT EXISTS (SELECT FROM aeneas.queue) OR model_id IS NOT NULL FROM aeneas.search_index_due()
"""
STORAGE = """
    SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relnamespace = 'aeneas'::regnamespace AND relkind IN ('r', 'm') AND relname <> 'model'
"""


def value(db: psycopg.Connection, query: str, *parameters: object) -> object:
    return db.execute(query, parameters or None).fetchone()[0]


def seconds_to_annotate_a_new_record(db: psycopg.Connection) -> float:
    start = time.perf_counter()
    insert = """
        INSERT INTO aeneas.inscription (source, identifier, leiden)
        VALUES ('new', gen_random_uuid(), %s) RETURNING id
    """
    new = value(db, insert, NEW_EDITION)
    done = "SELECT EXISTS (SELECT FROM aeneas.annotation WHERE inscription_id = %s)"
    eventually(lambda: value(db, done, new))
    return time.perf_counter() - start


def our_rates(commands: Commands, db: psycopg.Connection) -> tuple[float, float]:
    """Records a second: all of them, and only those that are long enough to annotate."""
    waits, memory, start = [], [], time.perf_counter()
    worker, inserted_at = commands.start("worker"), start
    while value(db, UNFINISHED):
        time.sleep(0.5)
        if time.perf_counter() - inserted_at > SECONDS_BETWEEN_INSERTS:
            waits.append(seconds_to_annotate_a_new_record(db))
            memory.append(max(one.memory_info().rss for one in worker.children(recursive=True)))
            inserted_at = time.perf_counter()
    elapsed = time.perf_counter() - start
    worker.terminate()
    worker.wait()
    db.execute("DELETE FROM aeneas.inscription WHERE source = 'new'")

    states = dict(
        db.execute("SELECT state, count(*) FROM aeneas.annotations GROUP BY 1").fetchall()
    )
    records = sum(states.values())
    print(f"{states} in {elapsed:.0f} s: {records / elapsed:.1f} records a second")
    lines = [json.loads(line) for line in commands.log.read_text().splitlines()]
    batch = median(line["seconds"] for line in lines if "seconds" in line)
    print(f"a batch takes {batch:.1f} s; new records took", *(f"{wait:.1f}" for wait in waits))
    print("the largest process, MB:", *(size // 10**6 for size in memory))
    print(f"{value(db, STORAGE) / records / 1000:.1f} kB a record", flush=True)
    return records / elapsed, states["done"] / elapsed


def in_their_notation(passage: Passage) -> str:
    """The gaps that we restore are marked for one joint search, which is its quickest way."""
    characters = list(passage.characters.replace("#", "_").replace("j", "i").replace("w", "v"))
    for question in passage.questions:
        (gap,) = question.gaps
        characters[gap.start : gap.end] = ("?" if gap.counted else "#") * (gap.end - gap.start)
    return "".join(characters)


def their_rate(db: psycopg.Connection) -> float:
    editions = db.execute("""
        SELECT leiden FROM aeneas.inscription JOIN aeneas.annotations USING (source, identifier)
        WHERE state = 'done' ORDER BY md5(identifier) LIMIT 100
    """)
    passages = (Passage.of(edition, later_expansions=False) for (edition,) in editions)
    texts = [in_their_notation(one) for one in passages if len(one.characters) < 750]
    reference = Reference.random(FULL_SIZE)
    reference.attribute(texts[-1].replace("?", "-").replace("#", "_"))  # compiles its operations
    start = time.perf_counter()
    for text in texts[:REFERENCE_RECORDS]:
        unmarked = text.replace("?", "-").replace("#", "_")
        reference.attribute(unmarked)
        reference.embed(unmarked)
        if text != unmarked:
            reference.restore(text, beam_width=100, unk_restoration_max_len=15)
        print(f"{time.perf_counter() - start:.0f} s", end=" ", flush=True)
    return REFERENCE_RECORDS / (time.perf_counter() - start)


def main(*paths: str) -> None:
    with tempfile.TemporaryDirectory() as folder, Commands(Path(folder)) as commands:
        commands.attempt("import", *(Path(path).resolve() for path in paths))
        with psycopg.connect(commands.run("url").strip(), autocommit=True) as db:
            everything, usable = our_rates(commands, db)
            theirs = their_rate(db)
    print(f"\nthe reference takes {1 / theirs:.1f} s a record. Ours is {everything / theirs:,.0f}")
    print(f"times as fast, or {usable / theirs:,.0f} if skipped records are not counted")


if __name__ == "__main__":
    main(*sys.argv[1:])
