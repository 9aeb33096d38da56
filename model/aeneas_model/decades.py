"""Dates as distributions over the 160 decades from 800 BCE to 800 CE."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FIRST_YEAR, LAST_YEAR = -800, 800
EDGES = np.arange(FIRST_YEAR, LAST_YEAR + 1, 10)
COUNT = len(EDGES) - 1


def touched(not_before: int, not_after: int) -> tuple[int, int]:
    """The decades that a range of years touches, as the bounds of a slice."""
    first = min(max((not_before - FIRST_YEAR) // 10, 0), COUNT)
    return first, min(max((not_after - FIRST_YEAR) // 10 + 1, first), COUNT)


def spread_over(not_before: int, not_after: int) -> Floats:
    """Equal shares for the decades that a range touches; all zero if it touches none."""
    first, end = touched(not_before, not_after)
    shares = np.zeros(COUNT, np.float32)
    shares[first:end] = 1 / max(end - first, 1)
    return shares


def mean_year(decades: Floats) -> float:
    return float(decades @ (EDGES[:-1] + 5))


def quantile_year(decades: Floats, share: float) -> float:
    """The year before which `share` of the probability lies."""
    return float(np.interp(share, np.concatenate([[0], np.cumsum(decades)]), EDGES))


def interval(decades: Floats) -> tuple[int, int]:
    """The middle years that hold 80% of the probability."""
    return as_year(quantile_year(decades, 0.1)), as_year(quantile_year(decades, 0.9))


def as_year(moment: float) -> int:
    """There is no year 0."""
    return round(moment) or (1 if moment >= 0 else -1)
