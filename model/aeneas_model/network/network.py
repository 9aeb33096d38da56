"""The Aeneas network: a torso, four heads and an eye. Axes: B batch, L length, D width."""

import jax.numpy as jnp
from flax import nnx
from jax import Array

from aeneas_model import decades
from aeneas_model.alphabet import PADDING
from aeneas_model.network.config import NetworkConfig
from aeneas_model.network.decoder import Decoder
from aeneas_model.network.layers import Block, Head, dropout, layer_norm, through
from aeneas_model.network.ngrams import Ngrams
from aeneas_model.network.products import Projection
from aeneas_model.network.resnet import ResNet8


class Network(nnx.Module):
    def __init__(self, config: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.config = config
        width, ngrams = config.width, config.ngrams
        self.characters = nnx.Embed(
            config.vocabulary, width, embedding_init=nnx.initializers.normal(1.0), rngs=rngs
        )
        self.ngrams = Ngrams(ngrams, rngs=rngs) if ngrams else None
        self.ngram_projection = (
            Projection(2 * len(ngrams.orders) * ngrams.width, width, rngs=rngs) if ngrams else None
        )
        self.input_norm = layer_norm(width, rngs=rngs) if config.normalises_input else None
        self.blocks = nnx.List([Block(config, rngs=rngs) for _ in range(config.layers)])
        self.output_norm = layer_norm(width, rngs=rngs)
        self.eye = ResNet8(width, rngs=rngs) if config.vision else None

        summary = 2 * width if config.pools_mean else width
        self.letter_head = Head(width, config.vocabulary, config, rngs=rngs)
        self.length_head = Head(width, 2, config, rngs=rngs)  # one letter lost, or more
        self.date_head = Head(summary, decades.COUNT, config, rngs=rngs)
        self.province_head = Head(
            summary + width if config.vision else summary, config.provinces, config, rngs=rngs
        )
        self.decoder = Decoder(config.decoder, config, rngs=rngs) if config.decoder else None

    def __call__(self, tokens: Array, *, rngs: nnx.Rngs | None = None) -> Array:
        """[B, L] tokens to [B, L, D] states, which the heads read."""
        return self.torso(self.embed(tokens, rngs=rngs), tokens != PADDING, rngs=rngs)

    def embed(self, tokens: Array, *, rngs: nnx.Rngs | None = None) -> Array:
        """The input that saliency is measured against."""
        embedded = self.characters(tokens)
        if self.ngrams and self.ngram_projection:
            embedded += self.ngram_projection(self.ngrams.along(tokens, rngs=rngs))
        return embedded

    def normalised(self, embedded: Array) -> Array:
        """What the first block reads."""
        return self.input_norm(embedded) if self.input_norm else embedded

    def torso(
        self,
        embedded: Array,
        present: Array,
        at: Array | None = None,
        *,
        rngs: nnx.Rngs | None = None,
    ) -> Array:
        """The states at [B, P] positions, or at all of them."""
        x = dropout(self.normalised(embedded), self.config.dropout, rngs)
        for block in self.blocks:
            wanted = at if block is self.blocks[-1] else None
            x = through(block, x, present, wanted, rngs=rngs and nnx.Rngs(rngs()))
        return dropout(self.output_norm(x), self.config.dropout, rngs)

    def summarise(self, states: Array, present: Array) -> Array:
        """What the date and province heads read."""
        if self.config.pools_mean:
            return jnp.concatenate([states[:, 0], mean_state(states, present)], axis=-1)
        return states[:, 0]

    def province_logits(self, summary: Array, sight: Array) -> Array:
        """`sight` is the eye's [B, D] output, and zero for a text with no photograph."""
        if self.eye:
            summary = jnp.concatenate([summary, sight], axis=-1) / 2**0.5
        return self.province_head(summary)


def mean_state(states: Array, present: Array) -> Array:
    counts = jnp.maximum(present.sum(axis=1, keepdims=True), 1)
    return (states * present[..., None]).sum(axis=1) / counts
