"""A training run's whole state in one file, from which it resumes exactly."""

from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import safetensors
import safetensors.numpy

from aeneas_model.errors import ModelError


class Checkpoint(NamedTuple):
    weights: Any
    optimiser: Any
    step: int = 0
    epoch: int = 0
    batches_into_epoch: int = 0


def save(checkpoint: Checkpoint, path: Path, run: str) -> None:
    leaves = jax.tree.leaves(checkpoint)
    tensors = {str(index): np.asarray(leaf, order="C") for index, leaf in enumerate(leaves)}
    write_whole(path, safetensors.numpy.save(tensors, {"run": run}))


def load(path: Path, like: Checkpoint, run: str) -> Checkpoint:
    with safetensors.safe_open(path, "np") as file:
        if file.metadata().get("run") != run:
            raise ModelError(
                f"{path} is from a run with another corpus or other settings; "
                "repeat those to resume it, or delete it to start afresh"
            )
        leaves = [file.get_tensor(str(index)) for index in range(len(file.keys()))]
    weights, optimiser, *counters = jax.tree.unflatten(jax.tree.structure(like), leaves)
    return Checkpoint(weights, optimiser, *map(int, counters))


def write_whole(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, whenever the process is killed."""
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)
