"""A text with a slot for each letter that its gaps may hold, and the moves that fill them.

A gap of unknown length grows from its last slot leftwards, so equal texts are equal rows of slots
and nothing shifts. Axes: N hypotheses, S slots.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, PADDING, SPACE, START, Alphabet, Tokens
from aeneas_model.restoration.questions import Question, Search

# A move puts a token in a slot. At a `#`, these two decide the length instead.
STOP, GO_ON = LOST_LETTER, LOST_STRETCH


class View(NamedTuple):
    """Hypotheses as the network is given them."""

    tokens: Tokens  # [N, L], with padding after each
    positions: NDArray[np.intp]  # [N, S] where each slot is among them


class Canvas:
    def __init__(self, alphabet: Alphabet, question: Question, search: Search) -> None:
        self._alphabet = alphabet
        gaps, tokens = question.gaps, alphabet.encode(question.text)
        sizes = [question.lengths(gap, search)[-1] for gap in gaps]
        spare = [size - (gap.end - gap.start) for gap, size in zip(gaps, sizes, strict=True)]
        starts = np.repeat([gap.start + 1 for gap in gaps], spare)
        self._tokens = np.append(np.insert(tokens, starts, PADDING), np.int32(PADDING))
        ends = np.array([gap.end + 1 for gap in gaps]) + np.cumsum(spare)
        length = np.concatenate([np.arange(size, 0, -1) for size in sizes])  # if it ends here
        self._places = np.repeat(ends, sizes) - length
        self._gap_starts = np.cumsum(sizes)[:-1]
        self._may_stop = length >= np.repeat([gap.shortest for gap in gaps], sizes)
        self._may_go_on = length < np.repeat(sizes, sizes)
        self._within_word = np.repeat([gap.within_word for gap in gaps], sizes)

    def blank(self, rows: int) -> Tokens:
        """[N, S] slots before any move."""
        return np.tile(self._tokens[self._places], (rows, 1))

    def view(self, slots: Tokens) -> View:
        tokens = np.tile(self._tokens, (len(slots), 1))
        tokens[:, self._places] = slots
        present = tokens != PADDING
        closed_up = np.take_along_axis(tokens, np.argsort(~present, axis=1, kind="stable"), 1)
        positions = (present.cumsum(axis=1) - 1)[:, self._places]
        return View(self._alphabet.as_read(closed_up), positions)

    def allowed(self, slots: Tokens, vocabulary: int) -> NDArray[np.bool_]:
        """[N, S, vocabulary]: the moves that each slot may take."""
        tokens, positions = self.view(slots)
        restorable = self._alphabet.is_restorable(np.arange(vocabulary, dtype=np.int32))
        allowed: NDArray[np.bool_] = (slots == LOST_LETTER)[..., None] & restorable
        for side in (-1, 1):
            neighbours = np.take_along_axis(tokens, positions + side, axis=1)
            allowed[..., SPACE] &= ~np.isin(neighbours, (SPACE, START, PADDING))
        allowed[:, self._within_word, SPACE] = False
        allowed[..., STOP] = (slots == LOST_STRETCH) & self._may_stop
        allowed[..., GO_ON] = (slots == LOST_STRETCH) & self._may_go_on
        return allowed

    def letters(self, slots: Tokens) -> tuple[str, ...]:
        """What each gap holds in one hypothesis."""
        return tuple(map(self._alphabet.decode, np.split(slots, self._gap_starts)))


def moved(slots: Tokens, slot: NDArray[Any], move: NDArray[Any]) -> Tokens:
    """[N, S] slots after one move in each row."""
    slots, rows, goes_on = slots.copy(), np.arange(len(slots)), move == GO_ON
    slots[rows, slot] = np.where(goes_on, LOST_LETTER, move)
    slots[rows[goes_on], slot[goes_on] - 1] = LOST_STRETCH
    return slots


def lacks_one_letter(slots: Tokens) -> NDArray[np.bool_]:
    return np.asarray(
        ((slots == LOST_LETTER).sum(axis=1) == 1) & (slots != LOST_STRETCH).all(axis=1)
    )
