"""A second opinion on date and province: a linear model of a text's n-grams.

A place name or a local family gives a province away. A table learns those in one reading, which
takes a small network many.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from aeneas_model import decades
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.wording import SPREADS, hashed_wording

# A row of the table has a logit for each province, then one for each of these years.
KNOTS = (-800, -200, -50, 25, 75, 125, 175, 225, 275, 350, 450, 600, 800)
BETWEEN_KNOTS = np.array(
    [np.interp(decades.EDGES[:-1] + 5, KNOTS, knot) for knot in np.eye(len(KNOTS))], np.float32
)

_RARITY = np.where(SPREADS < 4, 0, np.log(20_000 / SPREADS.clip(min=1))).astype(np.float32)


def features(model: Model, texts: Sequence[str], rows: int) -> csr_array:
    """For a table of so many rows, whose last is the bias."""
    return hashed_wording(model, texts, shortest=2, width=rows - 1, rarity=_RARITY)


def log_probabilities(logits: Floats) -> tuple[Floats, Floats]:
    """Of decades and of provinces, from sums of the table's rows."""
    provinces, knots = np.split(logits, [-len(KNOTS)], axis=-1)
    return log_softmax(knots @ BETWEEN_KNOTS, axis=-1), log_softmax(provinces, axis=-1)


def consult(model: Model, texts: Sequence[str]) -> list[tuple[Floats, Floats] | None]:
    if (table := model.lexicon) is None or not texts:
        return [None] * len(texts)
    logits = features(model, texts, len(table)) @ table[:-1] + table[-1]
    # Row by row, or the rounding would depend on a text's place in the batch.
    return [log_probabilities(row) for row in logits]
