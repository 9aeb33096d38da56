"""The model's answers, weighed against a corpus's evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from aeneas_model.attribution import Attribution
from aeneas_model.decades import Floats
from aeneas_model.evidence.calibration import Calibration, ClassWeights, ReadingWeights
from aeneas_model.evidence.candidates import Candidates, gather
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Question, Reading, Search


def weigh(model: Model, found: Attribution, kinship: Kinship | None) -> Attribution:
    """Calibrated dates and provinces; with no kinship, those that an empty corpus would give."""
    calibration = model.description.calibration or Calibration()
    dates, provinces = opinions(found)
    novelty = kinship.novelty(model.has_studied) if kinship else 0
    if calibration.date:
        signs = kinship.date_signs if kinship else None
        found = replace(found, decades=_settle(calibration.date, dates, signs, novelty))
    if calibration.province:
        signs = kinship.province_signs(model.description.provinces) if kinship else None
        found = replace(found, provinces=_settle(calibration.province, provinces, signs, novelty))
    return found


def conclude(model: Model, found: Attribution, kinship: Kinship | None) -> Attribution:
    """As `weigh`, with the date as it is to be stated: of a year, not of a catalogue's range."""
    found, calibration = weigh(model, found, kinship), model.description.calibration
    if calibration and calibration.focus:
        return replace(found, decades=calibration.focus(found.decades))
    return found


def opinions(found: Attribution) -> tuple[Floats, Floats]:
    """Log-probabilities of decades and of provinces: the network's row, then the lexicon's."""
    rows = [[np.log(shares.clip(min=1e-30)) for shares in (found.decades, found.provinces)]]
    dates, provinces = zip(*rows, *filter(None, [found.lexical]), strict=True)
    return np.stack(dates), np.stack(provinces)


def rank_readings(
    model: Model, asked: Sequence[tuple[Question, Kinship]], search: Search
) -> list[list[Reading]]:
    """For questions of one gap, all the readings that were weighed, best first."""
    calibration = model.description.calibration or Calibration()
    weights = None if search.exhaustive else calibration.readings  # the paper's ranking stays
    return [_rank(weights, one) for one in gather(model, asked, search, propose=bool(weights))]


def _settle(weights: ClassWeights, opined: Floats, signs: Floats | None, novelty: float) -> Floats:
    logits = (
        weights.logits(opined) if signs is None else weights.logits_given(opined, signs, novelty)
    )
    return np.asarray(softmax(logits), np.float32)


def _rank(weights: ReadingWeights | None, candidates: Candidates) -> list[Reading]:
    if weights is None:
        return candidates.readings
    logits = weights.logits(candidates.log_probabilities, candidates.inputs, candidates.supported)
    weighed = (
        Reading(reading.letters, share, reading.order, reading.attested_in)
        for reading, share in zip(candidates.readings, softmax(logits).tolist(), strict=False)
    )
    return sorted(weighed, key=lambda reading: -reading.probability)
