"""A beam's hypotheses are a named tuple of arrays, with a row in each for every hypothesis."""

from typing import Any, TypeVar

import jax
import numpy as np
from numpy.typing import NDArray

Table = TypeVar("Table")


def take(table: Table, rows: NDArray[Any] | slice) -> Table:
    taken: Table = jax.tree.map(lambda column: column[rows], table)
    return taken


def joined(*tables: Table) -> Table:
    whole: Table = jax.tree.map(lambda *parts: np.concatenate(parts), *tables)
    return whole
