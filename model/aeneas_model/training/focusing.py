"""Fits the narrowing of dates, so that an 80% interval holds 80% of the years."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from aeneas_model import decades
from aeneas_model.decades import Floats
from aeneas_model.evaluation.attributions import CLOSELY_DATED
from aeneas_model.evidence.calibration import Focus

_FEWEST_CLOSELY_DATED = 200
# More would erase the second of two peaks.
_GAINS, _SLOPES = np.arange(0, 0.41, 0.05).round(2), np.arange(0, 0.51, 0.1).round(2)


def fit_focus(shares: Floats, ranges: Sequence[tuple[int, int]]) -> Focus | None:
    """For closely dated texts, and for all, whose years are drawn from their ranges."""
    first, last = np.transpose(ranges)
    close = last - first <= CLOSELY_DATED
    if close.sum() < _FEWEST_CLOSELY_DATED:
        return None
    years = np.random.default_rng(0).integers(first, last + 1)
    elapsed = ((years[:, None] - decades.EDGES[:-1]) / 10).clip(0, 1)  # of each decade

    def miss(focus: Focus) -> float:
        inside = np.abs((focus(shares) * elapsed).sum(axis=1) - 0.5) <= 0.4
        return float((inside[close].mean() - 0.8) ** 2 + (inside.mean() - 0.8) ** 2)

    grid = product(_GAINS.tolist(), _SLOPES.tolist())
    return min((Focus(gain=gain, slope=slope) for gain, slope in grid), key=miss)
