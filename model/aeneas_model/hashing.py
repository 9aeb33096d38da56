"""Texts and their n-grams as 32-bit numbers."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, PADDING, START, Tokens

_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def text_digest(text: str) -> int:
    """The same for all editions that have the same letters."""
    return zlib.crc32(re.sub("[^a-z]", "", text).replace("v", "u").replace("j", "i").encode())


def ending_ngrams(history: Any, orders: Sequence[int]) -> Iterator[tuple[Any, Any]]:
    """For each order, the digest of the n-gram that ends [..., N] tokens, and if it is whole.

    The arrays may be NumPy's or JAX's.
    """
    digest: Any = _FNV_BASIS
    whole: Any = True
    for order in range(1, max(orders) + 1):
        token = history[..., -order]
        digest = (digest ^ token.astype(np.uint32)) * _FNV_PRIME
        digest ^= digest >> 15
        whole = whole & (token != PADDING) & (token != LOST_LETTER) & (token != LOST_STRETCH)
        if order in orders:
            yield digest, whole


def distinct_ngrams(
    texts: Sequence[Tokens], orders: Sequence[int]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Each text's whole n-grams, once each, as sorted digests and the index of their text."""
    gap = np.full(max(orders), PADDING, np.uint8)
    joined = np.concatenate(
        [gap, *(piece for text in texts for piece in (text, gap))], dtype=np.uint8, casting="unsafe"
    )
    history = np.lib.stride_tricks.sliding_window_view(joined, max(orders))
    owner = (np.cumsum(history[:, -1] == START) - 1).astype(np.uint64)
    pairs = np.concatenate(
        [
            digest[whole].astype(np.uint64) << 32 | owner[whole]
            for digest, whole in ending_ngrams(history, orders)
        ]
    )
    pairs.sort()
    pairs = pairs[np.diff(pairs, prepend=~pairs[:1]) != 0]
    return (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)
