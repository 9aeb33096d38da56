"""Whether a text's nearest training texts share its place, its time and its rare wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from aeneas_model.decades import Floats
from aeneas_model.evaluation.figures import Figure
from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.hashing import distinct_ngrams
from aeneas_model.training.corpus import Entry

NEAREST = 10
RARE = 0.001  # the largest share of the texts that a rare word or pair of words stands in

_QUERIES_AT_ONCE = 100


@dataclass(frozen=True)
class ParallelScores:
    same_province: Figure | None
    same_period: Figure | None  # the catalogued ranges overlap
    rare_wording: Figure  # rare words and pairs of words that a parallel shares, on average


class Wordings:
    """The texts of a library, then of the queries that are put to it."""

    def __init__(self, library: Sequence[Entry], queries: Sequence[Entry]) -> None:
        self._library, self._queries = library, queries
        self._texts = [ALPHABET.as_cut(entry.characters) for entry in (*library, *queries)]
        self._words = _incidence(*_phrases(self._texts), len(self._texts))
        is_rare = self._words.sum(axis=0) <= max(RARE * len(self._texts), 2)
        self._rare = self._words[:, np.flatnonzero(is_rare)]

    def by_tf_idf(self) -> ParallelScores:
        """The baseline: character 2- to 6-grams and words, each counted once a text."""
        tokens = [ALPHABET.encode(text) for text in self._texts]
        ngrams = _incidence(*distinct_ngrams(tokens, range(2, 7)), len(tokens))
        matrix = hstack([ngrams, self._words], format="csr")
        weights = (np.log(len(tokens) / matrix.sum(axis=0)) + 1).astype(np.float32)
        matrix.data = weights[matrix.indices]
        matrix.data /= np.repeat(np.sqrt((matrix * matrix).sum(axis=1)), np.diff(matrix.indptr))
        library, queries = matrix[: len(self._library)], matrix[len(self._library) :]
        used = np.unique(queries.indices)
        return self._score(library[:, used], queries[:, used])

    def by_embeddings(self, embeddings: Floats) -> ParallelScores:
        units = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-9)
        return self._score(units[: len(self._library)], units[len(self._library) :])

    def _score(self, library: Any, queries: Any) -> ParallelScores:
        provinces, periods, wording = [], [], []
        for start in range(0, len(self._queries), _QUERIES_AT_ONCE):
            block = queries[start : start + _QUERIES_AT_ONCE]
            cosines = library @ (block if isinstance(block, np.ndarray) else block.toarray()).T
            nearest = np.argpartition(-cosines.T, min(NEAREST, len(cosines) - 1))[:, :NEAREST]
            for number, found in enumerate(nearest, start):
                query, parallels = self._queries[number], [self._library[i] for i in found]
                if query.province:
                    provinces.append(np.mean([p.province == query.province for p in parallels]))
                if query.years and (spans := [p.years for p in parallels if p.years]):
                    first, last = query.years
                    periods.append(np.mean([a <= last and first <= b for a, b in spans]))
                shared = self._rare[found] @ self._rare[[len(self._library) + number]].T
                wording.append(shared.sum() / len(found))
        same_province, same_period = (Figure.of(x) if x else None for x in (provinces, periods))
        return ParallelScores(same_province, same_period, Figure.of(wording))


def _phrases(texts: Sequence[str]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Numbers for each text's whole words and pairs of them, and the index of their text."""
    numbers: dict[str, int] = {}
    pairs = []
    for index, text in enumerate(texts):
        words = text.split()
        for phrase in dict.fromkeys([*words, *map(" ".join, pairwise(words))]):
            if "#" not in phrase and "-" not in phrase:
                pairs.append((numbers.setdefault(phrase, len(numbers)), index))
    return np.array(pairs)[:, 0], np.array(pairs)[:, 1]


def _incidence(features: NDArray[Any], texts: NDArray[Any], count: int) -> csr_array:
    names, columns = np.unique(features, return_inverse=True)
    return csr_array((np.ones(len(texts), np.float32), (texts, columns)), (count, len(names)))
