"""What a model file says of itself, which can be read without JAX."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import pydantic

from aeneas_model.alphabet import Alphabet
from aeneas_model.errors import ModelError
from aeneas_model.evidence.calibration import Calibration
from aeneas_model.network.config import NetworkConfig

BUNDLED = Path(__file__).parent / "weights" / "compact.safetensors"
CRITIC = BUNDLED.with_stem("critic")  # never learned from editors' supplements, so it can test them

_METADATA_KEY = "aeneas"
_HEADER_START = 8  # a safetensors file opens with the length of its JSON header


def is_safetensors(content: bytes) -> bool:
    return content[_HEADER_START : _HEADER_START + 2] == b'{"'


@dataclass(frozen=True, kw_only=True)
class Sketch:
    """The parts of an embedding that knows a text's wording, for a network with n-grams."""

    wording_width: int
    shortest_ngram: int
    state_width: int
    periods: int
    shares: tuple[float, float, float, float]  # of a cosine: wording, state, province, period


@dataclass(frozen=True, kw_only=True)
class Description:
    format: Literal[1] = 1
    network: NetworkConfig
    alphabet: Alphabet
    provinces: tuple[str, ...]
    # Whether it expects each expansion after a word's first to be spelled out.
    later_expansions: bool = False
    tolerates_bfloat16: bool = False  # it was trained with such products
    sketch: Sketch | None = None
    calibration: Calibration | None = None
    provenance: dict[str, str] = field(default_factory=dict)

    @property
    def dimensions(self) -> int:
        """Of its embeddings."""
        if not (sketch := self.sketch):
            return self.network.width
        return sketch.wording_width + sketch.state_width + len(self.provinces) + sketch.periods

    def as_metadata(self) -> dict[str, str]:
        return {_METADATA_KEY: pydantic.TypeAdapter(Description).dump_json(self).decode()}

    @classmethod
    def from_model_file(cls, content: bytes) -> Self:
        # The library reads metadata only from files on disk.
        end = _HEADER_START + int.from_bytes(content[:_HEADER_START], "little")
        try:
            own = json.loads(content[_HEADER_START:end])["__metadata__"][_METADATA_KEY]
            return pydantic.TypeAdapter(cls).validate_json(own)
        except pydantic.ValidationError as error:
            raise ModelError("this model file needs a newer aeneas-db") from error
        except (ValueError, KeyError) as error:
            raise ModelError("not an aeneas-db model file, or a damaged one") from error
