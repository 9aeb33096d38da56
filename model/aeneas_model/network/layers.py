"""The torso's layers and the heads. Axes: B batch, L length, H heads, D width."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from aeneas_model.network.config import Activation, NetworkConfig
from aeneas_model.network.products import Projection

_LONGEST_WAVELENGTH = 10_000.0


def layer_norm(width: int, *, rngs: nnx.Rngs) -> nnx.LayerNorm:
    return nnx.LayerNorm(width, epsilon=1e-12, rngs=rngs)  # the epsilon of DeepMind's checkpoint


def dropout(x: Array, rate: float, rngs: nnx.Rngs | None) -> Array:
    """Drops features, the same at every position. Only training passes `rngs`."""
    if rngs is None or rate == 0:
        return x
    shared_along_text = (1,) if x.ndim == 3 else ()
    return nnx.Dropout(rate, broadcast_dims=shared_along_text)(x, deterministic=False, rngs=rngs)


def select(x: Array, at: Array | None) -> Array:
    """[B, L, D] at [B, P] positions, or at all of them."""
    return x if at is None else jnp.take_along_axis(x, at[..., None], axis=1, mode="clip")


def rotate(x: Array, length: int, at: Array | None = None) -> Array:
    """Rotary positions, for [B, H, L, D], or for what `select` took from texts of that length."""
    width = x.shape[-1]
    frequencies = _LONGEST_WAVELENGTH ** -(np.arange(0, width, 2) / width)
    angles = np.outer(np.arange(length), frequencies)[None]
    sin, cos = (
        select(jnp.asarray(wave(angles), x.dtype), at)[:, None] for wave in (np.sin, np.cos)
    )
    first, second = jnp.split(x, 2, axis=-1)
    return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


class Attention(nnx.Module):
    def __init__(self, config: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.heads = config.heads
        inner = config.heads * config.head_width
        self.norm = nnx.RMSNorm(config.width, rngs=rngs)
        self.query, self.key, self.value = (
            Projection(config.width, inner, rngs=rngs) for _ in range(3)
        )
        self.out = Projection(inner, config.width, rngs=rngs)

    def __call__(self, x: Array, present: Array, at: Array | None) -> Array:
        batch, length, _ = x.shape
        x = self.norm(x)
        query, key, value = (
            part.reshape(*part.shape[:2], self.heads, -1).swapaxes(1, 2)
            for part in (self.query(select(x, at)), self.key(x), self.value(x))
        )
        query = rotate(query, length, at) / query.shape[-1] ** 0.5
        scores = jnp.einsum("bhqd,bhkd->bhqk", query, rotate(key, length))
        weights = jax.nn.softmax(scores + jnp.where(present, 0.0, -1e10)[:, None, None, :])
        mixed = jnp.einsum("bhqk,bhkd->bhqd", weights, value)
        return self.out(mixed.swapaxes(1, 2).reshape(batch, query.shape[2], -1))


class GatedMlp(nnx.Module):
    def __init__(self, width: int, hidden: int, *, rngs: nnx.Rngs) -> None:
        self.norm = nnx.RMSNorm(width, rngs=rngs)
        self.gate = Projection(width, hidden, rngs=rngs)
        self.up = Projection(width, hidden, rngs=rngs)
        self.down = Projection(hidden, width, rngs=rngs)

    def __call__(self, x: Array) -> Array:
        x = self.norm(x)
        return self.down(jax.nn.gelu(self.gate(x)) * self.up(x))


class Convolution(nnx.Module):
    """Depthwise, written as shifted sums: XLA's grouped convolution is slow on a CPU."""

    def __init__(self, config: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.norm = nnx.RMSNorm(config.width, rngs=rngs)
        self.taps = nnx.Param(0.2 * rngs.normal((config.convolution, config.width)))

    def __call__(self, x: Array, present: Array) -> Array:
        taps, length = self.taps[...], x.shape[1]
        reach = len(taps) // 2
        x = jnp.pad(self.norm(x) * present[..., None], ((0, 0), (reach, reach), (0, 0)))
        return sum((x[:, i : i + length] * tap for i, tap in enumerate(taps)), jnp.zeros(()))


class Block(nnx.Module):
    """One layer of the bidirectional T5 torso."""

    def __init__(self, config: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.dropout = config.dropout
        self.convolution = Convolution(config, rngs=rngs) if config.convolution else None
        self.attention = Attention(config, rngs=rngs)
        self.mlp = GatedMlp(config.width, config.mlp_width, rngs=rngs)

    def __call__(
        self, x: Array, present: Array, at: Array | None = None, *, rngs: nnx.Rngs | None = None
    ) -> Array:
        """Given [B, P] positions, it computes only the states `at` them."""
        if self.convolution:
            x += self.convolution(x, present)
        x = select(x, at) + dropout(self.attention(x, present, at), self.dropout, rngs)
        return x + dropout(self.mlp(x), self.dropout, rngs)


# Blocks differ only in their weights, so this traces one for all.
through = jax.jit(Block.__call__)


class Head(nnx.Module):
    """Two layers from a state to logits."""

    def __init__(self, inputs: int, outputs: int, config: NetworkConfig, *, rngs: nnx.Rngs) -> None:
        self.activation: Activation = config.head_activation
        hidden = 2 * config.width if self.activation == "geglu" else config.width
        self.hidden = nnx.Linear(inputs, hidden, rngs=rngs)
        self.norm = layer_norm(config.width, rngs=rngs)
        self.logits = nnx.Linear(
            config.width, outputs, kernel_init=nnx.initializers.zeros, rngs=rngs
        )

    def __call__(self, x: Array) -> Array:
        x = self.hidden(x)
        match self.activation:
            case "gelu":
                x = jax.nn.gelu(x)
            case "relu":
                x = jax.nn.relu(x)
            case "geglu":
                gate, x = jnp.split(x, 2, axis=-1)
                x *= jax.nn.gelu(gate)
        return self.logits(self.norm(x))
