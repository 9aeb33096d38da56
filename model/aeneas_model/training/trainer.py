"""The training loop."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax
from flax import nnx
from jax import Array

from aeneas_model import runtime
from aeneas_model.attribution import embedding_statistics
from aeneas_model.description import Description
from aeneas_model.errors import ModelError
from aeneas_model.model import Model
from aeneas_model.network.network import Network
from aeneas_model.network.products import in_bfloat16
from aeneas_model.training import checkpoints
from aeneas_model.training.batches import Batch, Batcher
from aeneas_model.training.checkpoints import Checkpoint
from aeneas_model.training.corpus import Corpus
from aeneas_model.training.losses import losses, total
from aeneas_model.training.optimisers import optimiser
from aeneas_model.training.recipes import Recipe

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
        training, provinces = corpus.split("train"), corpus.header.provinces
        if not training:
            raise ModelError("the corpus has no texts in its training split")
        config = replace(
            recipe.network,
            vocabulary=len(recipe.alphabet.symbols),
            provinces=len(provinces),
            vision=recipe.network.vision and any(entry.image for entry in training),
        )
        self._recipe = recipe = replace(recipe, network=config)
        self._seed = seed
        self._run = hashlib.sha256(f"{corpus.digest} {recipe} {seed}".encode()).hexdigest()
        self._description = Description(
            network=config,
            alphabet=recipe.alphabet,
            provinces=provinces,
            provenance={
                "corpus_sha256": corpus.digest,
                "training_texts": str(len(training)),
                "conjectures": "kept" if corpus.header.conjectures else "dropped",
                "steps": str(recipe.steps),
                "seed": str(seed),
            },
        )
        self._batcher = Batcher(training, provinces, recipe)
        self._sample = [e.characters for e in training[:: len(training) // _SAMPLED_TEXTS + 1]]
        self._validation: list[Batch] = []
        if held_out := corpus.split("validation"):
            batches = Batcher(held_out, provinces, recipe).epoch(np.random.default_rng(0))
            self._validation = list(islice(batches, _VALIDATION_BATCHES))
        self._optimiser = optimiser(recipe)
        network = base.network if base else Network(config, rngs=nnx.Rngs(seed))
        if network.ngrams:
            read = (recipe.alphabet.as_read(recipe.alphabet.encode(e.characters)) for e in training)
            network.ngrams.count(list(read))
        self._graph, state, self._fixed = nnx.split(network, nnx.Param, ...)
        self._initial_weights = nnx.to_pure_dict(state)
        # The update is compiled apart, once, since the gradient is compiled for each length.
        self._gradient = jax.jit(jax.grad(self._loss, has_aux=True))
        self._update = jax.jit(self._apply, donate_argnums=(0, 1))
        self._measure = jax.jit(self._loss)

    def train(self, checkpoint_path: Path, report: Callable[[Report], None]) -> Model:
        """Trains to the recipe's last step, from the checkpoint if there is one."""
        state = Checkpoint(self._initial_weights, self._optimiser.init(self._initial_weights))
        if checkpoint_path.exists():
            state = checkpoints.load(checkpoint_path, state, self._run)
        steps, saved_at = self._recipe.steps, time.monotonic()
        batches = islice(self._batches(state.epoch, state.batches_into_epoch), steps - state.step)
        earlier: Any = {}
        for step, (epoch, taken, batch) in enumerate(batches, state.step + 1):
            key = jax.random.fold_in(jax.random.key(self._seed), step)
            gradients, parts = self._gradient(state.weights, self._fixed, batch, key)
            weights, moments = self._update(state.weights, state.optimiser, gradients)
            state = Checkpoint(weights, moments, step, epoch, taken)
            # The losses lag a step, so that the next batch is made while this one computes.
            figures, earlier = _finite(earlier, step), parts
            due = step % max(steps // _VALIDATIONS, 1) == 0
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS or due:
                checkpoints.save(state, checkpoint_path, self._run)
                saved_at = time.monotonic()
            report(Report(step, figures, self._validate(weights) if due else None))
        model = Model(
            self._description, nnx.merge(self._graph, jax.device_put(state.weights), self._fixed)
        )
        return replace(model, statistics=embedding_statistics(model, self._sample))

    def _batches(self, first_epoch: int, skipped: int) -> Iterator[tuple[int, int, Batch]]:
        for epoch in count(first_epoch):
            batches = self._batcher.epoch(np.random.default_rng([self._seed, epoch]))
            for taken, batch in enumerate(batches, 1):
                if epoch > first_epoch or taken > skipped:
                    yield epoch, taken, batch

    def _loss(
        self, weights: Any, fixed: Any, batch: Batch, key: Array | None = None
    ) -> tuple[Array, dict[str, Array]]:
        rngs = None if key is None else nnx.Rngs(key)
        network = nnx.merge(self._graph, weights, fixed)
        if runtime.has_bfloat16():
            network = in_bfloat16(network)
        parts = losses(network, batch, self._batcher.texts_per_batch, rngs=rngs)
        return total(parts), parts

    def _apply(self, weights: Any, moments: Any, gradients: Any) -> tuple[Any, Any]:
        updates, moments = self._optimiser.update(gradients, moments, weights)
        return optax.apply_updates(weights, updates), moments

    def _validate(self, weights: Any) -> dict[str, float] | None:
        if not self._validation:
            return None
        parts = [self._measure(weights, self._fixed, batch)[1] for batch in self._validation]
        return {name: float(np.mean([part[name] for part in parts])) for name in parts[0]}


def _finite(parts: dict[str, Array], step: int) -> dict[str, float]:
    figures = {name: float(loss) for name, loss in parts.items()}
    if not np.isfinite(list(figures.values())).all():
        raise ModelError(f"training diverged at step {step}; try a lower learning rate")
    return figures
