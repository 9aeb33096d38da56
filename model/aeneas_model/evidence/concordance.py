"""An index of all that stands on the stones of a corpus. Editors' supplements are left out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aeneas_model import decades
from aeneas_model.alphabet import FIRST_LETTER, PADDING, SPACE, START, Alphabet
from aeneas_model.decades import Floats

Codes = NDArray[np.uint8]
Indexes = NDArray[np.intp]

ALPHABET = Alphabet(merges_u_and_v=True)
DEPTH = 12  # characters that one search can match
MARGIN = 96  # unreadable characters around every text array, so that no window leaves it
UNREADABLE = PADDING  # lost, restored or foreign; it matches nothing

_BITS = 5
_PLACE_VALUES = (1 << _BITS * np.arange(DEPTH - 1, -1, -1)).astype(np.uint64)
_SUPPLEMENT = re.compile(r"\[[^\]]*\]")
_EDGE = "\n"  # of a text


def _spelling_table() -> Codes:
    table = ALPHABET.encode("".join(map(chr, range(256))))[1:]
    table[(table < FIRST_LETTER) & (table != SPACE)] = UNREADABLE
    table[ord(_EDGE)] = START
    return table.astype(np.uint8)


_SPELLED = _spelling_table()
_AS_READ = ALPHABET.as_read(np.arange(1 << _BITS, dtype=np.int32)).astype(np.uint8)


def codes(text: str) -> Codes:
    """A text as the concordance compares it."""
    return _AS_READ[_spell(text)]


def on_the_stone(text: str) -> str:
    """A normal text with its supplements lost again."""
    return _SUPPLEMENT.sub("#", text)


def framed(text: str) -> str:
    """A text with marks for its edges, two characters on each side."""
    return f"{_EDGE} {text} {_EDGE}"


def _spell(text: str) -> Codes:
    return _SPELLED[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]


class Witness(NamedTuple):
    text: str  # normal text, supplements in square brackets
    province: str | None = None
    years: tuple[int, int] | None = None


class Concordance:
    """Witnesses are known by their index. Results depend on their order only in ties."""

    def __init__(self, witnesses: Sequence[Witness]) -> None:
        stones = [framed(on_the_stone(witness.text)) + "#" for witness in witnesses]
        self.lengths = np.array([len(stone) for stone in stones], np.int32)
        self._ends = MARGIN + np.cumsum(self.lengths)
        self.spelled = np.pad(_spell("".join(stones)), MARGIN, constant_values=UNREADABLE)
        self.text = _AS_READ[self.spelled]

        keys = np.zeros(len(self.text) - DEPTH, np.uint64)
        for offset in range(DEPTH):
            keys <<= _BITS
            keys |= self.text[offset : offset + len(keys)]
        # Sorted by what follows them, the places of any phrase are a run of this array.
        order = _sorted_by(keys, np.flatnonzero(keys >= _PLACE_VALUES[0]))
        self._keys, self.places = keys[order], order.astype(np.int32)
        del keys, order
        owner = np.repeat(np.arange(len(stones), dtype=np.int32), self.lengths)
        self.owners = owner[self.places - MARGIN]

        names = sorted({witness.province for witness in witnesses if witness.province})
        self.province_numbers = numbers = {name: number for number, name in enumerate(names)}
        # A witness with no province, or with no date, votes into a column that is cut off.
        self._provinces = np.array(
            [numbers.get(w.province or "", len(names)) for w in witnesses], int
        )
        spans = [decades.touched(*w.years) if w.years else (0, 0) for w in witnesses]
        self._decades = np.array(spans, int).reshape(-1, 2)
        self._totals = self._tally_together(np.arange(len(witnesses)))

    def __len__(self) -> int:
        return len(self.lengths)

    def stone(self, witness: int) -> str:
        """What can be read on it."""
        end = self._ends[witness]
        return ALPHABET.decode(self.spelled[end - self.lengths[witness] : end])

    def find(self, phrases: Codes, lengths: Indexes) -> tuple[Indexes, Indexes]:
        """The first entry and the number of entries for each of [..., DEPTH] phrases.

        Only a phrase's first `lengths` characters count. One with an unreadable one has no entry.
        """
        counted = np.arange(DEPTH) < lengths[..., None]
        lowest = (phrases * counted) @ _PLACE_VALUES
        first = self._keys.searchsorted(lowest)
        end = self._keys.searchsorted(lowest + _PLACE_VALUES[lengths - 1])
        return first, np.where((counted & (phrases == UNREADABLE)).any(axis=-1), 0, end - first)

    def tally(
        self, witness: Indexes, poll: Indexes, votes: NDArray[np.float64], polls: int
    ) -> tuple[Floats, Floats]:
        """Each poll's votes by province and by decade. A range's decades share its vote."""

        def count(column: Indexes, weights: NDArray[np.float64], size: int) -> Floats:
            sums = np.bincount(poll * (size + 1) + column, weights, polls * (size + 1))
            return sums.reshape(polls, size + 1)[:, :size].astype(np.float32)

        first, end = self._decades[witness].T
        each = votes / np.maximum(end - first, 1) * (end > first)
        steps = count(first, each, decades.COUNT) - count(end, each, decades.COUNT)
        by_province = count(self._provinces[witness], votes, len(self.province_numbers))
        return by_province, steps.cumsum(axis=1).clip(min=0)

    def totals(self, without: Indexes) -> tuple[Floats, Floats]:
        """The witnesses by province and by decade."""
        provinces, dates = self._tally_together(without)
        return self._totals[0] - provinces, (self._totals[1] - dates).clip(min=0)

    def _tally_together(self, witnesses: Indexes) -> tuple[Floats, Floats]:
        return self.tally(witnesses, np.zeros_like(witnesses), np.ones(len(witnesses)), 1)


def _sorted_by(keys: NDArray[np.uint64], places: Indexes) -> Indexes:
    """A stable sort, by each half of the keys in turn. NumPy sorts values faster than indexes."""
    half = _BITS * DEPTH // 2
    for shift in (0, half):
        packed = keys[places] >> shift << 64 - half
        packed |= np.arange(len(places), dtype=np.uint64)
        packed.sort()
        packed &= (1 << 64 - half) - 1
        places = places[packed.view(np.intp)]
    return places


def sample(first: Indexes, counts: Indexes, most: int | Indexes) -> tuple[Indexes, Indexes]:
    """At most `most` entries of each run, evenly spread, and the run that each comes from."""
    taken = np.minimum(counts, most)
    run = np.repeat(np.arange(len(taken)), taken)
    nth = np.arange(len(run)) - (np.cumsum(taken) - taken)[run]
    return first[run] + nth * counts[run] // taken[run], run


def windows_at(array: Codes, starts: Indexes, size: int) -> Codes:
    """The `size` characters from each start."""
    view = np.ndarray((len(array) - size + 1, size), np.uint8, array, strides=(1, 1))
    return view[starts]
