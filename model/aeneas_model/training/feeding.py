"""The stream of batches. An accelerator eats them faster than one core can make them."""

import multiprocessing
import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import count, islice

import jax
import numpy as np

from aeneas_model.training.batches import Batch, Batcher

_MOST_PROCESSES = 8  # each holds an epoch in memory

_inherited: list[Batcher] = []  # in a child process, its one batcher


def spare_processes() -> int:
    if jax.default_backend() == "cpu":
        return 0
    return min((os.cpu_count() or 1) // 2, _MOST_PROCESSES)


def feed(
    batcher: Batcher, seed: int, first_epoch: int, skipped: int, processes: int
) -> Generator[tuple[int, int, Batch]]:
    """Each batch after its epoch and its place in that. They are the same for any `processes`."""
    seeds = ((seed, epoch) for epoch in count(first_epoch))
    with closing(_epochs(batcher, seeds, processes)) as epochs:
        for epoch, batches in enumerate(epochs, first_epoch):
            for taken, batch in enumerate(batches, 1):
                if epoch > first_epoch or taken > skipped:
                    yield epoch, taken, batch


def _epochs(
    batcher: Batcher, seeds: Iterator[tuple[int, int]], processes: int
) -> Generator[Iterable[Batch]]:
    if not processes:
        yield from (batcher.epoch(np.random.default_rng(seed)) for seed in seeds)
        return
    with multiprocessing.get_context("spawn").Pool(processes, _inherit, [batcher]) as pool:
        ordered = deque(pool.apply_async(_epoch, [seed]) for seed in islice(seeds, processes))
        for seed in seeds:
            batches = ordered.popleft().get()
            ordered.append(pool.apply_async(_epoch, [seed]))
            yield batches


def _inherit(batcher: Batcher) -> None:
    _inherited.append(batcher)


def _epoch(seed: tuple[int, int]) -> list[Batch]:
    return list(_inherited[0].epoch(np.random.default_rng(seed)))
