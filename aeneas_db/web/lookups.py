"""What both the pages and the API read."""

from dataclasses import dataclass, fields
from typing import Any

from fastapi import HTTPException
from sqlalchemy import Connection

from aeneas_db.errors import AeneasError
from aeneas_db.store import decisions, flags, parallels, pictures, results, search, status
from aeneas_db.store.findings import Findings
from aeneas_db.web.parameters import RecordQuery, SearchQuery

_FAILURES_LISTED = 50


@dataclass(frozen=True)
class Record:
    source: str
    identifier: str
    tm_id: int | None
    leiden: str
    province: str | None
    province_wording: str | None
    not_before: int | None
    not_after: int | None
    date_wording: str | None
    metadata: Any


@dataclass(frozen=True)
class Dossier:
    record: Record
    findings: Findings
    flags: list[flags.Flag]
    questions: list[decisions.Question]
    decisions: list[decisions.Decision]
    images: list[pictures.Picture]
    parallels: list[parallels.Parallel]


@dataclass(frozen=True)
class Matches:
    named: list[search.Match]  # by identifier
    worded: list[search.Match]
    more: bool  # at a higher offset


@dataclass(frozen=True)
class Overview:
    progress: status.Status
    failures: list[search.Failure]
    flags: dict[str, dict[str, int]]
    thresholds: dict[str, float]


def dossier(db: Connection, query: RecordQuery) -> Dossier:
    try:
        row = results.find_inscription(db, query.identifier, query.source)
    except AeneasError as error:
        raise HTTPException(404, str(error)) from error
    source, identifier = row.source, row.identifier
    return Dossier(
        record=Record(**{field.name: getattr(row, field.name) for field in fields(Record)}),
        findings=results.read(db, row.id),
        flags=flags.select(db, flags.Selection("all", source=source, identifier=identifier)),
        questions=decisions.questions(db, source, identifier),
        decisions=decisions.history(db, source, identifier),
        images=pictures.of_record(db, row.id),
        parallels=parallels.of_record(
            db, identifier, query.k, source, query.province, query.not_before, query.not_after
        ),
    )


def matches(db: Connection, query: SearchQuery) -> Matches:
    named = [] if query.offset else search.by_identifier(db, query.q)
    worded = search.by_words(db, query.q, query.limit + 1, query.offset)
    return Matches(named, worded[: query.limit], more=len(worded) > query.limit)


def overview(db: Connection) -> Overview:
    return Overview(
        progress=status.summarise(db),
        failures=search.failures(db, _FAILURES_LISTED),
        flags=flags.tally(db),
        thresholds=flags.thresholds(db),
    )
