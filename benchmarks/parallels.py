"""Measure the recall and speed of aeneas.parallels() among 500,000 embeddings.

The first run embeds the texts, loads them and builds the index, all of which it keeps in the
folder; later runs only measure. The queries are real texts that no spliced text is made from.
They are stored after the index is built, so that it has never seen them.

    python benchmarks/parallels.py CORPUS.jsonl FOLDER
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.psycopg import register_vector
from scratch_server import backend_seconds, migrated_server
from spliced_corpus import hold_out_and_fill

from aeneas_model.decades import Floats
from aeneas_model.training.corpus import Corpus, Entry

SIZE, K = 500_000, 10
QUERIES, FILTERED_QUERIES, SCANS = 300, 40, 6
SHARES = (0.5, 0.1, 0.01, 0.0001)
TIE = 1e-6  # records whose similarities are closer than this may stand in for each other

Database = psycopg.Connection[Any]
Filter = dict[str, str | int]


def store(db: Database, entries: Sequence[Entry], vectors: Floats, first_id: int) -> None:
    """Records whose id and identifier are their place, and their embeddings as a worker's are."""
    columns = "id, identifier, source, leiden, province, not_before, not_after"
    with db.transaction(), db.cursor() as cursor:
        with cursor.copy(f"COPY aeneas.inscription ({columns}) FROM STDIN") as copy:
            for id_, e in enumerate(entries, first_id):
                copy.write_row((id_, id_, "scale", e.text, e.province, e.not_before, e.not_after))
        cursor.execute("""
            INSERT INTO aeneas.annotation (inscription_id, model_id, revision, state)
            SELECT inscription_id, 1, 1, 'done' FROM aeneas.queue;
            TRUNCATE aeneas.queue, aeneas.unlinked
        """)
        columns = "inscription_id, model_id, embedding"
        with cursor.copy(f"COPY aeneas.embedding ({columns}) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["bigint", "integer", "halfvec"])
            for id_, vector in enumerate(vectors, first_id):
                copy.write_row((id_, 1, HalfVector(vector)))


def prepare(db: Database, entries: Sequence[Entry], vectors: Floats) -> None:
    """Do whichever steps an earlier run has not."""
    stored = value(db, "SELECT count(*) FROM aeneas.inscription")
    if stored < SIZE:
        db.execute("SELECT aeneas.add_model('scale', '', %s::integer, '{}')", [vectors.shape[1]])
        db.execute("SELECT aeneas.activate_model('scale')")
        store(db, entries[:SIZE], vectors[:SIZE], 0)
    if stored < len(entries):
        before = backend_seconds(db)
        if value(db, "SELECT aeneas.build_search_index()"):
            print(f"built the index in {backend_seconds(db) - before:.0f} s of CPU", flush=True)
        store(db, entries[SIZE:], vectors[SIZE:], SIZE)
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")


def filters(entries: Sequence[Entry]) -> list[tuple[Filter, NDArray[np.bool_]]]:
    """For each of SHARES, the province, year or decade that comes closest, and what it keeps."""
    provinces = np.array([entry.province or "" for entry in entries])
    years = np.array([(entry.not_before, entry.not_after) for entry in entries], float)
    dated, (starts, ends) = ~np.isnan(years).all(axis=1), years.T
    choices: list[tuple[Filter, NDArray[np.bool_]]] = [
        *(
            (
                {"not_before": year, "not_after": year + 9},
                dated & ~(ends < year) & ~(starts > year + 9),
            )
            for year in range(1, 400)
        ),
        *(({"province": str(name)}, provinces == name) for name in np.unique(provinces) if name),
        *(({"not_after": year}, dated & ~(starts > year)) for year in range(1, 400)),
        *(({"not_before": year}, dated & ~(ends < year)) for year in range(1, 400)),
    ]
    return [min(choices, key=lambda choice: abs(choice[1].mean() - share)) for share in SHARES]


def search(db: Database, count: int, filter_: Filter) -> tuple[list[list[int]], float, float]:
    """The parallels of the first queries; and a search's milliseconds, by the clock and of CPU."""
    arguments = "".join(f", {name} => %({name})s" for name in filter_)
    query = f"SELECT ARRAY(SELECT identifier::integer FROM aeneas.parallels(%(id)s{arguments}))"
    return timed(db, query, [{"id": str(SIZE + number), **filter_} for number in range(count)])


def timed(db: Database, query: str, calls: Sequence[Any]) -> tuple[list[Any], float, float]:
    for call in calls:  # so that what they read is in memory
        value(db, query, call)
    clock, cpu = time.perf_counter(), backend_seconds(db)
    answers = [value(db, query, call) for call in calls]
    clock, cpu = time.perf_counter() - clock, backend_seconds(db) - cpu
    return answers, 1000 * clock / len(calls), 1000 * cpu / len(calls)


def recall(found: Sequence[Sequence[int]], similarities: Floats, kept: NDArray[np.bool_]) -> float:
    """Against an exact search that owes nothing to the database."""
    shares = []
    for ids, row in zip(found, similarities, strict=False):
        assert len(set(ids)) == K
        assert kept[ids].all()
        shares.append(np.mean(row[ids] >= np.partition(row[kept], -K)[-K] - TIE))
    return float(np.mean(shares))


def measure(db: Database, entries: Sequence[Entry], vectors: Floats) -> None:
    vectors = vectors.astype(np.float16).astype(np.float32)  # as they are stored
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    similarities = vectors[SIZE:] @ vectors.T
    np.fill_diagonal(similarities[:, SIZE:], -1)  # no record is its own parallel

    db.execute("SET max_parallel_workers_per_gather = 0")  # one core against one
    found, clock, cpu = search(db, QUERIES, {})
    score = recall(found, similarities, np.ones(len(entries), bool))
    print(f"{'unfiltered':42} recall {score:.3f} {clock:6.1f} ms, CPU {cpu:6.1f} ms", flush=True)

    with db.transaction(force_rollback=True):
        db.execute("UPDATE aeneas.model SET indexed_through = 0")
        exact = search(db, SCANS, {})
    bare = timed(
        db,
        "SELECT ARRAY(SELECT number FROM aeneas.embedding ORDER BY embedding <=> %s LIMIT 10)",
        [[HalfVector(vector)] for vector in vectors[SIZE : SIZE + SCANS]],
    )
    for name, (_, its_clock, its_cpu) in (
        ("the same search by exact scan", exact),
        ("a scan of the embeddings alone", bare),
    ):
        print(
            f"{name:55} {its_clock:6.1f} ms, CPU {its_cpu:6.1f} ms: "
            f"{its_clock / clock:.1f} times, CPU {its_cpu / cpu:.1f} times",
            flush=True,
        )

    for filter_, kept in filters(entries):
        found, clock, cpu = search(db, FILTERED_QUERIES, filter_)
        name, score = f"{filter_} keeps {kept.mean():.3%}", recall(found, similarities, kept)
        print(f"{name:42} recall {score:.3f} {clock:6.1f} ms, CPU {cpu:6.1f} ms", flush=True)


def value(db: Database, query: str, parameters: Any = None) -> Any:
    return db.execute(query, parameters).fetchall()[0][0]


def main(corpus: Path, folder: Path) -> None:
    held_out, records = hold_out_and_fill(Corpus.read(corpus), SIZE, folder)
    entries = records.entries + held_out.entries[:QUERIES]
    vectors = np.concatenate([records.vectors, held_out.vectors[:QUERIES]])
    with migrated_server(folder) as server, psycopg.connect(server.url, autocommit=True) as db:
        register_vector(db)
        prepare(db, entries, vectors)
        measure(db, entries, vectors)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
