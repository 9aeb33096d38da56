"""The training loop."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax import Array
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from aeneas_model.attribution import embedding_statistics
from aeneas_model.errors import ModelError
from aeneas_model.model import Model
from aeneas_model.network.products import has_bfloat16, in_bfloat16
from aeneas_model.runtime import for_inference, keep_freed_memory
from aeneas_model.training import checkpoints
from aeneas_model.training.batches import Batch, Batcher
from aeneas_model.training.calibrating import calibrated
from aeneas_model.training.checkpoints import Checkpoint
from aeneas_model.training.corpus import Corpus
from aeneas_model.training.feeding import feed, spare_processes
from aeneas_model.training.lexicography import fit_lexicon
from aeneas_model.training.losses import losses, total
from aeneas_model.training.optimisers import optimiser
from aeneas_model.training.recipes import Recipe
from aeneas_model.training.starting import starting_model

_CHECKPOINT_SECONDS = 120
_VALIDATIONS = 8  # in a run
_VALIDATION_BATCHES = 40
_SAMPLED_TEXTS = 4000  # for the statistics of the embeddings


@dataclass(frozen=True)
class Report:
    step: int
    losses: dict[str, float]
    validation: dict[str, float] | None = None


class Trainer:
    def __init__(
        self, corpus: Corpus, recipe: Recipe, *, seed: int, base: Model | None = None
    ) -> None:
        """A `base` is tuned further: it keeps its network, and the recipe gives the rest."""
        training = corpus.split("train")
        if not training:
            raise ModelError("the corpus has no texts in its training split")
        self._model = starting_model(corpus, recipe, seed, base)
        about = self._model.description
        self._recipe = recipe = replace(recipe, network=about.network, alphabet=about.alphabet)
        self._corpus, self._seed = corpus, seed
        self._run = hashlib.sha256(f"{about.provenance} {recipe}".encode()).hexdigest()

        self._mesh = Mesh(np.array(jax.devices()), "texts")
        self._batcher = Batcher(training, about.provinces, recipe, shards=self._mesh.size)
        self._validation: list[Batch] = []
        if held_out := corpus.split("validation"):
            batcher = Batcher(held_out, about.provinces, recipe, shards=self._mesh.size)
            batches = batcher.epoch(np.random.default_rng(0))
            self._validation = list(islice(batches, _VALIDATION_BATCHES))
        self._optimiser = optimiser(recipe)
        self._graph, state = nnx.split(self._model.network)
        state, fixed = nnx.split_state(state, nnx.Param, ...)
        self._initial_weights, self._fixed = nnx.to_pure_dict(state), self._on_every_device(fixed)
        # The update is compiled apart, once, since the gradient is compiled for each length.
        self._gradient = jax.jit(_roughly(jax.grad(self._loss, has_aux=True)))
        self._update = jax.jit(_roughly(self._apply), donate_argnums=(0, 1))
        self._measure = jax.jit(self._loss)

    def train(self, checkpoint_path: Path, report: Callable[[Report], None]) -> Model:
        """Trains to the recipe's last step, from the checkpoint if there is one."""
        keep_freed_memory()
        state = Checkpoint(self._initial_weights, self._optimiser.init(self._initial_weights))
        if checkpoint_path.exists():
            state = checkpoints.load(checkpoint_path, state, self._run)
        batches = feed(
            self._batcher, self._seed, state.epoch, state.batches_into_epoch, spare_processes()
        )
        with closing(batches):
            weights = self._descend(state, batches, checkpoint_path, report)
        weights, fixed = jax.tree.map(jnp.asarray, jax.device_get((weights, self._fixed)))
        return self._finish(replace(self._model, network=nnx.merge(self._graph, weights, fixed)))

    def _descend(
        self,
        state: Checkpoint,
        batches: Iterator[tuple[int, int, Batch]],
        checkpoint_path: Path,
        report: Callable[[Report], None],
    ) -> Any:
        weights, moments = self._on_every_device(jax.device_get(state[:2]))
        self._compile(weights, moments)
        steps, saved_at = self._recipe.steps, time.monotonic()
        earlier: Any = {}
        for step, (epoch, taken, batch) in enumerate(
            islice(batches, steps - state.step), state.step + 1
        ):
            key = jax.random.fold_in(jax.random.key(self._seed), step)
            gradients, parts = self._gradient(weights, self._fixed, self._shared_out(batch), key)
            weights, moments = self._update(weights, moments, gradients)
            state = Checkpoint(weights, moments, step, epoch, taken)
            # The losses lag a step, so that the next batch is made while this one computes.
            figures, earlier = _finite(earlier, step), parts
            due = step % max(steps // _VALIDATIONS, 1) == 0
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS or due:
                checkpoints.save(state, checkpoint_path, self._run)
                saved_at = time.monotonic()
            report(Report(step, figures, self._validate(weights) if due else None))
        return weights

    def _compile(self, weights: Any, moments: Any) -> None:
        """All shapes at once: one after another, they keep an accelerator idle for minutes."""
        key = jax.random.key(0)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            compiling = [threads.submit(self._update.lower(weights, moments, weights).compile)]
            for batch in map(self._shared_out, self._batcher.blanks()):
                lowered = self._gradient.lower(weights, self._fixed, batch, key)
                compiling.append(threads.submit(lowered.compile))
        for compiled in compiling:
            compiled.result()

    def _finish(self, model: Model) -> Model:
        """Adds all that is fitted once the network stands."""
        training = self._corpus.split("train")
        sample = [entry.characters for entry in training[:: len(training) // _SAMPLED_TEXTS + 1]]
        model = replace(model, statistics=embedding_statistics(for_inference(model), sample))
        if model.network.ngrams and self._recipe.lexicon_rows:
            model = replace(model, lexicon=fit_lexicon(model, training, self._recipe.lexicon_rows))
        return calibrated(model, self._corpus)

    def _on_every_device(self, tree: Any) -> Any:
        return jax.device_put(tree, NamedSharding(self._mesh, PartitionSpec()))

    def _shared_out(self, batch: Batch) -> Any:
        return jax.device_put(batch, NamedSharding(self._mesh, PartitionSpec("texts")))

    def _loss(
        self, weights: Any, fixed: Any, batch: Batch, key: Array | None = None
    ) -> tuple[Array, dict[str, Array]]:
        rngs = None if key is None else nnx.Rngs(key)
        network = nnx.merge(self._graph, weights, fixed)
        if self._model.description.tolerates_bfloat16 and has_bfloat16():
            network = in_bfloat16(network)
        parts = losses(network, batch, self._batcher.texts_per_batch, rngs=rngs)
        return total(parts), parts

    def _apply(self, weights: Any, moments: Any, gradients: Any) -> tuple[Any, Any]:
        updates, moments = self._optimiser.update(gradients, moments, weights)
        return optax.apply_updates(weights, updates), moments

    def _validate(self, weights: Any) -> dict[str, float] | None:
        if not self._validation:
            return None
        batches = map(self._shared_out, self._validation)
        parts = [self._measure(weights, self._fixed, batch)[1] for batch in batches]
        return {name: float(np.mean([part[name] for part in parts])) for name in parts[0]}


def _roughly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets an accelerator use its matrix units for float32 products too. A CPU is unaffected."""

    def rough(*arguments: Any) -> Any:
        with jax.default_matmul_precision("tensorfloat32"):
            return function(*arguments)

    return rough


def _finite(parts: dict[str, Array], step: int) -> dict[str, float]:
    figures = {name: float(loss) for name, loss in parts.items()}
    if not np.isfinite(list(figures.values())).all():
        raise ModelError(f"training diverged at step {step}; try a lower learning rate")
    return figures
