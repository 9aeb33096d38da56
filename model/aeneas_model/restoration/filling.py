"""The paper's non-sequential beam search, which fills the most certain position first.

A hypothesis is a row of slots, one for each letter that its gaps may hold. A gap of unknown
length grows from its last slot leftwards, so equal texts are equal rows and nothing shifts.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array
from numpy.typing import NDArray

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, PADDING, SPACE, START, Tokens
from aeneas_model.batching import MANY_LENGTHS, map_batched
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.network.network import Network
from aeneas_model.restoration.questions import Question, Reading, Search

_EXHAUSTIVE_BEAM_WIDTH, _PRUNED_BEAM_WIDTH = 100, 10
_PRUNING_MARGIN = 9.0  # a hypothesis this many nats behind the best of its beam is dropped

# A move puts a token in a slot. At a `#`, these two decide the length instead.
_STOP, _GO_ON = LOST_LETTER, LOST_STRETCH


class _Hypotheses(NamedTuple):
    slots: Tokens  # [N, S]
    score: Floats  # [N] log-probability
    changed_at: NDArray[np.int32]  # [N, S] the decision that last changed each slot

    def take(self, rows: NDArray[Any]) -> "_Hypotheses":
        return _Hypotheses(*(column[rows] for column in self))


def fill(model: Model, questions: Sequence[Question], search: Search) -> list[list[Reading]]:
    """The best readings of each question. All their beams share the network's batches."""
    beams = [_Beam(model, question, search) for question in questions]
    predict = partial(_predict, model.network, temperature=search.temperature)
    while running := [beam for beam in beams if beam.texts]:
        texts = [text for beam in running for text in beam.texts]
        outputs = iter(map_batched(predict, texts, lengths=MANY_LENGTHS))
        for beam in running:
            beam.advance([moves for (moves,) in islice(outputs, len(beam.texts))])
    return [beam.readings() for beam in beams]


@jax.jit
def _predict(network: Network, tokens: Array, temperature: float) -> tuple[Array]:
    """The log-probability of each move at each position."""
    states = network(tokens)
    moves = jax.nn.log_softmax(network.letter_head(states) / temperature)
    lengths = jax.nn.log_softmax(network.length_head(states))
    return (moves.at[..., [_STOP, _GO_ON]].set(lengths),)


class _Beam:
    def __init__(self, model: Model, question: Question, search: Search) -> None:
        self._alphabet, self._search = model.alphabet, search
        default = _EXHAUSTIVE_BEAM_WIDTH if search.exhaustive else _PRUNED_BEAM_WIDTH
        self._width = search.beam_width or default
        gaps, tokens = question.gaps, model.alphabet.encode(question.text)

        # The canvas is the text with a place for every slot.
        sizes = [question.lengths(gap, search)[-1] for gap in gaps]
        spare = [size - (gap.end - gap.start) for gap, size in zip(gaps, sizes, strict=True)]
        self._canvas = np.insert(tokens, np.repeat([g.start + 1 for g in gaps], spare), PADDING)
        ends = np.array([gap.end + 1 for gap in gaps]) + np.cumsum(spare)
        length = np.concatenate([np.arange(size, 0, -1) for size in sizes])  # if it ends here
        self._places = np.repeat(ends, sizes) - length
        self._gap_starts = np.cumsum(sizes)[:-1]
        self._may_stop = length >= np.repeat([gap.shortest for gap in gaps], sizes)
        self._may_go_on = length < np.repeat(sizes, sizes)
        self._within_word = np.repeat([gap.within_word for gap in gaps], sizes)

        slots = self._canvas[None, self._places]
        self._decisions = 0
        self._set_live(_Hypotheses(slots, np.zeros(1, np.float32), np.zeros_like(slots)))
        self._finished = self._live.take(np.arange(0))

    def advance(self, predictions: Sequence[Floats]) -> None:
        """Makes one more decision in every hypothesis, given the network's view of `texts`."""
        moves = np.stack([p[at] for p, at in zip(predictions, self._positions, strict=True)])
        moves[~self._allowed(moves.shape[-1])] = -np.inf
        if not self._search.exhaustive:
            # With one position a hypothesis, no two can meet, and probabilities add up.
            surest = moves.max(axis=2).argmax(axis=1)
            moves[np.arange(moves.shape[1]) != surest[:, None]] = -np.inf
        scores = self._live.score[:, None, None] + moves
        self._decisions += 1

        slots = self._live.slots
        open_slots = ((slots == LOST_LETTER) | (slots == LOST_STRETCH)).sum(axis=1)
        finishing = ((open_slots == 1) & (slots != LOST_STRETCH).all(axis=1))[:, None, None]
        done = self._best(np.where(finishing, scores, -np.inf), 2 * self._search.readings)
        columns = zip(self._finished, done, strict=True)
        self._finished = _Hypotheses._make(np.concatenate(parts) for parts in columns)
        live = self._best(np.where(finishing, -np.inf, scores), self._width)
        if not self._search.exhaustive and len(live.score):
            floor = live.score[0] - _PRUNING_MARGIN
            if len(self._finished.score) >= self._search.readings:
                floor = max(floor, np.sort(self._finished.score)[-self._search.readings])
            live = live.take(live.score > floor)
        self._set_live(live)

    def readings(self) -> list[Reading]:
        slots, scores, changed_at = self._finished
        merits = scores / (1 + changed_at.max(axis=1)) if self._search.exhaustive else scores
        readings = []
        for row in np.argsort(-merits, kind="stable"):
            letters = map(self._alphabet.decode, np.split(slots[row], self._gap_starts))
            order = np.argsort(changed_at[row, slots[row] != PADDING]).tolist()
            readings.append(Reading((*letters,), np.exp(scores[row]).item(), (*order,)))
        return readings

    def _set_live(self, live: _Hypotheses) -> None:
        self._live = live
        canvases = np.tile(self._canvas, (len(live.slots), 1))
        canvases[:, self._places] = live.slots
        present = canvases != PADDING
        self._positions = (present.cumsum(axis=1) - 1)[:, self._places]
        closed_up = np.take_along_axis(canvases, np.argsort(~present, axis=1, kind="stable"), 1)
        self._tokens = np.pad(closed_up, ((0, 0), (0, 1)), constant_values=PADDING)
        self.texts = [row[row != PADDING] for row in self._alphabet.as_read(closed_up)]

    def _allowed(self, vocabulary: int) -> NDArray[np.bool_]:
        """[N, S, vocabulary]: the moves that each slot may take."""
        slots = self._live.slots
        restorable = self._alphabet.is_restorable(np.arange(vocabulary, dtype=np.int32))
        allowed: NDArray[np.bool_] = (slots == LOST_LETTER)[..., None] & restorable
        for side in (-1, 1):
            neighbours = np.take_along_axis(self._tokens, self._positions + side, axis=1)
            allowed[..., SPACE] &= ~np.isin(neighbours, (SPACE, START, PADDING))
        allowed[:, self._within_word, SPACE] = False
        allowed[..., _STOP] = (slots == LOST_STRETCH) & self._may_stop
        allowed[..., _GO_ON] = (slots == LOST_STRETCH) & self._may_go_on
        return allowed

    def _best(self, scores: Floats, count: int) -> _Hypotheses:
        """The best distinct results of moves with these [N, S, vocabulary] scores, best first."""
        # A text has at most two parents for each slot, so this many hold `count` distinct ones.
        flat, enough = scores.ravel(), count * 2 * scores.shape[1]
        possible = np.flatnonzero(np.isfinite(flat))
        chosen = possible[np.argsort(-flat[possible], kind="stable")[:enough]]
        parent, slot, move = np.unravel_index(chosen, scores.shape)
        made, rows = self._live.take(parent)._replace(score=flat[chosen]), np.arange(len(chosen))
        goes_on = move == _GO_ON
        made.slots[rows, slot] = np.where(goes_on, LOST_LETTER, move)
        made.slots[rows[goes_on], slot[goes_on] - 1] = LOST_STRETCH
        made.changed_at[rows, slot] = self._decisions
        _, firsts = np.unique(made.slots, axis=0, return_index=True)
        return made.take(np.sort(firsts)[:count])
