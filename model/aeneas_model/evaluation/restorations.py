"""The paper's metrics for restoration."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from aeneas_model.evaluation.figures import Figure, Reliability
from aeneas_model.evaluation.gaps import Exercise
from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.restoration.questions import Reading


@dataclass(frozen=True)
class RestorationScores:
    """Each is taken for every length of gap, then averaged over the lengths."""

    length_known: bool
    up_to: int
    character_error_rate: Figure
    top_1: Figure
    top_20: Figure
    reliability: Reliability


def score_restorations(
    drawn: Sequence[Exercise], answers: Sequence[Sequence[Reading]], *, length_known: bool
) -> list[RestorationScores]:
    """For gaps of up to 10 and up to 20 characters. U and v count as one letter."""
    marks = defaultdict(list)
    for exercise, readings in zip(drawn, answers, strict=True):
        truth = ALPHABET.as_cut(exercise.answer)
        guesses = [ALPHABET.as_cut(reading.letters[0]) for reading in readings[:20]] or [""]
        error = Levenshtein.distance(guesses[0], truth) / len(truth)
        stated = readings[0].probability if readings else 0
        marks[len(truth)].append((error, guesses[0] == truth, truth in guesses, stated))
    scores = []
    for up_to in (10, 20):
        if strata := [list(zip(*marks[n], strict=True)) for n in marks if n <= up_to]:
            errors, firsts, twenties, stated_shares = zip(*strata, strict=True)
            reliability = Reliability.of(sum(stated_shares, ()), sum(firsts, ()))
            figures = (Figure.of_strata(column) for column in (errors, firsts, twenties))
            scores.append(
                RestorationScores(
                    length_known, up_to, next(figures), next(figures), next(figures), reliability
                )
            )
    return scores
