"""Whether two editions are of one text."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property

from rapidfuzz.distance import Indel, Levenshtein

MIN_EXTANT_LETTERS = 10  # with fewer, only a catalogue can say that two texts are one
LETTERS_PER_SLIP = 20  # how often two editors may read a letter differently
CONTRADICTION = 10  # another name or number, in slips

_SPELLING = str.maketrans("vjς", "uiσ")  # habits of publishers, not of stones
_NOT_LETTERS = str.maketrans("", "", " []#-")
_SUPPLEMENT = re.compile(r"\[([^\]]*)\]")
_NUMERAL = re.compile(r"c*(xc|xl|l?x*)(i+x|iu|u?i*)")


class Evidence(StrEnum):
    """Why two records may be one text, weakest first."""

    TEXT = "text"
    TM = "tm"
    CROSS_REFERENCE = "cross-reference"


class Wording:
    """A normal text, prepared for comparison."""

    def __init__(self, normal: str) -> None:
        self._folded = normal.translate(_SPELLING)
        self.letters = self._folded.translate(_NOT_LETTERS)
        self.extant = _SUPPLEMENT.sub("", self._folded).translate(_NOT_LETTERS)

    @cached_property
    def words(self) -> list[str]:
        return _SUPPLEMENT.sub(r"\1", self._folded).split()

    @cached_property
    def damaged(self) -> list[bool]:
        """For each word, whether any of it is lost or restored."""
        blotted = _SUPPLEMENT.sub(lambda found: re.sub(r"\S", "#", found[1]), self._folded)
        return ["#" in word or "-" in word for word in blotted.split()]


def likeness(one: Wording, other: Wording, evidence: Evidence, one_source: bool) -> float | None:
    """The share of letters that two editions of one text have in common; None for two texts."""
    if not one.letters or not other.letters:
        return None
    # Editors restore more or less, and see more or less of the stone.
    extant = Indel.normalized_similarity(one.extant, other.extant) if one.extant else 0.0
    similarity = max(extant, Indel.normalized_similarity(one.letters, other.letters))
    size = min(len(one.extant), len(other.extant))
    slips = size / LETTERS_PER_SLIP

    if evidence is Evidence.CROSS_REFERENCE:
        alike = similarity >= 0.6
    elif evidence is Evidence.TM and not one_source:
        alike = similarity >= 0.75 and _discrepancy(one, other) <= slips + CONTRADICTION
    else:  # the texts must speak for themselves; copies of one text are broken in other places
        alike = (
            similarity >= 0.85
            and extant >= 0.7
            and size >= MIN_EXTANT_LETTERS
            and _discrepancy(one, other) <= slips
        )
    return similarity if alike else None


def _discrepancy(one: Wording, other: Wording) -> float:
    """How far the words that both editors read whole disagree, in slips."""
    return sum(_weigh(ours, theirs) for ours, theirs in _disagreements(one, other))


def _disagreements(one: Wording, other: Wording) -> Iterator[tuple[str, str]]:
    done, other_done = 0, 0
    for agreed in Indel.opcodes(one.words, other.words).as_matching_blocks():
        ours, theirs = range(done, agreed.a), range(other_done, agreed.b)
        done, other_done = agreed.a + agreed.size, agreed.b + agreed.size
        if len(ours) == len(theirs):
            for i, j in zip(ours, theirs, strict=True):
                if not one.damaged[i] and not other.damaged[j]:
                    yield one.words[i], other.words[j]
        elif not any(one.damaged[i] for i in ours) and not any(other.damaged[j] for j in theirs):
            yield "".join(one.words[i] for i in ours), "".join(other.words[j] for j in theirs)


def _weigh(ours: str, theirs: str) -> float:
    shorter, longer = sorted((ours, theirs), key=len)
    if shorter == longer:  # only divided differently
        return 0
    if not shorter:
        return 2 if len(longer) > 3 else 0
    if _NUMERAL.fullmatch(shorter) and _NUMERAL.fullmatch(longer):
        return CONTRADICTION
    if longer.startswith(shorter):  # taken for an abbreviation
        return 0.5
    distance = Levenshtein.distance(shorter, longer)
    return distance if distance * 3 < len(longer) else CONTRADICTION
