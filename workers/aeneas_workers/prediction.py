"""Findings for a text that is not stored, with what explains each restored letter."""

from dataclasses import dataclass, replace

from aeneas_db.epigraphy.epidoc import is_epidoc
from aeneas_db.errors import AeneasError
from aeneas_db.sources.rows import record_from_fields
from aeneas_db.store.findings import Findings
from aeneas_model import saliency
from aeneas_model.restoration.notation import read_notation
from aeneas_model.restoration.questions import Question, Reading
from aeneas_model.restoration.search import restore
from aeneas_workers.annotator import Annotator, assemble, skipped
from aeneas_workers.passages import SHORTEST_TEXT


@dataclass(frozen=True)
class JointReading:
    text: str
    letters: tuple[str, ...]  # for each gap
    probability: float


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
    passage = annotator.passage(edition)
    if passage.unfit:
        return Prediction(skipped(passage), [], [])
    (attributed,) = annotator.attribute([passage.characters], [photograph])
    answers = list(annotator.restore([passage]))
    explanations = [
        _explain(annotator, question, readings[0])
        for question, readings in zip(passage.questions, answers, strict=True)
        if readings
    ]
    return Prediction(assemble(passage, attributed, iter(answers)), [], explanations)


def predict_notation(annotator: Annotator, typed: str, photograph: bytes | None) -> Prediction:
    question = read_notation(typed)
    if len(question.text) < SHORTEST_TEXT:
        raise AeneasError(f"The text is too short: it needs {SHORTEST_TEXT} characters.")
    (attributed,) = annotator.attribute([question.text], [photograph])
    readings = restore(annotator.model, [question], annotator.search)[0] if question.gaps else []
    return Prediction(
        replace(attributed, text=question.text),
        [JointReading(question.restored(r), r.letters, r.probability) for r in readings],
        [_explain(annotator, question, best) for best in readings[:1]],
    )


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
