"""The paper's LAMB, and Muon, which gets further in a short run."""

from typing import Any

import jax
import optax

from aeneas_model.training.recipes import Recipe

# An n-gram's row is seldom touched, so it takes long steps; the decay forgets the rarest.
_NGRAM_RATE_FACTOR = 5.0


def optimiser(recipe: Recipe) -> optax.GradientTransformation:
    warmup = max(int(recipe.steps * recipe.warmup_share), 1)
    peak, decay = recipe.learning_rate, recipe.weight_decay
    if recipe.optimiser == "lamb":
        rate = optax.warmup_cosine_decay_schedule(0, peak, warmup, max(recipe.steps, warmup + 1))
        return optax.lamb(rate, weight_decay=decay)

    rate = optax.join_schedules(
        [optax.linear_schedule(0, peak, warmup), optax.linear_schedule(peak, 0, recipe.steps)],
        [warmup],
    )
    groups = {
        "matrix": optax.contrib.muon(rate, weight_decay=decay, consistent_rms=0.2),
        "ngrams": optax.adamw(
            lambda step: _NGRAM_RATE_FACTOR * rate(step), b2=0.99, weight_decay=decay
        ),
        "rest": optax.adam(rate, b2=0.99),
    }
    return optax.chain(
        optax.clip_by_global_norm(10.0),
        optax.partition(groups, lambda weights: jax.tree.map_with_path(_group, weights)),
    )


def _group(path: tuple[Any, ...], weight: Any) -> str:
    name = jax.tree_util.keystr(path, simple=True, separator=".")
    if name.startswith("ngrams."):
        return "ngrams"
    hidden = weight.ndim == 2 and name.endswith(".kernel") and not name.endswith("logits.kernel")
    return "matrix" if hidden else "rest"
