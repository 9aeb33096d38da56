"""The vector by which a text's parallels are found. It depends on nothing but the text."""

from collections.abc import Sequence

import numpy as np

from aeneas_model.attribution import Attribution
from aeneas_model.decades import Floats
from aeneas_model.judge import weigh
from aeneas_model.model import Model
from aeneas_model.wording import SPREADS, hashed_wording

# The very rarest n-grams seldom meet again, and would drown the rest in the sketch's noise.
_RARITY = (np.log(400 / SPREADS.clip(min=4)) * ((SPREADS + 1) / 16).clip(max=1)).astype(np.float32)


def embed(model: Model, texts: Sequence[str], found: Sequence[Attribution]) -> list[Floats]:
    """As in the paper, the torso's mean state, standardised.

    That knows a text's kind but forgets its names. So a model with a sketch adds the text's rare
    wording, and the province and period that it would guess with no corpus.
    """
    if not texts:
        return []
    assert model.statistics
    states = model.statistics.standardise(np.stack([one.state for one in found]))
    if not (sketch := model.description.sketch):
        return list(states)
    guesses = [weigh(model, one, None) for one in found]
    wording = hashed_wording(
        model, texts, shortest=sketch.shortest_ngram, width=sketch.wording_width, rarity=_RARITY
    )
    parts = (
        wording.toarray(),
        states.reshape(len(texts), sketch.state_width, -1).sum(axis=2),
        np.stack([guess.provinces for guess in guesses]),
        np.sqrt([guess.decades.reshape(sketch.periods, -1).sum(axis=1) for guess in guesses]),
    )
    scaled = [
        part * share**0.5 / np.linalg.norm(part, axis=1, keepdims=True).clip(min=1e-9)
        for part, share in zip(parts, sketch.shares, strict=True)
    ]
    return list(np.concatenate(scaled, axis=1, dtype=np.float32))
