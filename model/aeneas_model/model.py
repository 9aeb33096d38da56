"""A model, and the safetensors file that holds all of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax import nnx
from numpy.typing import NDArray

from aeneas_model.alphabet import Alphabet
from aeneas_model.decades import Floats
from aeneas_model.description import Description
from aeneas_model.errors import ModelError
from aeneas_model.hashing import text_digest
from aeneas_model.network.config import NetworkConfig
from aeneas_model.network.network import Network
from aeneas_model.network.products import has_bfloat16, in_bfloat16

_MEAN, _DEVIATION = "embedding.mean", "embedding.deviation"
_STUDIED, _LEXICON = "studied", "lexicon"
_STEPS = ":steps"  # after the name of a table of bytes, what each row's are to be multiplied by
_LARGE_TABLE = 10_000  # rows


@dataclass(frozen=True)
class EmbeddingStatistics:
    mean: Floats
    deviation: Floats

    def standardise(self, embedding: Floats) -> Floats:
        return (embedding - self.mean) / self.deviation


@dataclass(frozen=True)
class Model:
    description: Description
    network: Network
    statistics: EmbeddingStatistics | None = None
    studied: NDArray[np.uint32] | None = None  # sorted digests of its training texts, if known
    lexicon: Floats | None = None

    @property
    def alphabet(self) -> Alphabet:
        return self.description.alphabet

    @cached_property
    def quick_network(self) -> Network:
        """The network in the precision that the hardware is quickest at."""
        return in_bfloat16(self.network) if has_bfloat16() else self.network

    def has_studied(self, text: str) -> bool:
        if self.studied is None:
            return False
        digest = np.uint32(text_digest(text))
        return bool(self.studied.searchsorted(digest, "right") > self.studied.searchsorted(digest))

    def to_bytes(self, *, small: bool = False) -> bytes:
        """A small file has its weights in 16 bits, and its large tables in 8."""
        state = nnx.to_flat_state(nnx.state(self.network))
        tensors = {_name(path): np.asarray(value[...], order="C") for path, value in state}
        if self.lexicon is not None:
            tensors[_LEXICON] = self.lexicon
        if small:
            tensors = _shrunk(tensors)
        if self.statistics:
            tensors |= {_MEAN: self.statistics.mean, _DEVIATION: self.statistics.deviation}
        if self.studied is not None:
            tensors[_STUDIED] = self.studied
        return safetensors.numpy.save(tensors, self.description.as_metadata())

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        description = Description.from_model_file(content)
        try:
            tensors = safetensors.numpy.load(content)
            for name in [name for name in tensors if name.endswith(_STEPS)]:
                steps = tensors.pop(name).astype(np.float32)
                tensors[name.removesuffix(_STEPS)] = tensors[name.removesuffix(_STEPS)] * steps
        except (safetensors.SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"the model file is damaged ({error})") from error
        statistics = None
        if tensors.keys() >= {_MEAN, _DEVIATION}:
            statistics = EmbeddingStatistics(tensors.pop(_MEAN), tensors.pop(_DEVIATION))
        studied, lexicon = tensors.pop(_STUDIED, None), tensors.pop(_LEXICON, None)
        network = network_with(description.network, tensors)
        return cls(description, network, statistics, studied, lexicon)


def network_with(config: NetworkConfig, tensors: Mapping[str, NDArray[Any]]) -> Network:
    """A network with these weights, which must be exactly the ones that it needs."""
    network = nnx.eval_shape(lambda: Network(config, rngs=nnx.Rngs(0)))
    parameters = {_name(path): value for path, value in nnx.to_flat_state(nnx.state(network))}
    if strangers := sorted(parameters.keys() ^ tensors.keys()):
        raise ModelError(f"the weights do not fit the configuration: {strangers[0]}")
    for name, parameter in parameters.items():
        expected = parameter.get_value()
        tensor = np.asarray(tensors[name], expected.dtype)
        if tensor.shape != expected.shape:
            raise ModelError(f"weight {name} has the shape {tensor.shape}, not {expected.shape}")
        if not np.isfinite(tensor).all():
            raise ModelError(f"weight {name} is not finite")
        parameter.set_value(jax.device_put(tensor))
    return network


def _shrunk(tensors: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    shrunk = dict(tensors)
    for name, tensor in tensors.items():
        if tensor.dtype.kind == "f" and tensor.ndim == 2 and len(tensor) > _LARGE_TABLE:
            steps = (np.abs(tensor).max(axis=1, keepdims=True) / 127).clip(min=1e-4)
            shrunk[name] = np.round(tensor / steps).astype(np.int8)
            shrunk[name + _STEPS] = steps.astype(np.float16)
        elif tensor.dtype.kind == "f" and name != _LEXICON:
            shrunk[name] = tensor.astype(np.float16)
    return shrunk


def _name(path: tuple[object, ...]) -> str:
    return ".".join(map(str, path))
