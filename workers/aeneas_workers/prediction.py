"""Findings for a text that is not stored, with what explains each restored letter."""

from dataclasses import dataclass, replace
from itertools import islice

from aeneas_db.epigraphy.epidoc import is_epidoc
from aeneas_db.errors import AeneasError
from aeneas_db.sources.rows import record_from_fields
from aeneas_db.store.findings import Attestation, Findings
from aeneas_model import saliency
from aeneas_model.judge import rank_readings
from aeneas_model.restoration.notation import read_notation
from aeneas_model.restoration.questions import Question, Reading
from aeneas_model.restoration.search import restore
from aeneas_workers.annotator import Annotator
from aeneas_workers.passages import SHORTEST_TEXT
from aeneas_workers.stones import Stone

_MOST_EXPLANATIONS = 20  # each costs a backward pass a letter


@dataclass(frozen=True)
class JointReading:
    text: str
    letters: tuple[str, ...]  # for each gap
    probability: float
    attested_in: list[Attestation]


@dataclass(frozen=True)
class LetterSaliency:
    position: int
    letter: str
    weights: list[float]


@dataclass(frozen=True)
class Explanation:
    """A best reading in the model's text, and its letters in the order of their choosing."""

    text: str
    letters: list[LetterSaliency]


@dataclass(frozen=True)
class Prediction:
    findings: Findings
    readings: list[JointReading]  # in Aeneas notation, where all gaps are restored together
    explanations: list[Explanation]


def predict_edition(annotator: Annotator, edition: str, photograph: bytes | None) -> Prediction:
    if is_epidoc(edition):
        edition = record_from_fields("", {"identifier": "unsaved", "leiden": edition}).leiden
    ((findings, answers),) = annotator.annotate_together([Stone(edition, photograph)])
    asked = zip(annotator.passage(edition).questions, answers, strict=False)
    explanations = [
        _explain(annotator, question, readings[0])
        for question, readings in islice(asked, _MOST_EXPLANATIONS)
        if readings
    ]
    return Prediction(findings, [], explanations)


def predict_notation(annotator: Annotator, typed: str, photograph: bytes | None) -> Prediction:
    question, stone, search = read_notation(typed), Stone(typed, photograph), annotator.search
    if len(question.text) < SHORTEST_TEXT:
        raise AeneasError(f"The text is too short: it needs {SHORTEST_TEXT} characters.")
    kinship = annotator.kinship(question.text, stone)
    (attributed,) = annotator.attribute([(stone, question.text, kinship)])
    readings: list[Reading] = []
    if len(question.gaps) == 1:
        (readings,) = rank_readings(annotator.model, [(question, kinship)], search)
    elif question.gaps:  # the corpus is asked of one gap at a time
        (readings,) = restore(annotator.model, [question], search)
    joint = [
        JointReading(
            question.restored(r), r.letters, r.probability, annotator.evidence.cite(r.attested_in)
        )
        for r in readings[: search.readings]
    ]
    explanations = [_explain(annotator, question, best) for best in readings[:1]]
    return Prediction(replace(attributed, text=question.text), joint, explanations)


def _explain(annotator: Annotator, question: Question, reading: Reading) -> Explanation:
    # Only the neighbourhood, or a long text's explanations would grow with its square.
    question = question.fitted(annotator.model.description.network.window - 1)
    text, positions, shift = question.restored(reading), list[int](), 0
    for gap, letters in zip(question.gaps, reading.letters, strict=True):
        positions += range(gap.start + shift, gap.start + shift + len(letters))
        shift += len(letters) - (gap.end - gap.start)
    order = [positions[index] for index in reading.order]
    maps = saliency.for_restored_letters(annotator.model, text, order)
    explained = zip(order, maps, strict=True)
    return Explanation(
        text, [LetterSaliency(at, text[at], map_.tolist()) for at, map_ in explained]
    )
