"""How well doubt finds planted errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import mannwhitneyu

from aeneas_model.attribution import attribute
from aeneas_model.criticism import Supplemented, doubt_date, doubt_supplements
from aeneas_model.evaluation.planting import Planter, swap_dates
from aeneas_model.evidence.concordance import Concordance
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.judge import weigh
from aeneas_model.model import Model
from aeneas_model.training.corpus import Entry

TOP = 100
_AT_ONCE = 200

# An entry, with the witnesses that are its own.
Case = tuple[Entry, Sequence[int]]


@dataclass(frozen=True)
class Detection:
    checked: int
    planted: int
    auroc: float
    planted_in_top_100: float
    planted_flagged: float  # shares with a score of a half or more
    others_flagged: float


@dataclass(frozen=True)
class FlagScores:
    supplements: Detection | None
    dates: Detection | None


def score_flags(
    critic: Model,
    cases: Sequence[Case],
    concordance: Concordance,
    planter: Planter,
    advance: Callable[[int], None],
) -> FlagScores:
    scores: list[float] = []
    planted: list[bool] = []
    dated, shares = [], []
    for start in range(0, len(cases), _AT_ONCE):
        chunk = cases[start : start + _AT_ONCE]
        editions = [planter.edition(entry) for entry, _ in chunk]
        texts = [
            Supplemented(
                edition.text, edition.supplements, Kinship.of(edition.text, concordance, own)
            )
            for edition, (_, own) in zip(editions, chunk, strict=True)
        ]
        scores += (doubt.score for doubts in doubt_supplements(critic, texts) for doubt in doubts)
        planted += (is_planted for edition in editions for is_planted in edition.planted)

        pairs = [(entry, one) for (entry, _), one in zip(chunk, texts, strict=True) if entry.years]
        found = attribute(critic, [one.text for _, one in pairs], explain=False)
        for (entry, one), attribution in zip(pairs, found, strict=True):
            dated.append(entry)
            shares.append(weigh(critic, attribution, one.kinship).decades)
        advance(len(chunk))
    dates = swap_dates(dated)
    doubts = [doubt_date(own, *span).score for own, (span, _) in zip(shares, dates, strict=True)]
    return FlagScores(
        _detection(scores, planted), _detection(doubts, [moved for _, moved in dates])
    )


def _detection(scores: Sequence[float], planted: Sequence[bool]) -> Detection | None:
    values, is_planted = np.array(scores), np.array(planted, bool)
    wrong, others = values[is_planted], values[~is_planted]
    if not len(wrong) or not len(others):
        return None
    return Detection(
        len(values),
        len(wrong),
        float(mannwhitneyu(wrong, others).statistic / (len(wrong) * len(others))),
        float(is_planted[np.argsort(-values, kind="stable")[:TOP]].mean()),
        float((wrong >= 0.5).mean()),
        float((others >= 0.5).mean()),
    )
