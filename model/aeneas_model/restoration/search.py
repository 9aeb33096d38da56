"""Restoration, by whichever search suits the model and the question."""

from collections.abc import Callable, Iterable, Sequence

from aeneas_model.alphabet import Alphabet
from aeneas_model.model import Model
from aeneas_model.restoration.filling import fill
from aeneas_model.restoration.questions import Question, Reading, Search
from aeneas_model.restoration.writing import Writer

# Given a question's index and its best readings, names others that deserve a probability.
Proposer = Callable[[int, Sequence[str]], Iterable[str]]

_QUESTIONS_AT_ONCE = 256  # bounds the memory of their beams and states


def restore(
    model: Model,
    questions: Sequence[Question],
    search: Search,
    propose: Proposer = lambda index, readings: (),
) -> list[list[Reading]]:
    """The best readings of each question, best first.

    Where the decoder answers, they are followed by the gap's own and by any that were proposed.
    """
    has_decoder = model.network.decoder is not None and not search.exhaustive
    answers: list[list[Reading]] = [[] for _ in questions]
    for method in (_write, _fill):
        own = [
            index
            for index, question in enumerate(questions)
            if (has_decoder and len(question.gaps) == 1) == (method is _write)
        ]
        for start in range(0, len(own), _QUESTIONS_AT_ONCE):
            asked = {index: questions[index] for index in own[start : start + _QUESTIONS_AT_ONCE]}
            for index, readings in zip(asked, method(model, asked, search, propose), strict=True):
                answers[index] = readings
    return answers


def _write(
    model: Model, asked: dict[int, Question], search: Search, propose: Proposer
) -> list[list[Reading]]:
    size, cut = model.description.network.window - 1, model.alphabet.as_cut
    writer = Writer(model, [question.fitted(size) for question in asked.values()], search)
    best, others = writer.search(), []
    for (index, question), readings in zip(asked.items(), best, strict=True):
        found = [reading.letters[0] for reading in readings]
        given = [question.gaps[0].given] if question.gaps[0].given else []
        wanted = {cut(letters): letters for letters in [*given, *propose(index, found + given)]}
        others.append([wanted[name] for name in sorted(wanted.keys() - map(cut, found))])
    return [found + scored for found, scored in zip(best, writer.score(others), strict=True)]


def _fill(
    model: Model, asked: dict[int, Question], search: Search, propose: Proposer
) -> list[list[Reading]]:
    size = model.description.network.window - 1
    fitted = [question.fitted(size - _growth(question, search)) for question in asked.values()]
    best = [
        _distinct(found, model.alphabet)[: search.readings] for found in fill(model, fitted, search)
    ]
    for index, readings in zip(asked, best, strict=True):
        # What is proposed goes unused: this search has no probability for a reading that it missed.
        propose(index, [reading.letters[0] for reading in readings])
    return best


def _growth(question: Question, search: Search) -> int:
    return sum(question.lengths(gap, search)[-1] - (gap.end - gap.start) for gap in question.gaps)


def _distinct(readings: list[Reading], alphabet: Alphabet) -> list[Reading]:
    """The first of each set of readings that the stone would show alike."""
    firsts: dict[tuple[str, ...], Reading] = {}
    for reading in readings:
        firsts.setdefault(tuple(map(alphabet.as_cut, reading.letters)), reading)
    return list(firsts.values())
