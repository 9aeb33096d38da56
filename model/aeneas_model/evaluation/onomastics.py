"""The paper's baseline: a text is dated and placed by the personal names in it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from aeneas_model import decades
from aeneas_model.decades import Floats
from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.training.corpus import Entry

_FEWEST_TEXTS = 6


class Onomastics:
    def __init__(
        self, training: Sequence[Entry], names: Collection[str], provinces: Sequence[str]
    ) -> None:
        self._names, self._provinces = {ALPHABET.as_cut(name.lower()) for name in names}, provinces
        bearers = defaultdict(list)
        for entry in training:
            for phrase in set(self._phrases(entry.characters)):
                bearers[phrase].append(entry)
        self._profiles = {
            phrase: self._profile(entries)
            for phrase, entries in bearers.items()
            if len(entries) >= _FEWEST_TEXTS
        }
        self._overall = self._profile(training)

    def attribute(self, text: str) -> tuple[Floats, Floats]:
        """The average decades and provinces of its names; of all texts, if it has none."""
        known = [self._profiles[p] for p in self._phrases(text) if p in self._profiles]
        dates, provinces = (
            _shares(np.sum([profile[task] for profile in known], axis=0) + 1e-6 * overall)
            for task, overall in enumerate(self._overall)
        )
        return dates, provinces

    def _phrases(self, text: str) -> Iterator[tuple[str, ...]]:
        words = ALPHABET.as_cut(text).split()
        for size in (1, 2, 3):
            for start in range(len(words) - size + 1):
                if self._names.issuperset(phrase := words[start : start + size]):
                    yield tuple(phrase)

    def _profile(self, entries: Sequence[Entry]) -> tuple[Floats, Floats]:
        dates = np.zeros(decades.COUNT, np.float32)
        provinces = dict.fromkeys(self._provinces, 0)
        for entry in entries:
            if entry.years:
                dates += decades.spread_over(*entry.years)
            if entry.province in provinces:
                provinces[entry.province] += 1
        return _shares(dates), _shares(np.array(list(provinces.values()), np.float32))


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / max(counts.sum(), 1e-30), np.float32)
