"""Texts as sparse vectors of their n-grams, weighted by rarity."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from aeneas_model.decades import Floats
from aeneas_model.hashing import distinct_ngrams
from aeneas_model.model import Model

SPREADS = np.arange(256)  # all that a network's n-grams tell apart


def hashed_wording(
    model: Model, texts: Sequence[str], *, shortest: int, width: int, rarity: Floats
) -> csr_array:
    """Rows of unit length. `rarity` is an n-gram's weight for each of SPREADS.

    Each n-gram falls on one column with a random sign, which keeps products right on average.
    """
    ngrams, alphabet = model.network.ngrams, model.alphabet
    assert ngrams
    orders = [order for order in ngrams.config.orders if order >= shortest]
    read = [alphabet.as_read(alphabet.encode(f"{text} ")) for text in texts]
    digests, rows = distinct_ngrams(read, orders)
    weights = rarity[ngrams.spread_of(digests)] * np.where(digests >> 31, 1, -1)
    lengths = np.sqrt(np.bincount(rows, weights**2, len(texts))).clip(min=1e-9)
    values = (weights / lengths[rows]).astype(np.float32)
    return csr_array((values, (rows, digests % width)), shape=(len(texts), width))
