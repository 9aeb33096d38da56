"""The paper's metrics for dates and provinces."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from aeneas_model import decades
from aeneas_model.decades import Floats
from aeneas_model.evaluation.figures import Figure, Reliability
from aeneas_model.training.corpus import Entry

CLOSELY_DATED = 10  # years between the ends of the catalogued range, at most

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class ProvinceScores:
    top_1: Figure
    top_3: Figure
    reliability: Reliability
    top_1_by_province: dict[str, Figure]


@dataclass(frozen=True)
class DateScores:
    years: Figure  # from the predicted mean to the catalogued range, 0 inside it
    median_years: float
    inside_interval: Figure | None  # the share of closely dated texts in their 80% interval
    years_by_decade: dict[int, Figure]  # by the middle of the catalogued range


def score_provinces(
    entries: Sequence[Entry], predicted: Sequence[Floats], names: Sequence[str]
) -> ProvinceScores | None:
    cases = [
        (entry.province, [names[index] for index in np.argsort(-shares)[:3]], shares.max())
        for entry, shares in zip(entries, predicted, strict=True)
        if entry.province
    ]
    if not cases:
        return None
    firsts = [truth == best[0] for truth, best, _ in cases]
    return ProvinceScores(
        Figure.of(firsts),
        Figure.of([truth in best for truth, best, _ in cases]),
        Reliability.of([stated for _, _, stated in cases], firsts),
        _grouped((truth for truth, _, _ in cases), firsts),
    )


def score_dates(entries: Sequence[Entry], predicted: Sequence[Floats]) -> DateScores | None:
    distances, inside, middles = [], [], []
    for entry, shares in zip(entries, predicted, strict=True):
        if entry.years:
            (first, last), mean = entry.years, decades.mean_year(shares)
            distances.append(max(first - mean, mean - last, 0))
            middles.append((first + last) // 20 * 10)
            if last - first <= CLOSELY_DATED:
                low, high = decades.interval(shares)
                inside.append(low <= (first + last) / 2 <= high)
    if not distances:
        return None
    return DateScores(
        Figure.of(distances),
        float(np.median(distances)),
        Figure.of(inside) if inside else None,
        _grouped(middles, distances),
    )


def _grouped(keys: Iterable[Key], values: Iterable[float]) -> dict[Key, Figure]:
    groups = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        groups[key].append(value)
    return {key: Figure.of(group) for key, group in groups.items()}
