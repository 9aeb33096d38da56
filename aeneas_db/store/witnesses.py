"""The catalogue as evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, text


class CorpusState(NamedTuple):
    version: int
    refreshed: int  # evidence from before this version is no longer to be used


class Edition(NamedTuple):
    source: str
    identifier: str
    text: str | None


def state(db: Connection) -> CorpusState:
    return CorpusState(*db.execute(text("SELECT version, refreshed FROM aeneas.corpus")).one())


def read(db: Connection) -> Iterator[Row[Any]]:
    """Sorted by source and identifier, so that the order of their import decides nothing."""
    db.execute(text("SET LOCAL jit = off"))
    query = text("""
        SELECT id, source, identifier, province, not_before, not_after, text,
            CASE WHEN text IS NULL THEN leiden END AS leiden
        FROM aeneas.witness ORDER BY source COLLATE "C", identifier COLLATE "C"
    """)
    yield from db.execute(query.execution_options(yield_per=10_000))


def editions_of(db: Connection, ids: Sequence[int]) -> dict[int, list[Edition]]:
    """For each record, itself and its duplicates."""
    query = text("""
        SELECT asked, source, identifier, text
        FROM unnest(CAST(:ids AS bigint[])) asked
        JOIN aeneas.inscription ON id = ANY (ARRAY(SELECT aeneas.duplicates_of(asked)))
    """)
    editions = defaultdict(list)
    for asked, *edition in db.execute(query, {"ids": list(ids)}):
        editions[asked].append(Edition(*edition))
    return editions


def refresh(db: Connection) -> int:
    """Queue the records whose results rest on an older corpus, and count them."""
    return int(db.scalar(text("SELECT aeneas.refresh()")))
