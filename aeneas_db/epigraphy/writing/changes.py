"""Changes to a record, and what its text must read once they are made."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from aeneas_db.epigraphy.scripts import plain_letters
from aeneas_db.epigraphy.text import LOST_STRETCH, Lacuna, LacunaKind, Supplement, Text
from aeneas_db.errors import AeneasError


class ChangeKind(StrEnum):
    RESTORATION = "restoration"
    GAP = "gap"
    DATE = "date"
    PROVINCE = "province"


@dataclass(frozen=True, slots=True)
class Change:
    """A reading that an editor accepted or, if it is not reviewed, that a model ranks first."""

    kind: ChangeKind
    reading: str
    editor_reading: str  # what it replaces
    author: str  # the editor, or the model
    made_at: datetime
    start: int | None = None  # with `end`, a slice of the edition
    end: int | None = None
    comment: str | None = None
    reviewed: bool = True

    @property
    def is_textual(self) -> bool:
        return self.kind in (ChangeKind.RESTORATION, ChangeKind.GAP)


class Failure(NamedTuple):
    change: Change
    cause: AeneasError


@contextmanager
def noting_failure(change: Change, failures: list[Failure]) -> Iterator[None]:
    try:
        yield
    except AeneasError as error:
        failures.append(Failure(change, error))


class Reading(NamedTuple):
    """Letters and spaces in place of a slice of `Text.characters`."""

    start: int
    end: int
    letters: str

    def lacuna(self, text: Text) -> Lacuna | None:
        return next((lacuna for lacuna in text.lacunae if lacuna.start == self.start), None)

    def fitted(self, text: Text) -> str:
        """What the slice becomes: no space is doubled, and a broken edge stays broken."""
        characters = self.letters
        if lacuna := self.lacuna(text):
            if lacuna.kind is LacunaKind.START:
                characters = f"{LOST_STRETCH} {characters}"
            elif lacuna.kind is LacunaKind.END:
                characters = f"{characters} {LOST_STRETCH}"
        characters = re.sub(" +", " ", characters)
        if parts_words(text, self.start - 1):
            characters = characters.lstrip()
        return characters.rstrip() if parts_words(text, self.end) else characters

    def check(self, before: Text, after: Text) -> None:
        """Refuse a result that is not `before` with this reading, and nothing else, changed."""
        expected = lettering(before)
        expected[self.start : self.end] = map(_supplied, self.fitted(before))
        if lettering(after) != expected:
            raise AeneasError("the edition would not read back with it")


def parts_words(text: Text, index: int) -> bool:
    """Whether there is a space, or an end of the text, at an index of its characters."""
    return not 0 <= index < len(text.characters) or text.characters[index] == " "


def lettering(text: Text) -> list[str]:
    """The characters, each supplied letter in brackets of its own."""
    characters = list(text.characters)
    for supplement in text.supplements:
        supplied = slice(supplement.start, supplement.end)
        characters[supplied] = map(_supplied, characters[supplied])
    return characters


def _supplied(character: str) -> str:
    return f"[{character}]" if character.isalpha() else character


def last_first(changes: Iterable[Change]) -> list[Change]:
    """The order in which no change moves the place of one that is still to come."""
    return sorted(changes, key=lambda change: change.start or 0, reverse=True)


def locate(change: Change, text: Text) -> Reading:
    """A change to a supplement or gap, in terms of the text that its place refers to."""
    letters = "".join(c if c == " " else plain_letters(c) for c in change.reading)
    if not letters.strip() or letters != change.reading:
        raise AeneasError("the reading is not one of plain letters and spaces")
    runs: Iterable[Lacuna | Supplement]
    runs = text.lacunae if change.kind is ChangeKind.GAP else text.supplements
    for run in runs:
        if (run.place.start, run.place.end) == (change.start, change.end):
            return Reading(run.start, run.end, letters)
    raise AeneasError(f"the edition has no {change.kind} at its place")
