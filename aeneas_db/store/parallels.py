"""The records most like a given one, or like a text that is not stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, text

from aeneas_db.store.connection import reporting_mistakes


@dataclass(frozen=True, slots=True)
class Parallel:
    source: str
    identifier: str
    similarity: float
    leiden: str
    province: str | None
    not_before: int | None
    not_after: int | None


def of_record(
    db: Connection,
    identifier: str,
    k: int = 10,
    source: str | None = None,
    province: str | None = None,
    not_before: int | None = None,
    not_after: int | None = None,
) -> list[Parallel]:
    """`source` says whose identifier is meant; the province and years filter the parallels."""
    return _search(
        db,
        """
        SELECT * FROM aeneas.parallels(
            :identifier, CAST(:k AS integer), :source, :province,
            CAST(:not_before AS integer), CAST(:not_after AS integer)
        )
        """,
        identifier=identifier,
        k=k,
        source=source,
        province=province,
        not_before=not_before,
        not_after=not_after,
    )


def of_embedding(
    db: Connection, model_id: int, embedding: Sequence[float], k: int = 10
) -> list[Parallel]:
    return _search(
        db,
        "SELECT * FROM aeneas.nearest(:model_id, CAST(:embedding AS real[]), CAST(:k AS integer))",
        model_id=model_id,
        embedding=[*map(float, embedding)],
        k=k,
    )


def _search(db: Connection, query: str, **arguments: Any) -> list[Parallel]:
    with reporting_mistakes():
        return [Parallel(*row) for row in db.execute(text(query), arguments)]
