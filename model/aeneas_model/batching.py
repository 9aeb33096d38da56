"""Running a compiled function over texts of any length, in a small fixed set of shapes.

A text's padding depends on its own length alone, so its results do not depend on its company.
"""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import PADDING, Tokens

# Each length is compiled once. More of them waste less on padding, which pays in long work.
FEW_LENGTHS = (40, 64, 88, 128, 176, 256, 384, 544, 768)
MANY_LENGTHS = (32, 48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768)

_HAS_SEVERAL_CORES = os.environ.get("PJRT_NPROC") != "1"  # as a worker's pool allots them


def padded_length(length: int, lengths: Sequence[int]) -> int:
    return lengths[bisect_left(lengths, length)]


def tokens_per_batch() -> int:
    # A CPU is at its best while activations fit its cache; an accelerator wants far more.
    return 528 if jax.default_backend() == "cpu" else 16_384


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
    lengths: Sequence[int] = FEW_LENGTHS,
    sizes: Sequence[float] = (1,),
    overlapping: bool = False,
) -> list[tuple[NDArray[Any], ...]]:
    """Each text's row of each output of `function(tokens, *extras)`, in the texts' order.

    An extra holds one array for each text, all of one shape. Rows keep their padding.
    `sizes` are those that a batch may have, as falling multiples of the usual one.
    `overlapping` batches are up to a tenth faster, and take twice the memory.
    """
    buckets = defaultdict(list)
    for index, text in enumerate(texts):
        buckets[padded_length(len(text), lengths)].append(index)
    outputs: list[tuple[NDArray[Any], ...]] = [()] * len(texts)

    def run(members: list[int], rows: int, length: int) -> None:
        tokens = stack([texts[i] for i in members], (rows, length))
        others = [stack([e[i] for i in members], (rows, *e[0].shape)) for e in extras]
        arrays = [np.asarray(array) for array in function(tokens, *others)]
        for row, member in enumerate(members):
            outputs[member] = tuple(array[row] for array in arrays)

    batches = [batch for length, own in buckets.items() for batch in _dealt(own, length, sizes)]
    with ThreadPoolExecutor(2 if overlapping and _HAS_SEVERAL_CORES else 1) as threads:
        list(threads.map(lambda batch: run(*batch), batches))
    return outputs


def _dealt(
    members: list[int], length: int, sizes: Sequence[float]
) -> Iterator[tuple[list[int], int, int]]:
    """Batches with their shapes: each the largest that would be nearly full."""
    capacities = [max(int(size * tokens_per_batch()) // length, 1) for size in sizes]
    start = 0
    while (left := len(members) - start) > 0:
        rows = next((rows for rows in capacities if left >= 0.75 * rows), capacities[-1])
        yield members[start : start + rows], rows, length
        start += rows
