"""A measured figure with its uncertainty, and how well probabilities match outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_Z_95 = 1.96
_BINS = 10


@dataclass(frozen=True)
class Figure:
    """A mean, and its 95% confidence interval by the normal approximation."""

    value: float
    low: float
    high: float
    cases: int

    @classmethod
    def of(cls, values: ArrayLike) -> "Figure":
        return cls.of_strata([values])

    @classmethod
    def of_strata(cls, strata: Sequence[ArrayLike]) -> "Figure":
        """The mean of the strata's means."""
        arrays = [np.asarray(stratum, float) for stratum in strata]
        mean = float(np.mean([array.mean() for array in arrays]))
        variance = sum(array.var() / max(len(array) - 1, 1) for array in arrays)
        margin = _Z_95 * float(variance) ** 0.5 / len(arrays)
        return cls(mean, max(mean - margin, 0), mean + margin, sum(map(len, arrays)))


@dataclass(frozen=True)
class Reliability:
    """First answers in ten bins of probability. The error is the mean gap to their accuracy."""

    error: float
    probability: list[float]
    accuracy: list[float]
    cases: list[int]

    @classmethod
    def of(cls, probabilities: ArrayLike, correct: ArrayLike) -> "Reliability":
        stated, right = np.asarray(probabilities, float), np.asarray(correct, float)
        bins = np.minimum(stated * _BINS, _BINS - 1).astype(int)
        cases, expected, found = (np.bincount(bins, w, _BINS) for w in (None, stated, right))
        filled = cases > 0
        means = ((sums[filled] / cases[filled]).tolist() for sums in (expected, found))
        error = float(np.abs(expected - found).sum() / len(stated))
        return cls(error, next(means), next(means), cases[filled].tolist())
