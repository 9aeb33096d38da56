"""Restoration, by whichever search suits the model and the question."""

from collections.abc import Sequence

from aeneas_model.alphabet import Alphabet
from aeneas_model.model import Model
from aeneas_model.restoration.filling import fill
from aeneas_model.restoration.questions import Question, Reading, Search
from aeneas_model.restoration.writing import write

_QUESTIONS_AT_ONCE = 128  # bounds the memory of their beams and states


def restore(model: Model, questions: Sequence[Question], search: Search) -> list[list[Reading]]:
    """The best readings of each question, best first."""
    size = model.description.network.window - 1
    has_decoder = model.network.decoder is not None and not search.exhaustive
    answers: list[list[Reading]] = [[] for _ in questions]
    for method in (write, fill):
        own = [
            index
            for index, question in enumerate(questions)
            if (has_decoder and len(question.gaps) == 1) == (method is write)
        ]
        for start in range(0, len(own), _QUESTIONS_AT_ONCE):
            indexes = own[start : start + _QUESTIONS_AT_ONCE]
            # The decoder's letters never enter the torso, so they need no room in its window.
            fitted = [
                questions[i].fitted(
                    size if method is write else size - _growth(questions[i], search)
                )
                for i in indexes
            ]
            for index, readings in zip(indexes, method(model, fitted, search), strict=True):
                answers[index] = _distinct(readings, model.alphabet)[: search.readings]
    return answers


def _growth(question: Question, search: Search) -> int:
    return sum(question.longest(gap, search) - (gap.end - gap.start) for gap in question.gaps)


def _distinct(readings: list[Reading], alphabet: Alphabet) -> list[Reading]:
    """The first of each set of readings that the stone would show alike."""
    firsts: dict[tuple[str, ...], Reading] = {}
    for reading in readings:
        firsts.setdefault(tuple(map(alphabet.as_cut, reading.letters)), reading)
    return list(firsts.values())
