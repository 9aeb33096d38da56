"""The witnesses that share uncommon wording with a text, and where and when they are from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from aeneas_model.decades import Floats
from aeneas_model.evidence.concordance import (
    DEPTH,
    Concordance,
    Indexes,
    codes,
    framed,
    sample,
    windows_at,
)

_ORDERS = np.array([4, 6, 9, 12])  # of the phrases that are looked up
_COMMONEST = 150  # a phrase that stands more often is a formula, and the network knows those
_MOST_PHRASES = 1500  # of a long text, the rarest
_RARITIES = np.array([2, 6, 20, 60])  # limits of the classes of phrases, in witnesses
_NEIGHBOURS, _NEAREST = 40, 8
_SHARPNESSES = np.array([1, 2, 4])  # powers of closeness by which the neighbours vote
_PROVINCE_SHRINKAGE, _DECADE_SHRINKAGE = 0.3, 0.03  # votes that it takes to mean something
_FULL_VOICE = 8000  # witnesses; among fewer, a common formula passes for a rare phrase

SIGNS = len(_ORDERS) * (len(_RARITIES) + 1) + len(_SHARPNESSES)


@dataclass(frozen=True)
class Kinship:
    """Signs are log-ratios of the votes for a class to what chance would give it.

    So a corpus of one province says nothing of provinces, and none speaks against a province
    that it lacks.
    """

    concordance: Concordance
    excluded: Indexes  # witnesses that may not speak: the text's own record, and its duplicates
    relatives: Indexes  # sorted
    closeness: Floats  # for each relative; about 1 for the same text
    date_signs: Floats  # [SIGNS, decades]
    _province_signs: Floats

    @classmethod
    def of(cls, text: str, concordance: Concordance, excluded: Collection[int] = ()) -> "Kinship":
        left_out = np.array(sorted(excluded), np.intp)
        witness, phrase, orders = _shared_phrases(concordance, text, left_out)
        spread = np.bincount(phrase, minlength=len(orders))

        relatives, relative = np.unique(witness, return_inverse=True)
        rarity = np.log1p(_COMMONEST / np.maximum(spread, 1)) / np.log1p(_COMMONEST)
        shared = np.bincount(relative, rarity[phrase], len(relatives))
        closeness = shared / np.sqrt(len(framed(text)) * 4.0 * concordance.lengths[relatives])
        nearest = np.argsort(-closeness, kind="stable")[:_NEIGHBOURS]

        # Each phrase is a poll of its witnesses, and each sharpness one of the nearest relatives.
        phrases, polls = len(orders), len(orders) + len(_SHARPNESSES)
        weighted = (4 * closeness[nearest]) ** _SHARPNESSES[:, None]
        provinces, dates = concordance.tally(
            np.concatenate([witness, np.tile(relatives[nearest], len(_SHARPNESSES))]),
            np.concatenate([phrase, np.repeat(np.arange(phrases, polls), len(nearest))]),
            np.concatenate([np.ones(len(witness)), weighted.ravel()]),
            polls,
        )
        shares = np.zeros((SIGNS, polls), np.float32)
        classes = orders * (len(_RARITIES) + 1) + _RARITIES.searchsorted(spread)
        shares[classes, np.arange(phrases)] = (len(text) + 25) ** -0.5
        shares[-len(_SHARPNESSES) :, phrases:] = np.eye(len(_SHARPNESSES))

        shares *= min(len(concordance) / _FULL_VOICE, 1) ** 0.5

        all_provinces, all_dates = concordance.totals(without=left_out)
        return cls(
            concordance,
            left_out,
            relatives,
            closeness.astype(np.float32),
            shares @ _log_ratios(dates, all_dates, _DECADE_SHRINKAGE),
            shares @ _log_ratios(provinces, all_provinces, _PROVINCE_SHRINKAGE),
        )

    def province_signs(self, names: Sequence[str]) -> Floats:
        """[SIGNS, names]"""
        silent = np.zeros((SIGNS, 1), np.float32)
        columns = [self.concordance.province_numbers.get(name, -1) for name in names]
        return np.hstack([self._province_signs, silent])[:, columns]

    def novelty(self, has_studied: Callable[[str], bool]) -> float:
        """The share of the nearest relatives that a model has not learned from."""
        nearest = np.argsort(-self.closeness, kind="stable")[:_NEAREST]
        stones = map(self.concordance.stone, self.relatives[nearest])
        return sum(not has_studied(stone) for stone in stones) / max(len(nearest), 1)

    def closeness_of(self, witnesses: Indexes) -> Floats:
        at = self.relatives.searchsorted(witnesses)
        related = np.append(self.relatives, -1)[at] == witnesses
        return np.asarray(np.append(self.closeness, 0)[at] * related, np.float32)


def _shared_phrases(
    concordance: Concordance, text: str, excluded: Indexes
) -> tuple[Indexes, Indexes, Indexes]:
    """Distinct pairs of a witness and a phrase; and for each phrase, its index in _ORDERS."""
    read = codes(framed(text) + "#" * DEPTH)
    phrases = windows_at(read, np.arange(len(read) - DEPTH), DEPTH)
    first, counts = (found.ravel() for found in concordance.find(phrases[:, None], _ORDERS[None]))
    usable = np.flatnonzero((counts > 0) & (counts <= _COMMONEST))
    identities = first[usable] * len(_ORDERS) + usable % len(_ORDERS)
    chosen = usable[np.unique(identities, return_index=True)[1]]
    chosen = chosen[np.argsort(counts[chosen], kind="stable")[:_MOST_PHRASES]]

    entries, phrase = sample(first[chosen], counts[chosen], _COMMONEST)
    pairs = np.sort(phrase << 32 | concordance.owners[entries])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    pairs = pairs[(pairs[:, None] & 0xFFFFFFFF != excluded).all(axis=1)]
    return pairs & 0xFFFFFFFF, pairs >> 32, chosen % len(_ORDERS)


def _log_ratios(votes: Floats, totals: Floats, shrinkage: float) -> Floats:
    expected = votes.sum(axis=1, keepdims=True) * (totals / max(totals.sum(), 1))
    return np.asarray(np.log((votes + shrinkage) / (expected + shrinkage)), np.float32)
