"""The database's records as a concordance, and the way back from its witnesses to them."""

from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from sys import intern
from typing import Any

from sqlalchemy import Engine, Row

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.errors import AeneasError
from aeneas_db.store import witnesses
from aeneas_db.store.findings import Attestation
from aeneas_db.store.witnesses import Edition
from aeneas_model.evidence.concordance import Concordance, Witness

# Indexing a large corpus takes seconds, so it waits until a thousandth of it has changed.
_ALWAYS_CURRENT, _TOLERATED_SHARE = 20_000, 0.001


@dataclass(frozen=True)
class Evidence:
    version: int | None = None
    records: list[Attestation] = field(default_factory=list)  # in the order of the witnesses
    concordance: Concordance = field(default_factory=lambda: Concordance([]))

    @classmethod
    def load(cls, engine: Engine) -> "Evidence":
        records, stones, province_of = [], [], cache(match_province)
        with engine.connect().execution_options(isolation_level="REPEATABLE READ") as db:
            version = witnesses.state(db).version
            for row in witnesses.read(db):
                province, first, last = row.province, row.not_before, row.not_after
                records.append(Attestation(row.id, intern(row.source), row.identifier))
                years = None if first is None or last is None else (first, last)
                stones.append(Witness(_normal_text(row), province and province_of(province), years))
        return cls(version, records, Concordance(stones))

    def is_outdated(self, engine: Engine) -> bool:
        with engine.connect() as db:
            version, refreshed = witnesses.state(db)
        size = len(self.records)
        tolerated = size * _TOLERATED_SHARE if size > _ALWAYS_CURRENT else 0
        return self.version is None or not refreshed <= self.version >= version - tolerated

    def witnesses_among(self, editions: Iterable[Edition]) -> list[int]:
        """By name, which outlasts a record's deletion and return."""
        found = []
        for source, identifier, _ in editions:
            at = bisect_left(self.records, (source, identifier), key=_name)
            if at < len(self.records) and _name(self.records[at]) == (source, identifier):
                found.append(at)
        return found

    def cite(self, indexes: Iterable[int]) -> list[Attestation]:
        return [self.records[index] for index in indexes]


def _name(record: Attestation) -> tuple[str, str]:
    return record.source, record.identifier


def _normal_text(row: Row[Any]) -> str:
    if row.leiden is not None:
        with suppress(AeneasError):  # its own annotation will say so
            return read_leiden(row.leiden).normal
    return row.text or ""
