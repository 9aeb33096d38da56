"""A text longer than the network's window, as overlapping stretches that fit."""

from math import ceil

import numpy as np


def windows(length: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `length`, evenly spread, sharing a third or more."""
    if length <= size:
        return [slice(0, length)]
    count = ceil((length - size) / (size * 2 // 3)) + 1
    starts = np.linspace(0, length - size, count).round().astype(int).tolist()
    return [slice(start, start + size) for start in starts]


def window_around(start: int, end: int, length: int, size: int) -> slice:
    """A slice of at most `size` with start:end near its middle.

    It begins on a coarse grid, so that neighbouring gaps share a window and a pass of the torso.
    """
    grid = max((size - (end - start)) // 2, 1)
    first = round((start + end - size) / 2 / grid) * grid
    first = max(min(first, length - size), 0)
    return slice(first, min(first + size, length))
