"""The models that the database holds, and which of them the views show."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, text

from aeneas_db.errors import AeneasError
from aeneas_db.store.connection import reporting_mistakes


@dataclass(frozen=True, slots=True)
class ListedModel:
    id: int
    name: str
    role: str | None  # "active" or "incoming"
    size: int  # bytes
    description: dict[str, Any]
    annotated: int  # records for which it has a current result


@dataclass(frozen=True, slots=True)
class StoredModel:
    name: str
    content: bytes = field(repr=False)
    embedding_mean: list[float] | None
    embedding_deviation: list[float] | None


def add(
    db: Connection, name: str, content: bytes, dimensions: int, description: Mapping[str, Any]
) -> int:
    """Store a model, out of service, and return its id. Safe to repeat with the same bytes."""
    with reporting_mistakes():
        model_id = db.scalar(
            text("SELECT aeneas.add_model(:name, :content, :dimensions, :description)"),
            {
                "name": name,
                "content": content,
                "dimensions": dimensions,
                "description": json.dumps(dict(description)),
            },
        )
    return int(model_id)


def list_models(db: Connection) -> list[ListedModel]:
    query = text("""
        SELECT id, name, role, octet_length(content), description,
            (SELECT count(*) FROM aeneas.current_annotation WHERE model_id = m.id)
        FROM aeneas.model m ORDER BY id
    """)
    return [ListedModel(*row) for row in db.execute(query)]


def in_service(db: Connection) -> list[int]:
    """The active model, then the incoming one."""
    return list(
        db.scalars(text("SELECT id FROM aeneas.model WHERE role IS NOT NULL ORDER BY role"))
    )


def active_id(db: Connection) -> int | None:
    model_id: int | None = db.scalar(text("SELECT id FROM aeneas.model WHERE role = 'active'"))
    return model_id


def id_of(db: Connection, name: str) -> int:
    with reporting_mistakes():
        return int(db.scalar(text("SELECT aeneas.find_model(:name)"), {"name": name}))


def load(db: Connection, model_id: int) -> StoredModel:
    # SQLAlchemy would fetch the weights as hexadecimal text, at twice their size.
    with db.connection.cursor(binary=True) as cursor:  # type: ignore[attr-defined]
        row = cursor.execute(
            "SELECT name, content, embedding_mean, embedding_deviation"
            " FROM aeneas.model WHERE id = %s",
            [model_id],
        ).fetchone()
    if row is None:
        raise _removed(model_id)
    return StoredModel(*row)


def fix_embedding_statistics(
    db: Connection, model_id: int, mean: Sequence[float], deviation: Sequence[float]
) -> tuple[list[float], list[float]]:
    """Offer the statistics that standardise embeddings; get back the first that were offered."""
    fixed = db.execute(
        text("""
            UPDATE aeneas.model
            SET embedding_mean = coalesce(embedding_mean, CAST(:mean AS real[])),
                embedding_deviation = coalesce(embedding_deviation, CAST(:deviation AS real[]))
            WHERE id = :id
            RETURNING embedding_mean, embedding_deviation
        """),
        {"id": model_id, "mean": [*map(float, mean)], "deviation": [*map(float, deviation)]},
    ).one_or_none()
    if fixed is None:
        raise _removed(model_id)
    return fixed.embedding_mean, fixed.embedding_deviation


def activate(db: Connection, name: str) -> bool:
    """Switch to a model. True if it is active now, false if it must first catch up."""
    with reporting_mistakes():
        return bool(db.scalar(text("SELECT aeneas.activate_model(:name)"), {"name": name}))


def complete_switch(db: Connection) -> bool:
    """Make the incoming model active if it has caught up, and say whether that happened.

    Give it a transaction of its own, after a batch's has committed: two workers that end the last
    batches together would not see each other's.
    """
    return bool(db.scalar(text("SELECT aeneas.complete_switch()")))


def remove(db: Connection, name: str) -> None:
    with reporting_mistakes():
        db.execute(text("SELECT aeneas.remove_model(:name)"), {"name": name})


def sample_editions(db: Connection, count: int) -> list[str]:
    """A spread of editions that does not depend on the order in which they were imported."""
    query = text("""
        SELECT leiden FROM aeneas.inscription
        ORDER BY sha256(convert_to(source || ' ' || identifier, 'UTF8')) LIMIT :count
    """)
    return list(db.scalars(query, {"count": count}))


def _removed(model_id: int) -> AeneasError:
    return AeneasError(f"Model {model_id} has been removed from the database.")
