"""The ResNet-8 that looks at photographs: a stem, two bottleneck blocks and a projection."""

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

from aeneas_model.network.layers import layer_norm

_FILTERS = 64


class NormedConv(nnx.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int,
        *,
        stride: int = 1,
        padding: str | int = "SAME",
        rngs: nnx.Rngs,
    ) -> None:
        self.conv = nnx.Conv(
            inputs, outputs, (size, size), stride, padding=padding, use_bias=False, rngs=rngs
        )
        self.norm = nnx.LayerNorm(outputs, rngs=rngs)

    def __call__(self, x: Array) -> Array:
        return jnp.asarray(self.norm(self.conv(x)))


class Bottleneck(nnx.Module):
    def __init__(self, inputs: int, filters: int, *, stride: int, rngs: nnx.Rngs) -> None:
        self.narrow = NormedConv(inputs, filters, 1, rngs=rngs)
        self.spatial = NormedConv(filters, filters, 3, stride=stride, rngs=rngs)
        self.widen = NormedConv(filters, 4 * filters, 1, rngs=rngs)
        self.shortcut = NormedConv(inputs, 4 * filters, 1, stride=stride, rngs=rngs)

    def __call__(self, x: Array) -> Array:
        branch = self.widen(jax.nn.gelu(self.spatial(jax.nn.gelu(self.narrow(x)))))
        return jax.nn.gelu(self.shortcut(x) + branch)


class ResNet8(nnx.Module):
    def __init__(self, width: int, *, rngs: nnx.Rngs) -> None:
        self.stem = NormedConv(1, _FILTERS, 7, stride=2, padding=3, rngs=rngs)
        self.first = Bottleneck(_FILTERS, _FILTERS, stride=1, rngs=rngs)
        self.second = Bottleneck(4 * _FILTERS, 2 * _FILTERS, stride=2, rngs=rngs)
        self.projection = nnx.Linear(8 * _FILTERS, width, rngs=rngs)
        self.norm = layer_norm(width, rngs=rngs)

    def __call__(self, pixels: Array) -> Array:
        """[B, height, width] in -1..1 to [B, D]."""
        x = jax.nn.gelu(self.stem(pixels[..., None]))
        x = nnx.max_pool(x, (3, 3), strides=(2, 2), padding="SAME")
        x = self.second(self.first(x))
        return jnp.asarray(self.norm(self.projection(x.mean(axis=(1, 2)))))


def to_pixels(photographs: Array) -> Array:
    """Grey levels of 0..255 as the network takes them."""
    return photographs / 127.5 - 1.0
