"""The ways that editors write a loss, and how much each says is lost."""

import re
from typing import NamedTuple

from aeneas_db.epigraphy.text import LacunaKind

MAX_COUNTED_LETTERS = 100  # a larger count is read as unknown

DASH = "[-‐‑‒–—―−]"
_FILLER = f"(?:{DASH}|[.․])"
_NUMBER = f"[0-9]++(?:[ ]?{DASH}[ ]?[0-9]++)?"
# Without its point, `ca` before one of EDCS's gap codes is the start of a restored word.
_ABOUT = r"(?:(?:ca?\.|circa|(?<=\[)ca(?![ ][1236]\b)|[±~])[ ]?)"

# A verbose pattern for every mark that `measure` reads.
GAP = rf"""
    \+[0-9]++\??\+ | \++
  | (?>(?:{_FILLER}[ ]?){{1,12}}) (?:{_ABOUT}?{_NUMBER}|{_ABOUT}\?) (?>(?:[ ]?{_FILLER})+)
  | {_ABOUT}?{_NUMBER} | (?<=\[)ca\.[ ]?\?
  | {DASH}(?>(?:[^\S\r\n]*+{DASH})*)
  | \.(?>(?:[ ]?\.)+) | (?<=\[)\. | (?<=[ ])\.(?=\]) | ․++ | …++
"""

_DIGITS = re.compile("[0-9]+")
_DASHES = re.compile(DASH)
_ESTIMATE = re.compile("[c±~?]")


class Extent(NamedTuple):
    kind: LacunaKind
    length: int | None = None


UNKNOWN = Extent(LacunaKind.UNKNOWN)
LINES = Extent(LacunaKind.LINES)

# The codes of EDH and EDCS, which stand for three and six dashes.
_CODES = {"3": UNKNOWN, "6": LINES}


def measure(mark: str, *, bracketed: bool) -> Extent | None:
    """The loss that a mark stands for, or None if it means none where it stands."""
    if numbers := _DIGITS.findall(mark):
        if not bracketed and mark[0] not in "+․":
            return None
        return _CODES.get(mark) or _numbered(mark, numbers)
    if dashes := len(_DASHES.findall(mark)):
        return _dashed(mark, dashes, bracketed)
    if mark[0] == "…" or "?" in mark:
        return UNKNOWN
    return _letters(LacunaKind.COUNTED, len(mark.replace(" ", "")))


def _numbered(mark: str, numbers: list[str]) -> Extent:
    if any(len(number) > 4 for number in numbers):
        return UNKNOWN
    estimated = len(numbers) > 1 or _ESTIMATE.search(mark)
    middle = (int(numbers[0]) + int(numbers[-1]) + 1) // 2
    return _letters(LacunaKind.ESTIMATED if estimated else LacunaKind.COUNTED, middle)


def _dashed(mark: str, dashes: int, bracketed: bool) -> Extent | None:
    if dashes >= 6:
        return LINES
    if dashes >= 3:
        return UNKNOWN
    if not bracketed:
        return None
    return UNKNOWN if mark[0] in "—―" or "?" in mark else Extent(LacunaKind.COUNTED, dashes)


def _letters(kind: LacunaKind, length: int) -> Extent:
    return Extent(kind, length) if 0 < length <= MAX_COUNTED_LETTERS else UNKNOWN
