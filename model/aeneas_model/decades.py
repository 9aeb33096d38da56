"""Dates as distributions over the 160 decades from 800 BCE to 800 CE."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FIRST_YEAR, LAST_YEAR = -800, 800
EDGES = np.arange(FIRST_YEAR, LAST_YEAR + 1, 10)
COUNT = len(EDGES) - 1


def spread_over(not_before: int, not_after: int) -> Floats:
    """Equal shares for the decades that a range touches; all zero if it touches none."""
    touched = (EDGES[1:] > not_before) & (EDGES[:-1] <= not_after)
    return np.asarray(touched / max(touched.sum(), 1), np.float32)


def mean_year(decades: Floats) -> float:
    return float(decades @ (EDGES[:-1] + 5))


def quantile_year(decades: Floats, share: float) -> float:
    """The year before which `share` of the probability lies."""
    return float(np.interp(share, np.concatenate([[0], np.cumsum(decades)]), EDGES))
