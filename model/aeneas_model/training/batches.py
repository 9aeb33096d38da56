"""Damaged texts with their answers, in batches of a few fixed shapes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from aeneas_model import decades
from aeneas_model.alphabet import PADDING, Tokens
from aeneas_model.batching import MANY_LENGTHS, padded_length, stack
from aeneas_model.network.config import PHOTOGRAPH_SIZE
from aeneas_model.training.augmentation import Hidden, hide, retake, shorten
from aeneas_model.training.corpus import Entry
from aeneas_model.training.recipes import Recipe

NO_ANSWER = -1


class Letters(NamedTuple):
    """The N hidden characters of a batch, and the ends of its gaps of unknown length."""

    here: Any  # [N] where its mark is in the flattened batch
    after: Any  # [N] where the character after its gap is
    written: Any  # [N] as in the decoder's Cursor
    remaining: Any  # [N]
    answer: Any  # [N] its token, or one past the vocabulary for a gap's end
    longer: Any  # [N] at the first letter of an unknown length: whether there are more
    history: Any  # [N, history]


class Batch(NamedTuple):
    tokens: Any  # [B, L]
    letters: Letters
    province: Any  # [B]
    decades: Any  # [B, 160], all zero for an undated text
    photographs: Any  # [P, 224, 224]
    photographed: Any  # [P] the row that each belongs to, and B for none


@dataclass(frozen=True, slots=True)
class _Shown:
    entry: Entry
    tokens: Tokens
    gaps: list[Hidden]


class Batcher:
    def __init__(
        self, entries: Sequence[Entry], provinces: Sequence[str], recipe: Recipe, shards: int = 1
    ) -> None:
        """The first axis of every array will divide by `shards`."""
        self._entries, self._shards = entries, shards
        self._provinces = {province: index for index, province in enumerate(provinces)}
        self._recipe = recipe
        self._history = recipe.network.decoder.history if recipe.network.decoder else 0
        illustrated = sum(entry.image is not None for entry in entries) / len(entries)
        # The eye costs more than the torso, so a batch has room for few photographs if few exist.
        self._photograph_share = min(1.5 * illustrated, 1) if recipe.network.vision else 0
        lengths = [min(len(entry.characters), recipe.network.window) for entry in entries]
        self.texts_per_batch = recipe.batch_tokens / float(np.mean(lengths))
        self._lengths = {padded_length(length, MANY_LENGTHS) for length in lengths}

    def blanks(self) -> list[Batch]:
        """A batch of each shape that whole texts have, to compile for."""
        blank = _Shown(self._entries[0], self._recipe.alphabet.encode(""), [])
        rng = np.random.default_rng(0)
        return [self._assemble([blank], length, rng) for length in sorted(self._lengths)]

    def epoch(self, rng: Generator) -> Iterator[Batch]:
        """Every text once, freshly damaged."""
        recipe = self._recipe
        pools: defaultdict[int, list[_Shown]] = defaultdict(list)
        for index in rng.permutation(len(self._entries)):
            entry = self._entries[index]
            text = shorten(entry.characters, recipe.network.window - 1, recipe.damage, rng)
            tokens, gaps = hide(recipe.alphabet.encode(text), recipe.alphabet, recipe.damage, rng)
            length = padded_length(len(tokens), MANY_LENGTHS)
            pools[length].append(_Shown(entry, recipe.alphabet.as_read(tokens), gaps))
            if len(pools[length]) == self._rows(length):
                yield self._assemble(pools.pop(length), length, rng)
        for length, pool in pools.items():
            yield self._assemble(pool, length, rng)

    def _rows(self, length: int) -> int:
        return self._shared_evenly(max(self._recipe.batch_tokens // length, 1))

    def _shared_evenly(self, count: float) -> int:
        return ceil(count / self._shards) * self._shards

    def _assemble(self, texts: list[_Shown], length: int, rng: Generator) -> Batch:
        rows = self._rows(length)
        province = np.full(rows, NO_ANSWER, np.int32)
        dates = np.zeros((rows, decades.COUNT), np.float32)
        room = self._shared_evenly(rows * self._photograph_share)
        photographs = np.zeros((room, PHOTOGRAPH_SIZE, PHOTOGRAPH_SIZE), np.uint8)
        photographed = np.full(room, rows, np.int32)
        taken = 0
        for row, text in enumerate(texts):
            province[row] = self._provinces.get(text.entry.province or "", NO_ANSWER)
            if text.entry.years:
                dates[row] = decades.spread_over(*text.entry.years)
            # One photograph in ten is withheld, so that the text alone stays enough.
            if taken < room and rng.random() > 0.1 and (photograph := text.entry.photograph()):
                photographs[taken], photographed[taken] = retake(photograph, rng), row
                taken += 1
        tokens = stack([text.tokens for text in texts], (rows, length))
        letters = self._letters(texts, length)
        return Batch(tokens, letters, province, dates, photographs, photographed)

    def _letters(self, texts: list[_Shown], length: int) -> Letters:
        table = [
            line
            for row, text in enumerate(texts)
            for gap in text.gaps
            for line in self._lines(text.tokens, gap, row * length)
        ]
        # Room for a batch with the average damage; the rare surplus goes unlearned.
        room = self._shared_evenly(
            self._recipe.batch_tokens * self._recipe.damage.most_hidden * 0.55
        )
        blank = [0, 0, 0, 0, NO_ANSWER, NO_ANSWER, *[PADDING] * self._history]
        columns = np.array(table[:room] + [blank] * (room - len(table)), np.int32)
        return Letters._make([*columns[:, :6].T, columns[:, 6:]])

    def _lines(self, tokens: Tokens, gap: Hidden, offset: int) -> Iterator[list[int]]:
        """A gap's rows of `Letters`."""
        size, answers = len(gap.answer), gap.answer.tolist()
        read = self._recipe.alphabet.as_read(gap.answer).tolist()
        past = [PADDING] * self._history + tokens[: gap.position].tolist() + read
        after = offset + min(gap.position + (size if gap.counted else 1), len(tokens) - 1)
        if not gap.counted:
            answers.append(self._recipe.network.vocabulary)
        for written, answer in enumerate(answers):
            here, remaining, longer = offset + gap.position, 0, NO_ANSWER
            if gap.counted:
                here, remaining = here + written, size - written
            elif written == 0:
                longer = int(size > 1)
            history = past[gap.position + written :][: self._history]
            yield [here, after, written, remaining, answer, longer, *history]
