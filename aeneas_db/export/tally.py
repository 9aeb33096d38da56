"""What an export has written, and what it could not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aeneas_db.epigraphy.writing.changes import Change, Failure
from aeneas_db.export.records import Record


@dataclass
class Tally:
    complain: Callable[[str], None]
    progress: Callable[[int], None]
    records: int = 0
    accepted: int = 0
    unreviewed: int = 0
    changes_left_out: int = 0
    records_left_out: int = 0

    def written(
        self, record: Record, changes: Sequence[Change], failures: Sequence[Failure]
    ) -> None:
        failed = [failure.change for failure in failures]
        made = [change for change in changes if change not in failed]
        self.records += 1
        self.accepted += sum(change.reviewed for change in made)
        self.unreviewed += sum(not change.reviewed for change in made)
        self.changes_left_out += len(failures)
        for change, cause in failures:
            what = f"{change.kind} reading" if change.reviewed else "unreviewed reading"
            self._report(record, f'the {what} "{change.reading}" was left out: {cause}')
        self.progress(self.records + self.records_left_out)

    def left_out(self, record: Record, cause: str) -> None:
        self.records_left_out += 1
        self._report(record, f"not exported: {cause}")

    def _report(self, record: Record, message: str) -> None:
        self.complain(f"{record.source}/{record.identifier}: {message}")
