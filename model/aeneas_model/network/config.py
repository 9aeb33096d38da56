"""The size and shape of a network. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Literal

Activation = Literal["gelu", "relu", "geglu"]

PHOTOGRAPH_SIZE = 224


@dataclass(frozen=True, kw_only=True)
class NgramConfig:
    orders: tuple[int, ...]
    buckets: int
    width: int
    counters: int  # for telling rare n-grams from the rest
    fewest_texts: int  # that an n-gram must stand in to have an embedding
    dropout: float


@dataclass(frozen=True, kw_only=True)
class DecoderConfig:
    width: int
    layers: int
    mlp_width: int
    history: int  # characters that it sees before the one that it writes


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    vocabulary: int = 32
    provinces: int = 62
    window: int = 768  # tokens, START included
    width: int = 384
    layers: int = 16
    heads: int = 8
    head_width: int = 32
    mlp_width: int = 1536
    dropout: float = 0.1
    normalises_input: bool = True
    head_activation: Activation = "gelu"
    vision: bool = True

    # Beyond the paper: each lets a small network learn more in little time.
    convolution: int = 0  # taps of a depthwise convolution in each layer
    pools_mean: bool = False  # date and province read the mean state beside the first
    ngrams: NgramConfig | None = None
    decoder: DecoderConfig | None = None
