"""The readings of a gap that the network or the corpus proposes, with all that speaks for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aeneas_model.decades import Floats
from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.evidence.occurrences import TRAITS, Support, survey
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Question, Reading, Search
from aeneas_model.restoration.search import restore

INPUTS = TRAITS + 5

_LEAST_PROBABILITY, _LEAST_UNLISTED = 1e-30, 1e-4


@dataclass(frozen=True)
class Candidates:
    """The arrays have a row for each reading, and a last one for all that are unlisted."""

    readings: list[Reading]
    log_probabilities: Floats  # the network's
    inputs: Floats  # [N + 1, INPUTS]
    supported: NDArray[np.bool_]


def gather(
    model: Model, asked: Sequence[tuple[Question, Kinship]], search: Search, *, propose: bool
) -> list[Candidates]:
    """Candidates for questions of one gap, which the corpus may `propose` too."""
    surveys: list[dict[str, Support]] = [{} for _ in asked]
    proposals = search.readings if propose else 0
    if propose:  # the corpus may lift a reading from further down
        search = replace(search, readings=search.readings * 3 // 2)

    def consult(index: int, known: Sequence[str]) -> list[str]:
        question, kinship = asked[index]
        lengths = question.lengths(question.gaps[0], search)
        surveys[index] = survey(question, lengths, known, kinship, proposals)
        return [support.letters for support in surveys[index].values()]

    answers = restore(model, [question for question, _ in asked], search, consult)
    return [
        _candidates(readings, supports, question.gaps[0].counted, len(kinship.concordance))
        for (question, kinship), readings, supports in zip(asked, answers, surveys, strict=True)
    ]


def _candidates(
    readings: list[Reading], surveyed: dict[str, Support], counted: bool, corpus_size: int
) -> Candidates:
    supports = [surveyed.get(ALPHABET.as_cut(reading.letters[0])) for reading in readings]
    shares = [max(reading.probability, _LEAST_PROBABILITY) for reading in readings]
    log_probabilities = np.log([*shares, max(1 - sum(shares), _LEAST_UNLISTED)], dtype=np.float32)
    inputs = np.zeros((len(readings) + 1, INPUTS), np.float32)
    for row, support in enumerate(supports):
        if support:
            inputs[row, :TRAITS] = support.traits
            inputs[row, TRAITS] = np.log(len(support.letters))
    inputs[:, TRAITS + 1] = log_probabilities.clip(min=-30) / 5
    # A corpus beyond those of the calibration is trusted no further than they were.
    inputs[:, TRAITS + 2 :] = (
        np.log10(min(corpus_size, 100_000) + 1) / 2 - 2,
        log_probabilities[:-1].max(initial=-30) / 3,
        counted,
    )
    return Candidates(
        [
            Reading(r.letters, r.probability, r.order, support.attested_in) if support else r
            for r, support in zip(readings, supports, strict=True)
        ],
        log_probabilities,
        inputs,
        np.array([*(support is not None for support in supports), False]),
    )
