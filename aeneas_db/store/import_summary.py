"""What an import did, and what it could not understand."""

from collections import Counter
from dataclasses import dataclass, field

from aeneas_db.epigraphy.text import Text
from aeneas_db.sources.records import Record

MAX_WORDINGS = 1000  # a column of free text must not fill the memory


@dataclass(frozen=True, slots=True)
class Remark:
    """Something about a record that did not stop it."""

    identifier: str
    message: str
    line: int | None = None  # of the edition


@dataclass
class Remarks:
    """How many records have a remark of one kind, and the first few."""

    max_examples: int
    count: int = 0
    examples: list[Remark] = field(default_factory=list)

    def add(self, remark: Remark) -> None:
        self.count += 1
        if len(self.examples) < self.max_examples:
            self.examples.append(remark)


@dataclass
class ImportSummary:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    refused: int = 0
    images: int = 0  # given to records, whether or not they had them already
    sources: Counter[str] = field(default_factory=Counter)  # records by source
    unmapped_provinces: Counter[str] = field(default_factory=Counter)
    unmapped_dates: Counter[str] = field(default_factory=Counter)
    replaced: Remarks = field(default_factory=lambda: Remarks(max_examples=5))
    missing_images: Remarks = field(default_factory=lambda: Remarks(max_examples=5))
    not_understood: Remarks = field(default_factory=lambda: Remarks(max_examples=20))

    def note(self, record: Record, parsed: Text) -> None:
        self.sources[record.source] += 1
        if record.province is None:
            _count(self.unmapped_provinces, record.province_wording)
        if record.not_before is None and record.not_after is None:
            _count(self.unmapped_dates, record.date_wording)
        if record.missing_images:
            self.missing_images.add(Remark(record.identifier, ", ".join(record.missing_images)))
        if parsed.problems:
            first = parsed.problems[0]
            self.not_understood.add(Remark(record.identifier, first.message, first.place.line))
        elif record.warnings:
            self.not_understood.add(Remark(record.identifier, record.warnings[0]))


def _count(wordings: Counter[str], wording: str | None) -> None:
    if wording and (wording in wordings or len(wordings) < MAX_WORDINGS):
        wordings[wording] += 1
