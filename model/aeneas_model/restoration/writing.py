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
from aeneas_model.restoration.tables import joined, take

_DEFAULT_BEAM_WIDTH = 24


class _Hypotheses(NamedTuple):
    gap: NDArray[np.intp]  # [N]
    letters: NDArray[np.int32]  # [N, longest], padded
    score: Floats  # [N] log-probability


class Writer:
    """For questions of one gap each: what the torso made of the gaps, and their rules."""

    def __init__(self, model: Model, questions: Sequence[Question], search: Search) -> None:
        config, alphabet = model.description.network, model.alphabet
        assert config.decoder
        self._network, self._alphabet, self._search = model.network, alphabet, search
        vocabulary = np.arange(config.vocabulary, dtype=np.int32)
        self._restorable = alphabet.is_restorable(vocabulary)
        self._spelling = alphabet.as_read(vocabulary)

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
        self._counted = np.array([gap.counted for gap in gaps])
        self._longest = np.array([q.lengths(q.gaps[0], search)[-1] for q in questions])
        self._shortest = np.array([gap.shortest for gap in gaps])
        self._within_word = np.array([gap.within_word for gap in gaps])
        self._here = first + [gap.start + 1 for gap in gaps]
        after = first + [gap.end + 1 for gap in gaps]
        self._after, self._ends_text = np.minimum(after, last), after > last
        self._starts_text = self._here == first + 1
        self._ends_word = self._ends_text | (tokens[self._after] == SPACE)
        before = self._here[:, None] + np.arange(-config.decoder.history, 0)
        self._history = np.where(before >= first[:, None], tokens[np.maximum(before, 0)], PADDING)

    def search(self) -> list[list[Reading]]:
        """Each gap's likeliest readings."""
        count, wanted = len(self._longest), self._search.readings
        width = self._search.beam_width or _DEFAULT_BEAM_WIDTH
        blank = np.full((count, self._longest.max()), PADDING, np.int32)
        live = _Hypotheses(np.arange(count), blank, np.zeros(count, np.float32))
        finished = take(live, np.arange(0))
        # What a hypothesis must beat: it can only lose probability as it grows.
        floor = np.full(count, np.log(self._search.least_probability or 1e-300), np.float32)
        written = 0
        while len(live.gap):
            letters, ending = self._continuations(live, written)
            ended = live._replace(score=live.score + ending)

            scores = live.score[:, None] + letters
            parent, token = np.nonzero(scores > floor[live.gap, None])
            gap, score = live.gap[parent], scores[parent, token]
            complete = self._counted[gap] & (self._longest[gap] == written + 1)
            best = _ranks(gap, score) < np.where(complete, wanted, width)
            grown = take(live, parent[best])._replace(score=score[best])
            grown.letters[:, written : written + 1] = token[best, None]

            new = take(ended, ended.score > floor[ended.gap]), take(grown, complete[best])
            finished = joined(finished, *new)
            ranks = _ranks(finished.gap, finished.score)
            last = take(finished, ranks == wanted - 1)
            floor[last.gap] = last.score
            finished = take(finished, ranks < wanted)
            live = take(grown, ~complete[best] & (grown.score > floor[grown.gap]))
            written += 1
        return self._readings(finished)

    def score(self, readings: Sequence[Sequence[str]]) -> list[list[Reading]]:
        """The probabilities of these readings of each gap. Those that can't stand in it go."""
        gap = np.repeat(np.arange(len(readings)), [len(own) for own in readings])
        tokens = [self._alphabet.encode(letters)[1:] for own in readings for letters in own]
        if not tokens:
            return [[] for _ in readings]
        sizes = np.array([len(letters) for letters in tokens])
        padded = stack(tokens, (len(tokens), sizes.max() + 1))
        given = _Hypotheses(gap, padded, np.zeros(len(gap), np.float32))
        decisions = sizes + ~self._counted[gap]
        for written in range(decisions.max()):
            rows = np.flatnonzero(decisions > written)
            letters, ending = self._continuations(take(given, rows), written)
            spellings = self._spelling == self._spelling[padded[rows, written], None]
            letter = np.where(spellings, letters, -np.inf).max(axis=1)
            given.score[rows] += np.where(sizes[rows] == written, ending, letter)
        return self._readings(take(given, np.isfinite(given.score)))

    def _readings(self, hypotheses: _Hypotheses) -> list[list[Reading]]:
        gaps, letters, scores = take(hypotheses, np.argsort(-hypotheses.score, kind="stable"))
        shares = np.exp(scores, dtype=np.float64).tolist()
        readings: list[list[Reading]] = [[] for _ in self._longest]
        for gap, tokens, share in zip(gaps.tolist(), letters, shares, strict=True):
            text = self._alphabet.decode(tokens)
            readings[gap].append(Reading((text,), share, (*range(len(text)),)))
        return readings

    def _continuations(self, live: _Hypotheses, written: int) -> tuple[Floats, Floats]:
        """Log-probabilities of each next token, and of ending here; -inf where not allowed."""
        gap = live.gap
        counted, left = self._counted[gap], self._longest[gap] - written
        read = self._alphabet.as_read(live.letters[:, :written])
        history = np.hstack([self._history[gap], read])[:, written:]
        cursor = Cursor(history, np.full(len(gap), written), np.where(counted, left, 0))
        here = self._here[gap] + counted * written
        scores = self._decode(cursor, here, self._after[gap])
        letters, ending = scores[:, :-1], scores[:, -1]
        # Letters that are read alike are one choice, spelled in the likelier way.
        for variant in np.flatnonzero(self._spelling != np.arange(len(self._spelling))):
            pair = letters[:, both := [self._spelling[variant], variant]]
            likelier = pair.argmax(axis=1, keepdims=True) == np.arange(2)
            letters[:, both] = np.where(likelier, np.logaddexp(*pair.T)[:, None], -np.inf)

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
            results.append(
                _step(self._network, Cursor(*counts), at, behind, self._search.temperature)
            )
        return np.concatenate(results)[: len(here)]


def _ranks(groups: NDArray[np.intp], scores: Floats) -> NDArray[np.intp]:
    """Each score's place in its group, from 0 for the highest."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


@jax.jit
def _states(network: Network, tokens: Array) -> tuple[Array]:
    return (network(tokens),)


@jax.jit
def _step(
    network: Network, cursor: Cursor[Array], here: Array, after: Array, temperature: float
) -> Array:
    assert network.decoder
    return jax.nn.log_softmax(network.decoder(cursor, here, after, network.ngrams) / temperature)
