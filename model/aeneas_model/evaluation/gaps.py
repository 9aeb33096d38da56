"""Artificial gaps, the same for every model that is measured on a corpus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aeneas_model.restoration.questions import Gap, Question
from aeneas_model.training.corpus import Entry

LENGTHS = range(1, 21)

# Text that a gap may cover: not lost already, nor touching what is.
_INTACT = re.compile(r"(?<![-#])[a-z ]+(?![-#])")
_ATTEMPTS = 100  # for each gap wanted, before a corpus of short texts is given up on


@dataclass(frozen=True)
class Exercise:
    entry: Entry
    start: int
    answer: str

    def question(self, *, counted: bool) -> Question:
        text, mark = self.entry.characters, "-" * len(self.answer) if counted else "#"
        damaged = text[: self.start] + mark + text[self.start + len(self.answer) :]
        return Question(damaged, (Gap(self.start, self.start + len(mark), counted),))


def exercises(entries: Sequence[Entry], per_length: int) -> list[Exercise]:
    """For each length, gaps at a uniform place in a uniformly drawn text. Spaces count."""
    drawn = []
    for length in LENGTHS:
        rng = np.random.default_rng(length)
        found: list[Exercise] = []
        for _ in range(_ATTEMPTS * per_length):
            entry = entries[int(rng.integers(len(entries)))]
            text = entry.characters
            starts = [
                start
                for run in _INTACT.finditer(text)
                for start in range(run.start(), run.end() - length + 1)
            ]
            if starts:
                start = starts[rng.integers(len(starts))]
                found.append(Exercise(entry, start, text[start : start + length]))
            if len(found) == per_length:
                break
        drawn += found
    return drawn
