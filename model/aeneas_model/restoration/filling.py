"""The paper's non-sequential beam search, which fills the most certain position first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import FIRST_LETTER, PADDING, SPACE, Tokens
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.restoration.canvas import Canvas, View, lacks_one_letter, moved
from aeneas_model.restoration.foresight import foresee
from aeneas_model.restoration.questions import Question, Reading, Search
from aeneas_model.restoration.tables import joined, take

_EXHAUSTIVE_BEAM_WIDTH, _PRUNED_BEAM_WIDTH = 100, 10
_PRUNING_MARGIN = 9.0  # a hypothesis this many nats behind the best of its beam is dropped


class _Hypotheses(NamedTuple):
    slots: Tokens  # [N, S]
    score: Floats  # [N] log-probability
    path: NDArray[np.int32]  # [N, 2 S, 2] the slot and the move of each decision, then padding

    @property
    def decisions(self) -> NDArray[np.intp]:
        return np.asarray((self.path[..., 1] != PADDING).sum(axis=1))


def fill(model: Model, questions: Sequence[Question], search: Search) -> list[list[Reading]]:
    """The best readings of each question. All their beams share the network's batches.

    The search runs in the hardware's quickest precision. An exhaustive one then scores its best
    readings again in the model's own, so that it ranks them as the paper's code does.
    """
    beams = [_Beam(Canvas(model.alphabet, question, search), search) for question in questions]
    while running := [beam for beam in beams if beam.is_running]:
        foreseen = foresee(model.quick_network, [beam.view() for beam in running], search)
        for beam, moves in zip(running, foreseen, strict=True):
            beam.advance(moves)
    if search.exhaustive and model.quick_network is not model.network:
        foreseen = foresee(model.network, [beam.retrace() for beam in beams], search)
        for beam, moves in zip(beams, foreseen, strict=True):
            beam.rescore(moves)
    return [beam.readings() for beam in beams]


class _Beam:
    def __init__(self, canvas: Canvas, search: Search) -> None:
        self._canvas, self._search = canvas, search
        default = _EXHAUSTIVE_BEAM_WIDTH if search.exhaustive else _PRUNED_BEAM_WIDTH
        self._width = search.beam_width or default
        slots = canvas.blank(1)
        path = np.full((1, 2 * slots.size, 2), PADDING, np.int32)
        self._live = _Hypotheses(slots, np.zeros(1, np.float32), path)
        self._finished = take(self._live, slice(0))

    @property
    def is_running(self) -> bool:
        return len(self._live.score) > 0

    def view(self) -> View:
        return self._canvas.view(self._live.slots)

    def advance(self, moves: Floats) -> None:
        """Makes one more decision in every hypothesis, given what the network made of `view`."""
        search = self._search
        moves[~self._canvas.allowed(self._live.slots, moves.shape[-1])] = -np.inf
        if not search.exhaustive:
            # With one position a hypothesis, no two can meet, and probabilities add up.
            surest = moves.max(axis=2).argmax(axis=1)
            moves[np.arange(moves.shape[1]) != surest[:, None]] = -np.inf
        scores = self._live.score[:, None, None] + moves

        finishing, kept = lacks_one_letter(self._live.slots)[:, None, None], 2 * search.readings
        done = self._best(np.where(finishing, scores, -np.inf), kept)
        self._finished = take(self._ranked(joined(self._finished, done)), slice(kept))
        live = self._best(np.where(finishing, -np.inf, scores), self._width)
        if not search.exhaustive and len(live.score):
            floor = live.score[0] - _PRUNING_MARGIN
            if len(self._finished.score) >= search.readings:
                floor = max(floor, self._finished.score[search.readings - 1])
            live = take(live, live.score > floor)
        self._live = live

    def retrace(self) -> View:
        """Each finished hypothesis as it stood before each of its decisions."""
        path = self._finished.path
        stages = [self._canvas.blank(len(path))]
        for slot, move in path[:, :-1].transpose(1, 2, 0):
            stages.append(moved(stages[-1], slot, move))
        return self._canvas.view(np.stack(stages, axis=1)[path[..., 1] != PADDING])

    def rescore(self, moves: Floats) -> None:
        """Given what the network made of `retrace`."""
        path = self._finished.path
        made, scores = path[..., 1] != PADDING, np.zeros(path.shape[:2], np.float32)
        scores[made] = moves[np.arange(len(moves)), *path[made].T]
        self._finished = self._ranked(self._finished._replace(score=scores.sum(axis=1)))

    def readings(self) -> list[Reading]:
        readings = []
        for slots, score, path in zip(*self._finished, strict=True):
            slot, move = path.T
            written = slot[(move >= FIRST_LETTER) | (move == SPACE)]
            order = np.sort(written).searchsorted(written).tolist()
            readings.append(Reading(self._canvas.letters(slots), np.exp(score).item(), (*order,)))
        return readings

    def _ranked(self, finished: _Hypotheses) -> _Hypotheses:
        divisor = 1 + finished.decisions if self._search.exhaustive else 1
        return take(finished, np.argsort(-finished.score / divisor, kind="stable"))

    def _best(self, scores: Floats, count: int) -> _Hypotheses:
        """The best distinct results of moves with these [N, S, vocabulary] scores, best first."""
        # A text has at most two parents for each slot, so this many hold `count` distinct ones.
        flat, enough = scores.ravel(), count * 2 * scores.shape[1]
        possible = np.flatnonzero(np.isfinite(flat))
        chosen = possible[np.argsort(-flat[possible], kind="stable")[:enough]]
        parent, slot, move = np.unravel_index(chosen, scores.shape)
        slots = moved(self._live.slots[parent], slot, move)
        best = np.sort(np.unique(slots, axis=0, return_index=True)[1])[:count]
        path = self._live.path[parent[best]]
        path[:, self._live.decisions[0]] = np.stack([slot, move], axis=1)[best]
        return _Hypotheses(slots[best], flat[chosen[best]], path)
