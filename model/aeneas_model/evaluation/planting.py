"""Errors of the kinds that editors make, planted in supplements and dates."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.training.corpus import Entry

SHARE = 0.05  # of the supplements, and of the dates
DATES_APART = 150  # years between two ranges that are swapped, at least

_SUPPLEMENT = re.compile(r"\[([^\]]*)\]")
_ENDINGS = (("us", "o", "i", "um"), ("a", "ae", "am"), ("is", "i", "em", "e"), ("orum", "is", "os"))
_NUMERALS = (
    "ii",
    "iii",
    "iiii",
    "v",
    "vi",
    "vii",
    "viii",
    "x",
    "xi",
    "xii",
    "xv",
    "xx",
    "xxx",
    "xl",
)
_TITLES = (
    *("aug", "caes", "cos", "procos", "imp", "leg", "praef", "trib", "proc", "mil", "vet", "dec"),
    *("pont", "iivir", "aed", "pio", "felici", "invicto", "maximo", "max", "germ", "parth"),
)
_FEWEST_USES = 5  # of a supplement, for it to count as a formula


@dataclass(frozen=True)
class Edition:
    text: str
    supplements: list[tuple[int, int]]
    planted: list[bool]


class Planter:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """The entries give the formulae."""
        uses = Counter(s for entry in entries for s in _SUPPLEMENT.findall(entry.text))
        self._formulae = defaultdict(list)
        for formula, count in sorted(uses.items()):
            if count >= _FEWEST_USES:
                self._formulae[len(formula)].append(formula)
        self._random = Random(0)

    def edition(self, entry: Entry) -> Edition:
        text, supplements, planted = "", [], []
        pieces = _SUPPLEMENT.split(entry.text)
        for before, letters, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            text += before
            wrong = self._random.random() < SHARE and self._spoil(letters, text[-1:], after[:1])
            supplements.append((len(text), len(text) + len(wrong or letters)))
            planted.append(bool(wrong))
            text += wrong or letters
        return Edition(text + pieces[-1], supplements, planted)

    def _spoil(self, letters: str, before: str, after: str) -> str | None:
        """One kind of error of those that fit, then one error of that kind."""
        kinds = [
            [
                wrong
                for wrong in kind
                if abs(len(wrong) - len(letters)) <= 1 + len(letters) // 5
                and ALPHABET.as_cut(wrong) != ALPHABET.as_cut(letters)
            ]
            for kind in (
                self._formulae[len(letters)],
                _other_endings(letters, after),
                _other_words(letters, before, after, _NUMERALS),
                _other_words(letters, before, after, _TITLES),
            )
        ]
        kinds = [kind for kind in kinds if kind]
        return self._random.choice(self._random.choice(kinds)) if kinds else None


def swap_dates(entries: Sequence[Entry]) -> list[tuple[tuple[int, int], bool]]:
    """For dated entries, each one's range and whether it is another's."""
    random, spans = Random(0), [entry.years for entry in entries if entry.years]
    dates = []
    for first, last in spans:
        chosen = random.random() < SHARE
        far = (
            [(a, b) for a, b in spans if max(a - last, first - b) >= DATES_APART] if chosen else []
        )
        dates.append((random.choice(far), True) if far else ((first, last), False))
    return dates


def _other_endings(letters: str, after: str) -> Iterator[str]:
    for family in _ENDINGS:
        for ending in family:
            for found in re.finditer(rf"(?<! ){ending}(?= |$)", letters + after.strip()):
                if found.end() <= len(letters):
                    yield from (_replaced(letters, found, other) for other in family)


def _other_words(letters: str, before: str, after: str, words: Sequence[str]) -> Iterator[str]:
    for found in re.finditer(r"\S+", letters):
        is_whole = (found.start() or not before.strip()) and (
            found.end() < len(letters) or not after.strip()
        )
        if is_whole and found[0] in words:
            yield from (_replaced(letters, found, other) for other in words)


def _replaced(letters: str, found: re.Match[str], other: str) -> str:
    return letters[: found.start()] + other + letters[found.end() :]
