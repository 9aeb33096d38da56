"""The flags in the order of review, their thresholds, and how often they are raised."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlalchemy import Connection, Result, TextClause, text

from aeneas_db.errors import AeneasError
from aeneas_db.store.decisions import Question
from aeneas_db.store.findings import Attestation, CheckKind
from aeneas_db.store.results import ATTESTATIONS

Standing = Literal["open", "deferred", "decided", "all"]
Grouping = Literal["source", "editor", "publication"]


@dataclass(frozen=True)
class Flag(Question):
    score: float
    reason: str | None
    attested_in: list[Attestation]
    line: int | None
    leiden: str
    province: str | None
    not_before: int | None
    not_after: int | None
    cursor: str  # its place in the order, for `Selection.after`


@dataclass(frozen=True)
class Selection:
    standing: Standing = "open"
    kind: CheckKind | None = None
    source: str | None = None
    identifier: str | None = None
    province: str | None = None
    not_before: int | None = None  # the years keep records whose catalogued range overlaps
    not_after: int | None = None
    after: str | None = None
    including: str | None = None  # a question that stays in its place, whatever its standing


@dataclass(frozen=True, slots=True)
class Rate:
    source: str
    name: str
    kind: str
    checked: int
    flagged: int
    rate: float
    open: int
    accepted: int
    typed: int
    kept: int
    deferred: int


_STANDINGS: dict[Standing, str] = {
    # The planner expects IS NULL to pass almost nothing, and would then sort every flag.
    "open": "num_nulls(decision) > 0",
    "deferred": "decision = 'deferred'",
    "decided": "decision <> 'deferred'",
    "all": "true",
}
_CONDITIONS = {
    "kind": "kind = :kind",
    "source": "source = :source",
    "identifier": "identifier = :identifier",
    "province": "lower(province) = lower(:province)",
    "not_before": "(not_after >= :not_before OR not_after IS NULL AND not_before IS NOT NULL)",
    "not_after": "(not_before <= :not_after OR not_before IS NULL AND not_after IS NOT NULL)",
    "after": """(score, -inscription_id, -number) < (
        CAST(split_part(:after, '_', 1) AS real),
        -CAST(split_part(:after, '_', 2) AS bigint),
        -CAST(split_part(:after, '_', 3) AS integer)
    )""",
}
_FLAGS = TypeAdapter(list[Flag])


def select(db: Connection, selection: Selection, limit: int | None = None) -> list[Flag]:
    """The most suspect first."""
    query = text(f"""
        SELECT f.*, array_remove(ARRAY[suggestion], NULL) AS suggestions,
            concat_ws('_', score, inscription_id, number) AS cursor,
            (SELECT count(*) + 1 FROM aeneas.decision WHERE question = f.question) AS turn,
            (SELECT leiden FROM aeneas.inscription WHERE id = f.inscription_id) AS leiden,
            {ATTESTATIONS} AS attestations
        FROM (
            SELECT * FROM aeneas.flags WHERE {_where(selection)}
            ORDER BY score DESC, inscription_id, number LIMIT :limit
        ) f
        ORDER BY score DESC, inscription_id, number
    """)
    rows = _first_few(db, query, selection, limit).mappings()
    return _FLAGS.validate_python({**row, "attested_in": row["attestations"]} for row in rows)


def count(db: Connection, selection: Selection, most: int) -> int:
    """Stops at `most`: counting costs as much for each flag as finding it."""
    query = text(f"""
        SELECT count(*) FROM (
            SELECT FROM aeneas.flags WHERE {_where(selection)} ORDER BY score DESC LIMIT :limit
        ) counted
    """)
    return int(_first_few(db, query, selection, most).scalar_one())


def tally(db: Connection) -> dict[str, dict[str, int]]:
    """The number of flags by kind, then by decision or "open"."""
    counts: dict[str, dict[str, int]] = {
        kind: dict.fromkeys(("open", "accepted", "typed", "kept", "deferred"), 0)
        for kind in CheckKind
    }
    query = text("SELECT kind, decision, count(*) FROM aeneas.flags GROUP BY 1, 2")
    for kind, decision, number in db.execute(query):
        counts[kind][decision or "open"] = number
    return counts


def rates(db: Connection, grouping: Grouping, limit: int) -> list[Rate]:
    """Those with the most flags first."""
    query = text("""
        SELECT source, name, kind, checked, flagged, rate, open, accepted, typed, kept, deferred
        FROM aeneas.flag_rates WHERE grouping = :grouping
        ORDER BY flagged DESC, checked DESC, source, name, kind LIMIT :limit
    """)
    return [Rate(*row) for row in db.execute(query, {"grouping": grouping, "limit": limit})]


def thresholds(db: Connection) -> dict[str, float]:
    rows = db.execute(text("SELECT kind, score FROM aeneas.threshold ORDER BY kind DESC"))
    return {row.kind: row.score for row in rows}


def set_threshold(db: Connection, kind: CheckKind, score: float) -> None:
    if not 0 <= score <= 1:
        raise AeneasError("A threshold is a score from 0 to 1.")
    db.execute(
        text("UPDATE aeneas.threshold SET score = :score WHERE kind = :kind"),
        {"kind": kind, "score": score},
    )


def _first_few(
    db: Connection, query: TextClause, selection: Selection, limit: int | None
) -> Result[Any]:
    # Parallel workers take longer to start than the query takes without them.
    db.execute(text("SET LOCAL max_parallel_workers_per_gather = 0"))
    return db.execute(query, {**asdict(selection), "limit": limit})


def _where(selection: Selection) -> str:
    standing = _STANDINGS[selection.standing]
    if selection.including:
        standing = f"({standing} OR question = :including)"
    given = (sql for name, sql in _CONDITIONS.items() if getattr(selection, name) is not None)
    return " AND ".join((standing, *given))
