"""Several replacements in one string, each placed by the offsets of the old string."""

from collections.abc import Iterable
from typing import NamedTuple

from aeneas_db.errors import AeneasError


class Edit(NamedTuple):
    start: int
    end: int
    new: str


def apply_edits(old: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place stay in the order given."""
    pieces: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < done:
            raise AeneasError("the marks at its place are too entangled to change")
        pieces += old[done : edit.start], edit.new
        done = edit.end
    return "".join(pieces) + old[done:]
