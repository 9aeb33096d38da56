"""The reader of Leiden editions: EDH, EDCS, EDR and print."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from aeneas_db.epigraphy.brackets import pair_brackets
from aeneas_db.epigraphy.gaps import LINES, UNKNOWN, Extent, measure
from aeneas_db.epigraphy.scripts import plain_letters
from aeneas_db.epigraphy.text import (
    LOST_LETTER,
    LOST_STRETCH,
    Lacuna,
    LacunaKind,
    Place,
    Problem,
    Supplement,
    Text,
)
from aeneas_db.epigraphy.tokens import Kind, tokenize
from aeneas_db.errors import AeneasError

MAX_EDITION_LENGTH = 200_000

_EXPANDED_WORD = re.compile(r"(\s)?([^\W\d_]+)")


def read_leiden(edition: str, *, later_expansions: bool = False) -> Text:
    """The letters of the stone, its losses and the editor's supplements.

    With `later_expansions`, only the first expansion of each word is dropped:
    `co(n)s(ularis)` gives `cosularis`. The lacunae are the same either way.
    """
    if len(edition) > MAX_EDITION_LENGTH:
        raise AeneasError(
            f"the edition has {len(edition):,} characters; the limit is {MAX_EDITION_LENGTH:,}"
        )
    reading = _Reading(edition, later_expansions)
    for kind, start, end in pair_brackets(edition, tokenize(edition)):
        if step := _STEPS.get(kind):
            step(reading, start, end)
    return reading.text()


@dataclass(slots=True)
class _Run:
    """A lacuna, or without an extent a supplement, which what follows may lengthen."""

    extent: Extent | None
    start: int  # in the characters
    end: int
    first: int  # in the edition
    last: int
    doubtful: bool = False


class _Reading:
    def __init__(self, edition: str, later_expansions: bool) -> None:
        self.edition = edition
        self.later_expansions = later_expansions
        self.has_gap_codes = "[3]" in edition
        self.pieces: list[str] = []
        self.origins: list[int] = []
        self.runs: list[_Run] = []
        self.faults: list[tuple[str, int, int]] = []
        self.line_ends: list[int] = []
        self.run: _Run | None = None  # the run that the text ends with so far
        self.space_at: int | None = None  # a space, written only if something follows
        self.bracketed = False
        self.erased = False
        self.bracket_at: int | None = None  # an opening bracket with nothing after it yet
        self.closed_at = 0
        self.expanded_at = 0
        self.doubt_ahead = False
        self.hyphenated = False
        self.word_expanded = False

    def letters(self, start: int, end: int) -> None:
        written = self.edition[start:end]
        origins: range | list[int]
        if written.isascii():
            letters, origins = written.lower(), range(start, end)
        else:
            plain = [plain_letters(character) for character in written]
            letters = "".join(plain)
            origins = [at for at, each in enumerate(plain, start) for _ in each]
            if not letters:
                return
        if not self.bracketed:
            self.run = None
        elif not self._supplement_goes_on():
            self._begin_run(None, start)
        self._write(letters, origins, end)

    def _supplement_goes_on(self) -> bool:
        if self.run is None or self.run.extent is not None:
            return False
        if self.bracket_at is None or self.space_at is None:
            return True
        return bool(self.line_ends) and self.line_ends[-1] >= self.closed_at

    def gap(self, start: int, end: int) -> None:
        mark = self.edition[start:end]
        # An editor who writes `[3]` for three dashes writes `3` for them outside brackets too.
        is_code = mark == "3" and self.has_gap_codes
        if extent := measure(mark, bracketed=self.bracketed or self.erased or is_code):
            self._lose(extent, start, end)
        else:
            self.stray(start, end)

    def loss(self, start: int, end: int) -> None:
        self._lose(UNKNOWN, start, end)

    def edge(self, start: int, end: int) -> None:
        self._lose(LINES, start, end)

    def _lose(self, extent: Extent, start: int, end: int) -> None:
        run, characters = self.run, LOST_LETTER * (extent.length or 0) or LOST_STRETCH
        if run and run.extent in (UNKNOWN, LINES) and extent.length is None:
            run.extent = LINES if extent == LINES else run.extent
            self.space_at, characters = None, ""
        elif not (
            run
            and run.extent
            and run.extent.kind is extent.kind is LacunaKind.COUNTED
            and self.space_at is None
        ):
            self._begin_run(extent, start)
        origin = max(start, self.space_at or 0, *self.origins[-1:])
        self._write(characters, [origin] * len(characters), end)

    def _begin_run(self, extent: Extent | None, start: int) -> None:
        at = len(self.origins) + (self.space_at is not None)
        first = start if self.bracket_at is None else self.bracket_at
        if extent and first < self.expanded_at:  # the bracket is the expansion's, if spelled out
            first = start
        self.run = _Run(extent, at, at, first, start)
        self.runs.append(self.run)

    def _write(self, characters: str, origins: range | list[int], end: int) -> None:
        if self.space_at is not None:
            self.pieces.append(" ")
            self.origins.append(self.space_at)
        self.pieces.append(characters)
        self.origins += origins
        if run := self.run:
            run.end, run.last = len(self.origins), end
            run.doubtful |= self.doubt_ahead
        self.space_at = self.bracket_at = None
        self.hyphenated = self.doubt_ahead = False

    def space(self, start: int, _end: int) -> None:
        if not self.hyphenated:
            self.word_expanded = False
            if self.origins and self.space_at is None:
                self.space_at = max(start, self.origins[-1])

    def hyphen(self, _start: int, _end: int) -> None:
        self.hyphenated = True

    def line(self, start: int, _end: int) -> None:
        self.line_ends.append(start)

    def part(self, start: int, end: int) -> None:
        self.hyphenated = self.erased = False
        self.line(start, end)
        self.space(start, end)
        if self.run and self.run.extent is None:
            self.run = None

    def open(self, start: int, _end: int) -> None:
        self.bracketed, self.bracket_at = True, start

    def close(self, _start: int, end: int) -> None:
        if self.run and self.bracket_at is None and self.run.last >= self.closed_at:
            self.run.last = end
        self.bracketed, self.bracket_at, self.closed_at = False, None, end
        self.doubt_ahead = False

    def open_erasure(self, _start: int, _end: int) -> None:
        self.erased = True

    def close_erasure(self, _start: int, _end: int) -> None:
        self.erased = False

    def expansion(self, start: int, end: int) -> None:
        in_word = self.space_at is None and self.pieces and self.pieces[-1].isalpha()
        if self.later_expansions and self.word_expanded and in_word:
            for word in _EXPANDED_WORD.finditer(self.edition, start, end):
                if word[1]:
                    self.space(*word.span(1))
                self.letters(*word.span(2))
        self.word_expanded, self.expanded_at = True, start
        if self.bracketed and self.bracket_at is None and self.run and self.run.extent is None:
            self.run.last = end
            self.run.doubtful |= "?" in self.edition[start:end]

    def doubt(self, _start: int, _end: int) -> None:
        if self.bracket_at is not None:
            self.doubt_ahead = True
        elif self.run:
            self.run.doubtful = True

    def stray(self, start: int, end: int) -> None:
        self.faults.append((f"{self.edition[start:end][:40]!r} is not understood", start, end))

    def unpaired(self, start: int, end: int) -> None:
        self.faults.append((f"{self.edition[start:end]!r} has no partner", start, end))

    def text(self) -> Text:
        return Text(
            characters="".join(self.pieces),
            origins=tuple(self.origins),
            lacunae=tuple(self._lacuna(run, run.extent) for run in self.runs if run.extent),
            supplements=tuple(
                Supplement(run.start, run.end, run.doubtful, self._place(run.first, run.last))
                for run in self.runs
                if not run.extent
            ),
            problems=tuple(
                Problem(message, self._place(start, end)) for message, start, end in self.faults
            ),
        )

    def _lacuna(self, run: _Run, extent: Extent) -> Lacuna:
        kind = extent.kind
        if extent == LINES and run.start == 0:
            kind = LacunaKind.START
        elif extent == LINES and run.end == len(self.origins):
            kind = LacunaKind.END
        length = None if extent.length is None else run.end - run.start
        return Lacuna(kind, run.start, run.end, length, self._place(run.first, run.last))

    def _place(self, start: int, end: int) -> Place:
        return Place(bisect_right(self.line_ends, start - 1) + 1, start, end)


_STEPS = {
    Kind.LETTERS: _Reading.letters,
    Kind.SPACE: _Reading.space,
    Kind.PUNCTUATION: _Reading.space,
    Kind.HYPHEN: _Reading.hyphen,
    Kind.LINE: _Reading.line,
    Kind.PART: _Reading.part,
    Kind.OPEN: _Reading.open,
    Kind.CLOSE: _Reading.close,
    Kind.ERASURE_OPEN: _Reading.open_erasure,
    Kind.ERASURE_CLOSE: _Reading.close_erasure,
    Kind.GAP: _Reading.gap,
    Kind.LOSS: _Reading.loss,
    Kind.EDGE: _Reading.edge,
    Kind.EXPANSION: _Reading.expansion,
    Kind.DOUBT: _Reading.doubt,
    Kind.UNPAIRED: _Reading.unpaired,
    Kind.STRAY: _Reading.stray,
}
