"""What an import did, and what it could not understand."""

from collections import Counter
from dataclasses import dataclass, field

from aeneas_db.epigraphy.text import Text
from aeneas_db.sources.records import Record

MAX_EXAMPLES = 20
MAX_WORDINGS = 1000  # a column of free text must not fill the memory


@dataclass(frozen=True, slots=True)
class Remark:
    """Something in a record that was not understood, but did not stop it."""

    source: str
    identifier: str
    line: int | None  # of the edition; None for the reader's warnings
    message: str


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
    not_understood: int = 0  # records with any remark
    examples: list[Remark] = field(default_factory=list)  # one each for the first of those

    def note(self, record: Record, parsed: Text) -> None:
        self.sources[record.source] += 1
        if record.province is None:
            _count(self.unmapped_provinces, record.province_wording)
        if record.not_before is None and record.not_after is None:
            _count(self.unmapped_dates, record.date_wording)

        remarks = [
            *((problem.place.line, problem.message) for problem in parsed.problems),
            *((None, warning) for warning in record.warnings),
        ]
        if remarks:
            self.not_understood += 1
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(Remark(record.source, record.identifier, *remarks[0]))


def _count(wordings: Counter[str], wording: str | None) -> None:
    if wording and (wording in wordings or len(wordings) < MAX_WORDINGS):
        wordings[wording] += 1
