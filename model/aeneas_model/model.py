"""A model, and the safetensors file that holds all of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
import safetensors.numpy
from flax import nnx
from numpy.typing import DTypeLike, NDArray

from aeneas_model.alphabet import Alphabet
from aeneas_model.decades import Floats
from aeneas_model.description import Description
from aeneas_model.errors import ModelError
from aeneas_model.network.config import NetworkConfig
from aeneas_model.network.network import Network

_MEAN, _DEVIATION = "embedding.mean", "embedding.deviation"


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

    @property
    def alphabet(self) -> Alphabet:
        return self.description.alphabet

    def to_bytes(self, dtype: DTypeLike = np.float32) -> bytes:
        tensors = {
            _name(path): np.asarray(
                parameter[...], dtype if isinstance(parameter, nnx.Param) else None, order="C"
            )
            for path, parameter in nnx.to_flat_state(nnx.state(self.network))
        }
        if self.statistics:
            tensors |= {_MEAN: self.statistics.mean, _DEVIATION: self.statistics.deviation}
        return safetensors.numpy.save(tensors, self.description.as_metadata())

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        description = Description.from_model_file(content)
        try:
            tensors = safetensors.numpy.load(content)
        except safetensors.SafetensorError as error:
            raise ModelError(f"the model file is damaged ({error})") from error
        statistics = None
        if _MEAN in tensors:
            statistics = EmbeddingStatistics(tensors.pop(_MEAN), tensors.pop(_DEVIATION))
        return cls(description, network_with(description.network, tensors), statistics)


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
        parameter.set_value(jnp.asarray(tensor))
    return network


def _name(path: tuple[object, ...]) -> str:
    return ".".join(map(str, path))
