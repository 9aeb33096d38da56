"""Whether two editions are of one text."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property

from rapidfuzz.distance import Indel, LCSseq, Levenshtein

MIN_EXTANT_LETTERS = 10  # with fewer, only a catalogue can say that two texts are one
MIN_RESTORED_TEXT = 20  # letters; in a text restored to this length, half as many will do
LETTERS_PER_SLIP = 20  # how often two editors may read a letter differently
CONTRADICTION = 10  # another name or number, in slips
MIN_LATIN_LETTERS = 25  # enough to know a bilingual text by, since some editors omit the Greek
MIN_LINED_LETTERS = 30  # shorter texts are mostly formula, and are often laid out alike
MIN_COMMON_LINES = 3
MISREAD_LETTERS = 2  # in a word, where the layout shows that the stone is the same

_SPELLING = str.maketrans("vjς", "uiσ")  # habits of publishers, not of stones
_NOT_LETTERS = str.maketrans("", "", " []#-")
_SUPPLEMENT = re.compile(r"\[([^\]]*)\]")
_LINE_END = re.compile(r"[/\n]")
_NOT_CUT = re.compile(r"\([^()]*\)|[\W\d_]")
_NUMERAL = re.compile(r"c*(xc|xl|l?x*)(i+x|iu|u?i*)")


class Evidence(StrEnum):
    """Why two records may be one text, weakest first."""

    TEXT = "text"
    TM = "tm"
    CROSS_REFERENCE = "cross-reference"


class Wording:
    """A normal text, and the edition that it comes from, prepared for comparison."""

    def __init__(self, normal: str, edition: str = "") -> None:
        self._edition = edition
        latin = normal.encode("ascii", "ignore").decode()
        is_enough = len(latin.translate(_NOT_LETTERS)) >= MIN_LATIN_LETTERS
        self._folded = (latin if is_enough else normal).translate(_SPELLING)
        self.letters = self._folded.translate(_NOT_LETTERS)
        self.extant = _SUPPLEMENT.sub("", self._folded).translate(_NOT_LETTERS)

    @property
    def is_telling(self) -> bool:
        """Whether there is enough of the text to know it by."""
        halved = len(self.letters) >= MIN_RESTORED_TEXT
        return len(self.extant) >= (MIN_EXTANT_LETTERS // 2 if halved else MIN_EXTANT_LETTERS)

    @cached_property
    def words(self) -> list[str]:
        return _SUPPLEMENT.sub(r"\1", self._folded).split()

    @cached_property
    def damaged(self) -> list[bool]:
        """For each word, whether any of it is lost or restored."""
        blotted = _SUPPLEMENT.sub(lambda found: re.sub(r"\S", "#", found[1]), self._folded)
        return ["#" in word or "-" in word for word in blotted.split()]

    @cached_property
    def line_starts(self) -> list[str]:
        lines = (_NOT_CUT.sub("", line) for line in _LINE_END.split(self._edition))
        return [line[:2].lower().translate(_SPELLING) for line in lines if line]


def likeness(one: Wording, other: Wording, evidence: Evidence, one_source: bool) -> float | None:
    """The share of letters that two editions of one text have in common; None for two texts."""
    if not one.letters or not other.letters:
        return None
    # Editors restore more or less, and see more or less of the stone.
    extant = Indel.normalized_similarity(one.extant, other.extant) if one.extant else 0.0
    restored = Indel.normalized_similarity(one.letters, other.letters)
    similarity = max(extant, restored)
    size = min(len(one.extant), len(other.extant))
    slips = size / LETTERS_PER_SLIP

    if evidence is Evidence.CROSS_REFERENCE:
        alike = similarity >= 0.6
    elif evidence is Evidence.TM and not one_source:
        alike = similarity >= 0.75 and _discrepancy(one, other) <= slips + CONTRADICTION
    elif not (one.is_telling and other.is_telling) or similarity < 0.75 or extant < 0.5:
        alike = False  # copies of one text are broken in other places
    elif size < MIN_EXTANT_LETTERS:
        alike = extant >= 0.9 and restored >= 0.85 and not _discrepancy(one, other)
    elif size >= MIN_LINED_LETTERS and _same_layout(one, other):
        alike = _discrepancy(one, other, excused=MISREAD_LETTERS) <= slips
    else:
        alike = similarity >= 0.85 and extant >= 0.7 and _discrepancy(one, other) <= slips
    return similarity if alike else None


def _same_layout(one: Wording, other: Wording) -> bool:
    """Whether two editions break their lines alike, as two stones with like words seldom do."""
    lines = min(len(one.line_starts), len(other.line_starts))
    common = LCSseq.similarity(one.line_starts, other.line_starts)
    return common >= max(MIN_COMMON_LINES, 0.8 * lines)


def _discrepancy(one: Wording, other: Wording, excused: int = 0) -> float:
    """How far the words that both editors read whole disagree, in slips.

    Words that differ in no more than `excused` letters count as agreeing.
    """
    pairs = _disagreements(one, other)
    return sum(_weigh(*words) for words in pairs if Levenshtein.distance(*words) > excused)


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
    if not shorter:
        return 2 if len(longer) > 3 else 0
    if _NUMERAL.fullmatch(shorter) and _NUMERAL.fullmatch(longer):
        return CONTRADICTION
    if longer.startswith(shorter):  # taken for an abbreviation
        return 0.5
    distance = Levenshtein.distance(shorter, longer)
    return distance if distance * 3 < len(longer) else CONTRADICTION
