"""The parsed text that every reader yields."""

from dataclasses import dataclass
from enum import StrEnum

LOST_LETTER = "-"
LOST_STRETCH = "#"


class LacunaKind(StrEnum):
    COUNTED = "counted"  # so many letters, lost or illegible
    ESTIMATED = "estimated"  # about so many letters
    UNKNOWN = "unknown"  # letters, number unknown
    LINES = "lines"  # whole lines, inside the text
    START = "start"  # the text's beginning is broken off
    END = "end"  # the text's end is broken off


@dataclass(frozen=True, slots=True)
class Place:
    """A stretch of the edition: its first line, from 1, and its characters as a slice."""

    line: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Lacuna:
    """A loss that the editor left open; `start` and `end` slice `Text.characters`."""

    kind: LacunaKind
    start: int
    end: int
    length: int | None  # for counted and estimated losses
    place: Place


@dataclass(frozen=True, slots=True)
class Supplement:
    """Lost letters that the editor restored; `start` and `end` slice `Text.characters`."""

    start: int
    end: int
    doubtful: bool
    place: Place


@dataclass(frozen=True, slots=True)
class Problem:
    """Markup that was not understood."""

    message: str
    place: Place


@dataclass(frozen=True, slots=True)
class Text:
    """The letters of a stone, and where each stands in the edition."""

    characters: str  # lower-case letters, single spaces, LOST_LETTER and LOST_STRETCH
    origins: tuple[int, ...]  # for each character, its offset in the edition
    lacunae: tuple[Lacuna, ...]
    supplements: tuple[Supplement, ...]
    problems: tuple[Problem, ...]

    @property
    def normal(self) -> str:
        """The characters with supplements in square brackets, as `inscription.text` has them."""
        pieces, done = [], 0
        for supplement in self.supplements:
            letters = self.characters[supplement.start : supplement.end]
            pieces.append(f"{self.characters[done : supplement.start]}[{letters}]")
            done = supplement.end
        return "".join(pieces) + self.characters[done:]
