"""Hashed n-gram embeddings: a memory for names and formulae that costs no arithmetic."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array
from numpy.typing import NDArray

from aeneas_model.alphabet import PADDING, Tokens
from aeneas_model.hashing import distinct_ngrams, ending_ngrams
from aeneas_model.network.config import NgramConfig

_TEXTS_AT_ONCE = 5000


class Ngrams(nnx.Module):
    def __init__(self, config: NgramConfig, *, rngs: nnx.Rngs) -> None:
        self.config = config
        self.table = nnx.Embed(
            config.buckets, config.width, embedding_init=nnx.initializers.zeros, rngs=rngs
        )
        # In how many training texts an n-gram stands, up to 255. Rare ones have no embedding:
        # it would learn its one text by heart, and crowd the others' buckets.
        self.spread = nnx.Variable(jnp.zeros(config.counters, jnp.uint8))

    def count(self, texts: Sequence[Tokens]) -> None:
        counts = np.zeros(self.config.counters, np.int64)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            digests, _ = distinct_ngrams(texts[start : start + _TEXTS_AT_ONCE], self.config.orders)
            counts += np.bincount(self._counter(digests), minlength=len(counts))
        self.spread[...] = jnp.maximum(self.spread[...], counts.clip(max=255).astype(np.uint8))

    def spread_of(self, digests: NDArray[np.uint32]) -> NDArray[np.uint8]:
        return np.asarray(np.asarray(self.spread.get_value())[self._counter(digests)])

    def __call__(self, history: Array, *, rngs: nnx.Rngs | None = None) -> Array:
        """[..., N] tokens to the [..., orders, width] embeddings of the n-grams that end them."""
        ngrams = zip(*ending_ngrams(history, self.config.orders), strict=True)
        digests, known = (jnp.stack(parts, axis=-1) for parts in ngrams)
        known &= self.spread[...][self._counter(digests)] >= self.config.fewest_texts
        if rngs:
            known &= rngs.bernoulli(1 - self.config.dropout, known.shape)
        return self.table((digests % self.config.buckets).astype(jnp.int32)) * known[..., None]

    def along(self, tokens: Array, *, rngs: nnx.Rngs | None = None) -> Array:
        """For each of [B, L] tokens, the n-grams that end with it and those that start with it."""
        orders, length = self.config.orders, tokens.shape[1]
        reach = max(orders)
        padded = jnp.pad(tokens, ((0, 0), (reach - 1, reach - 1)), constant_values=PADDING)
        history = jnp.stack([padded[:, i : i + length + reach - 1] for i in range(reach)], axis=-1)
        ending = self(history, rngs=rngs)
        starting = [ending[:, n - 1 : n - 1 + length, i] for i, n in enumerate(orders)]
        return jnp.concatenate([ending[:, :length].reshape(*tokens.shape, -1), *starting], axis=-1)

    def _counter(self, digests: Any) -> Any:
        return (digests >> 8) % self.config.counters
