"""Matrix products in the precision of their weights, always summed in float32."""

from functools import cache
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array


class Projection(nnx.Module):
    """A linear map with no bias. Nearly all of the network's arithmetic is in these."""

    def __init__(self, inputs: int, outputs: int, *, rngs: nnx.Rngs) -> None:
        self.kernel = nnx.Param(nnx.initializers.lecun_normal()(rngs.params(), (inputs, outputs)))

    def __call__(self, x: Array) -> Array:
        rows = _product(x.reshape(-1, x.shape[-1]), self.kernel[...])
        return rows.reshape(*x.shape[:-1], -1)


@cache
def has_bfloat16() -> bool:
    """Whether the hardware multiplies bfloat16 faster than float32."""
    if jax.default_backend() != "cpu":
        return True
    processors = Path("/proc/cpuinfo")
    return processors.exists() and "avx512_bf16" in processors.read_text()


def in_bfloat16(network: Any) -> Any:
    """The network, or a copy, whose projections round their operands to bfloat16."""
    if all(own.kernel.dtype == jnp.bfloat16 for own in _projections(network)):
        return network
    copy = nnx.merge(*nnx.split(network), copy=True)
    for projection in _projections(copy):
        projection.kernel.set_value(projection.kernel[...].astype(jnp.bfloat16))
    return copy


def _projections(network: Any) -> list[Projection]:
    return [module for _, module in nnx.iter_modules(network) if isinstance(module, Projection)]


def _dot(left: Array, right: Array) -> Array:
    return jnp.dot(left, right, preferred_element_type=jnp.float32)


# JAX's own derivative would multiply a float32 cotangent, at half the speed.
@jax.custom_vjp
def _product(x: Array, kernel: Array) -> Array:
    return _forward(x, kernel)[0]


def _forward(x: Array, kernel: Array) -> tuple[Array, tuple[Array, Array]]:
    x = x.astype(kernel.dtype)
    return _dot(x, kernel), (x, kernel)


def _backward(saved: tuple[Array, Array], cotangent: Array) -> tuple[Array, Array]:
    x, kernel = saved
    cotangent = cotangent.astype(kernel.dtype)
    at_kernel = _dot(_transposed(x), cotangent).astype(kernel.dtype)
    return _dot(cotangent, _transposed(kernel)), at_kernel


def _transposed(matrix: Array) -> Array:
    """On a CPU, XLA has bfloat16 kernels only for operands that lie in memory row by row."""
    if matrix.dtype == jnp.float32 or jax.default_backend() != "cpu":
        return matrix.T
    flat: Array = jax.lax.optimization_barrier(matrix.T.ravel())
    return flat.reshape(matrix.shape[::-1])


_product.defvjp(_forward, _backward)
