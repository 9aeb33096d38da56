"""What to train, and how."""

from dataclasses import dataclass, field
from typing import Literal

from aeneas_model.alphabet import Alphabet
from aeneas_model.description import Sketch
from aeneas_model.network.config import DecoderConfig, NetworkConfig, NgramConfig


@dataclass(frozen=True, kw_only=True)
class Damage:
    """The harm done to a text each time that it is shown."""

    most_hidden: float  # the share of hidden characters is uniform up to this
    in_spans: float  # the share of those that lie in spans, and not alone
    unknown_length: float  # the chance that a gap's length is hidden too
    clipping: float = 0.25  # the chance that only a stretch of the text is shown
    word_deletion: float = 0.02  # the chance for each word
    longest_span: int = 20


@dataclass(frozen=True, kw_only=True)
class Recipe:
    network: NetworkConfig
    alphabet: Alphabet
    sketch: Sketch | None = field(default=None, repr=False)  # no part of what a checkpoint resumes
    lexicon_rows: int = field(default=0, repr=False)
    damage: Damage
    optimiser: Literal["lamb", "muon"]
    learning_rate: float
    weight_decay: float
    warmup_share: float
    steps: int
    batch_tokens: int


PAPER = Recipe(
    network=NetworkConfig(),
    alphabet=Alphabet(),
    damage=Damage(most_hidden=0.75, in_spans=0.5, unknown_length=0.25),
    optimiser="lamb",
    learning_rate=3e-3,
    weight_decay=0.0,
    warmup_share=0.004,
    steps=1_000_000,
    batch_tokens=1024 * 96,  # 1,024 texts of average length
)

COMPACT = Recipe(
    network=NetworkConfig(
        window=256,
        width=256,
        layers=4,
        heads=4,
        mlp_width=512,
        dropout=0.0,
        normalises_input=False,
        vision=False,
        convolution=5,
        pools_mean=True,
        ngrams=NgramConfig(
            orders=(2, 3, 4, 5, 6, 8),
            buckets=2**17,
            width=32,
            counters=2**21,
            fewest_texts=6,
            dropout=0.15,
        ),
        decoder=DecoderConfig(width=256, layers=3, mlp_width=512, history=12),
    ),
    alphabet=Alphabet(merges_u_and_v=True),
    sketch=Sketch(
        wording_width=512,
        shortest_ngram=5,
        state_width=32,
        periods=32,
        shares=(0.65, 0.15, 0.15, 0.05),
    ),
    lexicon_rows=56_000,
    damage=Damage(most_hidden=0.55, in_spans=0.95, unknown_length=0.35),
    optimiser="muon",
    learning_rate=4e-3,
    weight_decay=0.05,
    warmup_share=0.02,
    steps=4800,
    batch_tokens=8192,
)

RECIPES = {"compact": COMPACT, "paper": PAPER}
