"""The paper's four losses, and the decoder's."""

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jax import Array

from aeneas_model.alphabet import PADDING
from aeneas_model.network.decoder import Cursor
from aeneas_model.network.network import Network
from aeneas_model.network.resnet import to_pixels
from aeneas_model.training.batches import NO_ANSWER, Batch, Letters

WEIGHTS = {"letters": 3.0, "length": 1.0, "province": 2.0, "date": 1.25, "decoder": 6.0}
_LETTER_SMOOTHING, _PROVINCE_SMOOTHING = 0.05, 0.1


def losses(
    network: Network, batch: Batch, texts_per_batch: float, *, rngs: nnx.Rngs | None
) -> dict[str, Array]:
    states = network(batch.tokens, rngs=rngs)
    summary = network.summarise(states, batch.tokens != PADDING)
    sight = jnp.zeros_like(states[:, 0])
    if network.eye and len(batch.photographs):
        seen = network.eye(to_pixels(batch.photographs))
        sight = sight.at[batch.photographed].set(seen, mode="drop")
    province = _cross_entropy(
        network.province_logits(summary, sight), batch.province, _PROVINCE_SMOOTHING
    )
    date = optax.kl_divergence(jax.nn.log_softmax(network.date_head(summary)), batch.decades)
    # A fixed divisor makes every text count alike, in a batch of long ones or of short.
    flat = states.reshape(-1, states.shape[-1])
    return _restoration_losses(network, flat, batch.letters, rngs) | {
        "province": province.sum() / texts_per_batch,
        "date": date.sum() / texts_per_batch,
    }


def total(parts: dict[str, Array]) -> Array:
    return jnp.stack([WEIGHTS[name] * loss for name, loss in parts.items()]).sum()


def _restoration_losses(
    network: Network, states: Array, letters: Letters, rngs: nnx.Rngs | None
) -> dict[str, Array]:
    here = states[letters.here]
    counted = jnp.where(letters.remaining > 0, letters.answer, NO_ANSWER)
    parts = {
        "letters": _mean_cross_entropy(network.letter_head(here), counted, _LETTER_SMOOTHING),
        "length": _mean_cross_entropy(network.length_head(here), letters.longer),
    }
    if network.decoder:
        cursor = Cursor(letters.history, letters.written, letters.remaining)
        logits = network.decoder(cursor, here, states[letters.after], network.ngrams, rngs=rngs)
        parts["decoder"] = _mean_cross_entropy(logits, letters.answer)
    return parts


def _cross_entropy(logits: Array, answers: Array, smoothing: float) -> Array:
    targets = optax.smooth_labels(jax.nn.one_hot(answers, logits.shape[-1]), smoothing)
    return jnp.where(answers == NO_ANSWER, 0.0, optax.softmax_cross_entropy(logits, targets))


def _mean_cross_entropy(logits: Array, answers: Array, smoothing: float = 0.0) -> Array:
    asked = jnp.maximum((answers != NO_ANSWER).sum(), 1)
    return _cross_entropy(logits, answers, smoothing).sum() / asked
