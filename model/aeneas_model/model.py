"""A model, and the safetensors file that holds all of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import jax.numpy as jnp
import numpy as np
import pydantic
import safetensors.numpy
from flax import nnx
from numpy.typing import DTypeLike, NDArray

from aeneas_model.alphabet import Alphabet
from aeneas_model.decades import Floats
from aeneas_model.errors import ModelError
from aeneas_model.network.config import NetworkConfig
from aeneas_model.network.network import Network

BUNDLED = Path(__file__).parent / "weights" / "compact.safetensors"

_METADATA_KEY = "aeneas"
_MEAN, _DEVIATION = "embedding.mean", "embedding.deviation"


@dataclass(frozen=True, kw_only=True)
class Description:
    """Everything about a model but its arrays."""

    format: Literal[1] = 1
    network: NetworkConfig
    alphabet: Alphabet
    provinces: tuple[str, ...]
    # Whether it expects each expansion after a word's first to be spelled out.
    later_expansions: bool = False
    provenance: dict[str, str] = field(default_factory=dict)


_DESCRIPTION = pydantic.TypeAdapter(Description)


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
            _name(path): np.asarray(parameter[...], dtype, order="C")
            for path, parameter in nnx.to_flat_state(nnx.state(self.network))
        }
        if self.statistics:
            tensors |= {_MEAN: self.statistics.mean, _DEVIATION: self.statistics.deviation}
        metadata = {_METADATA_KEY: _DESCRIPTION.dump_json(self.description).decode()}
        return safetensors.numpy.save(tensors, metadata)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        try:
            tensors = safetensors.numpy.load(content)
            # The library reads metadata from files only. The header follows its own length.
            header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
            description = _DESCRIPTION.validate_json(header["__metadata__"][_METADATA_KEY])
        except (safetensors.SafetensorError, KeyError) as error:
            raise ModelError("not an aeneas-db model file, or a damaged one") from error
        except pydantic.ValidationError as error:
            raise ModelError("this model file needs a newer aeneas-db") from error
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
        tensor, expected = np.asarray(tensors[name], np.float32), parameter.get_value().shape
        if tensor.shape != expected:
            raise ModelError(f"weight {name} has the shape {tensor.shape}, not {expected}")
        if not np.isfinite(tensor).all():
            raise ModelError(f"weight {name} is not finite")
        parameter.set_value(jnp.asarray(tensor))
    return network


def _name(path: tuple[object, ...]) -> str:
    return ".".join(map(str, path))
