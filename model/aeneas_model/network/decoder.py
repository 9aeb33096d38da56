"""A head that writes a gap from left to right, after one pass of the torso.

It keeps no state: each letter is a function of the last few characters and of the torso's
view of the gap. So all letters train in parallel, and a beam is no more than its letters.
"""

from typing import Generic, NamedTuple, TypeVar

import jax.numpy as jnp
from flax import nnx
from jax import Array

from aeneas_model.network.config import DecoderConfig, NetworkConfig
from aeneas_model.network.layers import GatedMlp, dropout
from aeneas_model.network.ngrams import Ngrams
from aeneas_model.network.products import Projection

_CHARACTER_WIDTH = 16
_LARGEST_COUNT = 23  # counts above it share its embedding

ArrayT = TypeVar("ArrayT")


class Cursor(NamedTuple, Generic[ArrayT]):
    """Where N letters stand in their gaps."""

    history: ArrayT  # [N, history] the tokens before each
    written: ArrayT  # [N] letters of the gap that precede it
    remaining: ArrayT  # [N] letters left, itself included; 0 where the length is unknown


class Decoder(nnx.Module):
    def __init__(self, config: DecoderConfig, network: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.dropout = network.dropout
        inputs = 2 * network.width + config.history * _CHARACTER_WIDTH
        if network.ngrams:
            inputs += len(network.ngrams.orders) * network.ngrams.width
        unit, small = nnx.initializers.normal(1.0), nnx.initializers.normal(0.3)
        self.characters = nnx.Embed(
            network.vocabulary, _CHARACTER_WIDTH, embedding_init=unit, rngs=rngs
        )
        self.written = nnx.Embed(_LARGEST_COUNT + 1, config.width, embedding_init=small, rngs=rngs)
        self.remaining = nnx.Embed(
            _LARGEST_COUNT + 1, config.width, embedding_init=small, rngs=rngs
        )
        self.join = Projection(inputs, config.width, rngs=rngs)
        self.blocks = nnx.List(
            [GatedMlp(config.width, config.mlp_width, rngs=rngs) for _ in range(config.layers)]
        )
        self.norm = nnx.RMSNorm(config.width, rngs=rngs)
        self.logits = nnx.Linear(
            config.width, network.vocabulary + 1, kernel_init=nnx.initializers.zeros, rngs=rngs
        )

    def __call__(
        self,
        cursor: Cursor[Array],
        here: Array,
        after: Array,
        ngrams: Ngrams | None,
        *,
        rngs: nnx.Rngs | None = None,
    ) -> Array:
        """Logits of each token and, last, of the gap's end.

        `here` is the torso's state at the lost letter or stretch, and `after` its state at the
        character that follows the gap.
        """
        inputs = [here, after, self.characters(cursor.history).reshape(len(here), -1)]
        if ngrams:
            inputs.append(ngrams(cursor.history, rngs=rngs).reshape(len(here), -1))
        x = self.join(jnp.concatenate(inputs, axis=-1))
        x += self.written(jnp.minimum(cursor.written, _LARGEST_COUNT))
        x += self.remaining(jnp.minimum(cursor.remaining, _LARGEST_COUNT))
        for block in self.blocks:
            x += dropout(block(x), self.dropout, rngs)
        return self.logits(self.norm(x))
