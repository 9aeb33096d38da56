"""What a search is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aeneas_model.errors import ModelError
from aeneas_model.windows import window_around

LONGEST_GAP = 30  # letters; beyond it the readings are no better than guesses


@dataclass(frozen=True, slots=True)
class Gap:
    """A run of `-`, or one `#`, as a slice of its text."""

    start: int
    end: int
    counted: bool
    # The rest applies to a `#`.
    shortest: int = 1
    longest: int | None = None  # None leaves it to the search's settings
    within_word: bool = False  # only the broken word is to be completed
    given: str | None = None  # a reading whose probability is wanted, however low


@dataclass(frozen=True, slots=True)
class Question:
    """A text, and those of its gaps that are to be restored together, in order."""

    text: str
    gaps: tuple[Gap, ...]

    def lengths(self, gap: Gap, search: "Search") -> range:
        """Those that a reading of the gap may have."""
        if gap.counted:
            return range(gap.end - gap.start, gap.end - gap.start + 1)
        return range(gap.shortest, (gap.longest or search.longest) + 1)

    def restored(self, reading: "Reading") -> str:
        text = self.text
        for gap, letters in zip(self.gaps[::-1], reading.letters[::-1], strict=True):
            text = text[: gap.start] + letters + text[gap.end :]
        return text

    def fitted(self, size: int) -> "Question":
        """The same question about at most `size` characters of the text."""
        first, last = self.gaps[0].start, self.gaps[-1].end
        if last - first > size:
            raise ModelError(f"gaps that are restored together must lie within {size} characters")
        view = window_around(first, last, len(self.text), size)
        gaps = (replace(g, start=g.start - view.start, end=g.end - view.start) for g in self.gaps)
        return Question(self.text[view], tuple(gaps))


@dataclass(frozen=True, slots=True)
class Reading:
    letters: tuple[str, ...]  # for each gap of the question
    probability: float
    order: tuple[int, ...]  # indexes into the joined letters, in the order of their choosing
    attested_in: Sequence[int] = ()  # witnesses of a concordance, best first


@dataclass(frozen=True, kw_only=True)
class Search:
    readings: int = 20
    beam_width: int | None = None  # None for the default of the search that runs
    temperature: float = 1.0
    longest: int = 20  # letters in a gap of unknown length
    least_probability: float = 0.0  # of a reading that is worth finding
    # The paper's search: every open position of every hypothesis is tried, nothing is pruned,
    # and readings are ranked by log-probability per decision.
    exhaustive: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.temperature < float("inf"):
            raise ModelError("the temperature must be above 0")
        if not 1 <= self.longest <= LONGEST_GAP:
            raise ModelError(f"the longest restoration must be from 1 to {LONGEST_GAP} letters")
        if self.beam_width is not None and not 1 <= self.beam_width <= 1000:
            raise ModelError("the beam width must be from 1 to 1000")
