"""Beam search with the decoder: one pass of the torso, then many gaps' beams in one array."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array
from numpy.typing import NDArray

from aeneas_model.alphabet import PADDING, SPACE
from aeneas_model.batching import map_batched, stack, tokens_per_batch
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.network.decoder import Cursor
from aeneas_model.network.network import Network
from aeneas_model.restoration.questions import Question, Reading, Search

_DEFAULT_BEAM_WIDTH = 32
_SPARE_READINGS = 4  # since some will prove to differ only in u and v


class _Hypotheses(NamedTuple):
    gap: NDArray[np.intp]  # [N]
    letters: NDArray[np.int32]  # [N, longest], padded
    score: Floats  # [N] log-probability

    def take(self, rows: NDArray[Any]) -> "_Hypotheses":
        return _Hypotheses(*(column[rows] for column in self))


def write(model: Model, questions: Sequence[Question], search: Search) -> list[list[Reading]]:
    """The likeliest readings for questions of one gap each."""
    gaps = _Gaps(model, questions, search)
    count, width = len(questions), search.beam_width or _DEFAULT_BEAM_WIDTH
    wanted = search.readings + _SPARE_READINGS
    blank = np.full((count, gaps.longest.max()), PADDING, np.int32)
    live = _Hypotheses(np.arange(count), blank, np.zeros(count, np.float32))
    finished = live.take(np.arange(0))
    # What a hypothesis must beat: it can only lose probability as it grows.
    floor = np.full(count, -np.inf, np.float32)
    written = 0
    while len(live.gap):
        letters, ending = gaps.continuations(live, written)
        ended = live._replace(score=live.score + ending).take(np.isfinite(ending))

        scores = live.score[:, None] + letters
        parent, token = np.nonzero(scores > floor[live.gap, None])
        gap, score = live.gap[parent], scores[parent, token]
        complete = gaps.counted[gap] & (gaps.longest[gap] == written + 1)
        best = _ranks(gap, score) < np.where(complete, wanted, width)
        grown = live.take(parent[best])._replace(score=score[best])
        grown.letters[:, written : written + 1] = token[best, None]

        joined = zip(finished, ended, grown.take(complete[best]), strict=True)
        finished = _Hypotheses(*map(np.concatenate, joined))
        ranks = _ranks(finished.gap, finished.score)
        last = finished.take(ranks == wanted - 1)
        floor[last.gap] = last.score
        finished = finished.take(ranks < wanted)
        live = grown.take(~complete[best] & (grown.score > floor[grown.gap]))
        written += 1

    readings: list[list[Reading]] = [[] for _ in questions]
    for index, tokens, log_probability in zip(
        *finished.take(np.argsort(-finished.score)), strict=True
    ):
        text = model.alphabet.decode(tokens)
        readings[index].append(
            Reading((text,), np.exp(log_probability).item(), (*range(len(text)),))
        )
    return readings


def _ranks(groups: NDArray[np.intp], scores: Floats) -> NDArray[np.intp]:
    """Each score's place in its group, from 0 for the highest."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


class _Gaps:
    """What the torso made of each gap, and the rules for its letters. Arrays are by gap."""

    def __init__(self, model: Model, questions: Sequence[Question], search: Search) -> None:
        config, alphabet = model.description.network, model.alphabet
        assert config.decoder
        self._network, self._temperature = model.network, search.temperature
        self._alphabet = alphabet
        self._restorable = alphabet.is_restorable(np.arange(config.vocabulary, dtype=np.int32))

        texts = {q.text: alphabet.as_read(alphabet.encode(q.text)) for q in questions}
        outputs = map_batched(partial(_states, model.network), list(texts.values()))
        tokens = np.concatenate(list(texts.values()))
        self._states = np.concatenate(
            [states[: len(text) + 1] for text, (states,) in zip(texts, outputs, strict=True)]
        )
        offsets = dict(zip(texts, np.cumsum([0, *map(len, texts.values())]), strict=False))
        first = np.array([offsets[question.text] for question in questions])
        last = first + [len(question.text) for question in questions]

        gaps = [question.gaps[0] for question in questions]
        self.counted = np.array([gap.counted for gap in gaps])
        self.longest = np.array([q.longest(q.gaps[0], search) for q in questions])
        self._shortest = np.array([gap.shortest for gap in gaps])
        self._within_word = np.array([gap.within_word for gap in gaps])
        self._here = first + [gap.start + 1 for gap in gaps]
        after = first + [gap.end + 1 for gap in gaps]
        self._after, self._ends_text = np.minimum(after, last), after > last
        self._starts_text = self._here == first + 1
        self._ends_word = self._ends_text | (tokens[self._after] == SPACE)
        before = self._here[:, None] + np.arange(-config.decoder.history, 0)
        self._history = np.where(before >= first[:, None], tokens[np.maximum(before, 0)], PADDING)

    def continuations(self, live: _Hypotheses, written: int) -> tuple[Floats, Floats]:
        """Log-probabilities of each next token, and of ending here; -inf where not allowed."""
        gap = live.gap
        counted, left = self.counted[gap], self.longest[gap] - written
        read = self._alphabet.as_read(live.letters[:, :written])
        history = np.hstack([self._history[gap], read])[:, written:]
        cursor = Cursor(history, np.full(len(gap), written), np.where(counted, left, 0))
        here = self._here[gap] + counted * written
        scores = self._decode(cursor, here, self._after[gap])
        letters, ending = scores[:, :-1], scores[:, -1]

        # A broken word at the text's end is complete whether the text went on or not.
        open_ended = self._within_word[gap] & self._ends_text[gap]
        ending = np.where(open_ended, np.logaddexp(ending, letters[:, SPACE]), ending)
        after_space = history[:, -1] == SPACE
        ending[
            counted | (written < self._shortest[gap]) | after_space & self._ends_word[gap]
        ] = -np.inf
        no_space = after_space | self._within_word[gap] | (left == 1) & self._ends_word[gap]
        letters[no_space | self._starts_text[gap] & (written == 0), SPACE] = -np.inf
        letters[:, ~self._restorable] = letters[left == 0] = -np.inf
        return letters, ending

    def _decode(
        self, cursor: Cursor[NDArray[Any]], here: NDArray[np.intp], after: NDArray[np.intp]
    ) -> Floats:
        rows, results = tokens_per_batch() // 2, []
        for start in range(0, len(here), rows):
            part = slice(start, start + rows)
            columns = [
                *(c[part] for c in cursor),
                self._states[here[part]],
                self._states[after[part]],
            ]
            *counts, at, behind = (stack([c], (1, rows, *c.shape[1:]))[0] for c in columns)
            results.append(_step(self._network, Cursor(*counts), at, behind, self._temperature))
        return np.concatenate(results)[: len(here)]


@jax.jit
def _states(network: Network, tokens: Array) -> tuple[Array]:
    return (network(tokens),)


@jax.jit
def _step(
    network: Network, cursor: Cursor[Array], here: Array, after: Array, temperature: float
) -> Array:
    assert network.decoder
    return jax.nn.log_softmax(network.decoder(cursor, here, after, network.ngrams) / temperature)
