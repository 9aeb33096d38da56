"""The records that an export covers, and the changes to them, read a batch at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Engine, Row, text

from aeneas_db.epigraphy.writing.changes import Change, ChangeKind
from aeneas_db.errors import AeneasError

BATCH = 500

Record = Row[Any]  # a row of aeneas.inscription, and whatever a format joins to it

# A condition on the inscription `i`, with the parameters of a Selection.
SELECTED = """
    (CAST(:source AS text) IS NULL OR i.source = :source)
    AND (cardinality(CAST(:identifiers AS text[])) = 0 OR i.identifier = ANY (:identifiers))
    AND (NOT :changed OR i.id IN (SELECT inscription_id FROM aeneas.accepted_changes))
"""
_ACCEPTED = text("""
    SELECT inscription_id, kind, reading, editor_reading, editor, decided_at,
        edition_start - 1, edition_start - 1 + edition_length, comment, true
    FROM aeneas.accepted_changes WHERE inscription_id = ANY (:ids)
    ORDER BY edition_start, kind
""")
# A gap that an editor chose to keep open has been reviewed.
_UNREVIEWED = text("""
    SELECT i.id, 'gap', g.hypotheses[1], '', m.name, a.annotated_at,
        edition_start - 1, edition_start - 1 + edition_length, NULL, false
    FROM aeneas.gap_result g
    JOIN aeneas.annotation a USING (inscription_id, model_id)
    JOIN aeneas.inscription i ON i.id = a.inscription_id AND i.revision = a.revision
    JOIN aeneas.model m ON m.id = a.model_id AND m.role = 'active'
    WHERE g.inscription_id = ANY (:ids) AND btrim(g.hypotheses[1]) <> '' AND NOT EXISTS (
        SELECT FROM aeneas.standing_decision
        WHERE question = aeneas.question_key(i, 'gap', g.edition_start) AND decision <> 'deferred'
    )
    ORDER BY edition_start
""")


@dataclass(frozen=True, slots=True)
class Selection:
    source: str | None = None
    identifiers: Sequence[str] = ()
    changed: bool = False  # only records with an accepted change
    unreviewed: bool = False  # with the model's best reading for each open gap

    @property
    def parameters(self) -> dict[str, Any]:
        identifiers = list(self.identifiers)
        return {"source": self.source, "identifiers": identifiers, "changed": self.changed}


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """A connection to which the database stands still, whatever is decided meanwhile."""
    with engine.connect() as db:
        yield db.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)


def count(db: Connection, selection: Selection) -> int:
    """How many records are selected. A source or identifier that names none is an error."""
    source = selection.source
    has_source = text("SELECT EXISTS (SELECT FROM aeneas.inscription WHERE source = :source)")
    if source is not None and not db.scalar(has_source, {"source": source}):
        raise AeneasError(f'There is no source "{source}".')
    if selection.identifiers:
        named = text(f"SELECT identifier FROM aeneas.inscription i WHERE {SELECTED}")
        found = set(db.scalars(named, selection.parameters | {"changed": False}))
        if unknown := [name for name in selection.identifiers if name not in found]:
            where = "" if source is None else f' in "{source}"'
            raise AeneasError(f'There is no inscription "{unknown[0]}"{where}.')
    total = text(f"SELECT count(*) FROM aeneas.inscription i WHERE {SELECTED}")
    return int(db.execute(total, selection.parameters).scalar_one())


def in_batches(db: Connection, query: str, selection: Selection) -> Iterator[Sequence[Record]]:
    """A query's rows, which the server holds until they are asked for."""
    options = {"yield_per": BATCH}
    return db.execute(text(query), selection.parameters, execution_options=options).partitions(
        BATCH
    )


def changes_to(
    db: Connection, records: Sequence[Record], selection: Selection
) -> defaultdict[int, list[Change]]:
    """By the record's id."""
    changes: defaultdict[int, list[Change]] = defaultdict(list)
    for query in (_ACCEPTED, _UNREVIEWED) if selection.unreviewed else (_ACCEPTED,):
        for id, kind, *rest in db.execute(query, {"ids": [record.id for record in records]}):
            changes[id].append(Change(ChangeKind(kind), *rest))
    return changes
