"""Hashed n-gram embeddings: a memory for names and formulae that costs no arithmetic."""

import jax.numpy as jnp
from flax import nnx
from jax import Array

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, PADDING
from aeneas_model.network.config import NgramConfig

_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619


class Ngrams(nnx.Module):
    def __init__(self, config: NgramConfig, *, rngs: nnx.Rngs) -> None:
        self.orders = config.orders
        self.table = nnx.Embed(
            config.buckets, config.width, embedding_init=nnx.initializers.zeros, rngs=rngs
        )

    def __call__(self, history: Array) -> Array:
        """[..., N] tokens to the joined embeddings of the n-grams that end with the last one."""
        digest = jnp.full(history.shape[:-1], _FNV_BASIS, jnp.uint32)
        whole = jnp.ones(history.shape[:-1], bool)
        digests, wholes = [], []
        for order in range(1, max(self.orders) + 1):
            token = history[..., -order]
            digest = (digest ^ token.astype(jnp.uint32)) * jnp.uint32(_FNV_PRIME)
            digest ^= digest >> 15
            whole &= (token != PADDING) & (token != LOST_LETTER) & (token != LOST_STRETCH)
            if order in self.orders:
                digests.append(digest)
                wholes.append(whole)
        buckets = (jnp.stack(digests, axis=-1) % self.table.num_embeddings).astype(jnp.int32)
        embedded = self.table(buckets) * jnp.stack(wholes, axis=-1)[..., None]
        return embedded.reshape(*history.shape[:-1], -1)

    def along(self, tokens: Array) -> Array:
        """The same for every position of [B, L] tokens."""
        reach, length = max(self.orders), tokens.shape[1]
        padded = jnp.pad(tokens, ((0, 0), (reach - 1, 0)), constant_values=PADDING)
        return self(jnp.stack([padded[:, i : i + length] for i in range(reach)], axis=-1))
