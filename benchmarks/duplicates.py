"""Hide EDCS's links to EDH, find duplicates by the texts alone, and score them against the links.

Also prints a sample of the matches among the rows that have no link, to be read.

    AENEAS_CORPORA=FOLDER python benchmarks/duplicates.py
"""

import os
import random
import resource
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scratch_server import scratch_server
from sqlalchemy import text

from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Record
from aeneas_db.store import duplicates
from aeneas_db.store.connection import create_engine
from aeneas_db.store.dataset import MIN_CHARACTERS
from aeneas_db.store.importer import import_items

SAMPLE = 60

EDH = text("SELECT identifier FROM aeneas.inscription WHERE source = 'edh'")
LONG_ENOUGH = text("""
    SELECT identifier FROM aeneas.inscription WHERE source = 'edcs'
        AND length(btrim(regexp_replace(translate(text, '[]#-', ''), ' +', ' ', 'g'))) >= :length
""")
MATCHES = text("""
    SELECT edcs.identifier, edh.identifier AS match, edcs.leiden, edh.leiden AS matched_leiden
    FROM aeneas.duplicate_link
    JOIN aeneas.inscription edcs ON edcs.id = inscription_id AND edcs.source = 'edcs'
    JOIN aeneas.inscription edh ON edh.id = other_id AND edh.source = 'edh'
    ORDER BY 1
""")


def without_links(archives: list[Path], hidden: dict[str, set[str]]) -> Iterator[Record]:
    for item in read_paths(archives):
        if isinstance(item, Record):
            if item.source == "edcs" and item.cross_references:
                hidden[item.identifier] = set(item.cross_references)
            yield replace(item, cross_references=(), metadata={}, original_digest=None)


def score(title: str, links: dict[str, set[str]], matches: dict[str, str]) -> None:
    judged = links.keys() & matches.keys()
    right = sum(matches[identifier] in links[identifier] for identifier in judged)
    print(
        f"{title}: {len(links):,} rows, {len(judged):,} matched, "
        f"precision {right / len(judged):.2%}, recall {right / len(links):.2%}"
    )


def measure(corpora: Path) -> None:
    hidden: dict[str, set[str]] = {}
    with scratch_server() as server:
        engine = create_engine(server.url)
        records = without_links([corpora / "edh.tar.xz", corpora / "edcs.tar.xz"], hidden)
        summary = import_items(engine, records, print)
        duplicates.link(engine)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        with engine.connect() as db:
            edh = set(db.scalars(EDH))
            long_enough = set(db.scalars(LONG_ENOUGH, {"length": MIN_CHARACTERS}))
            rows = db.execute(MATCHES).all()

    print(f"{summary.added:,} records, {summary.refused} refused, {peak} MB at the peak")
    matches = {row.identifier: row.match for row in rows}
    links = {identifier: named & edh for identifier, named in hidden.items() if named & edh}
    score("With a link", links, matches)
    long_links = {identifier: links[identifier] for identifier in links.keys() & long_enough}
    score(f"With a link and {MIN_CHARACTERS} characters", long_links, matches)

    others = [row for row in rows if row.identifier not in links]
    print(f"Without a link: {len(others):,} matched, such as")
    for row in random.Random(0).sample(others, SAMPLE):
        print(
            f"\n{row.identifier:14} {row.leiden[:300]}\n{row.match:14} {row.matched_leiden[:300]}"
        )


if __name__ == "__main__":
    measure(Path(os.environ["AENEAS_CORPORA"]))
