"""Running a compiled function over texts of any length, in a small fixed set of shapes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import PADDING, Tokens

LENGTHS = (32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768)


def padded_length(length: int) -> int:
    return LENGTHS[bisect_left(LENGTHS, length)]


def tokens_per_batch() -> int:
    # A CPU is at its best while activations fit its cache; an accelerator wants far more.
    return 512 if jax.default_backend() == "cpu" else 16_384


def stack(arrays: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> NDArray[Any]:
    """The arrays as the first rows of one of `shape`, each padded along its first axis."""
    stacked = np.full(shape, PADDING, arrays[0].dtype)
    for row, array in enumerate(arrays):
        stacked[row, : len(array)] = array
    return stacked


def map_batched(
    function: Callable[..., Sequence[jax.Array]],
    texts: Sequence[Tokens],
    *extras: Sequence[NDArray[Any]],
) -> list[tuple[NDArray[Any], ...]]:
    """Each text's row of each output of `function(tokens, *extras)`, in the texts' order.

    An extra holds one array for each text, all of one shape. Rows keep their padding.
    """
    outputs: list[tuple[NDArray[Any], ...]] = [()] * len(texts)
    for members, rows, length in _plan([len(text) for text in texts]):
        tokens = stack([texts[i] for i in members], (rows, length))
        others = [stack([extra[i] for i in members], (rows, *extra[0].shape)) for extra in extras]
        arrays = [np.asarray(array) for array in function(tokens, *others)]
        for row, member in enumerate(members):
            outputs[member] = tuple(array[row] for array in arrays)
    return outputs


def _plan(lengths: Sequence[int]) -> Iterator[tuple[list[int], int, int]]:
    """Batches as (members, rows, length), longest first, so that only the last is part empty."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    done = 0
    while done < len(order):
        length = padded_length(lengths[order[done]])
        rows = max(tokens_per_batch() // length, 1) if len(order) > 1 else 1
        yield order[done : done + rows], rows, length
        done += rows
