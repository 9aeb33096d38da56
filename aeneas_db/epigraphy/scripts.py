"""Letters and the scripts that they belong to."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from aeneas_db.epigraphy.text import LOST_LETTER, LOST_STRETCH, Text

LATIN = "Latin"

# Ligatures and barred letters, which Unicode does not decompose.
_UNDECOMPOSED = str.maketrans(
    {"æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "ŧ": "t", "ƀ": "b", "ı": "i", "ꟾ": "i"}
)
_WORD_OR_LOSS = re.compile(f"[{LOST_LETTER}{LOST_STRETCH}]+|[^{LOST_LETTER}{LOST_STRETCH} ]+")


@lru_cache(maxsize=4096)
def plain_letters(character: str) -> str:
    """The lower-case letters that a character stands for, without diacritics; often one or none."""
    if unicodedata.category(character) == "Lm":
        return ""
    if character in "ϲϹ":  # Unicode would make every lunate sigma a final one
        return "σ"
    lowered = unicodedata.normalize("NFKD", character).lower().translate(_UNDECOMPOSED)
    return "".join(letter for letter in lowered if unicodedata.category(letter) in ("Ll", "Lo"))


def main_script(text: Text) -> str | None:
    """The script of most of the letters: "Latin", "Greek", "Hebrew" and so on."""
    return _commonest_script(text.characters)


def latin_positions(text: Text) -> list[int]:
    """The indexes into `text.characters` that make up the Latin of a possibly bilingual text."""
    characters = text.characters
    if characters.isascii():
        return list(range(len(characters)))
    units = list(_WORD_OR_LOSS.finditer(characters))
    scripts = [_commonest_script(unit[0]) for unit in units]
    before, after = _carried_on(scripts), _carried_on(scripts[::-1])[::-1]
    positions: list[int] = []
    for index, unit in enumerate(units):
        touching = {
            scripts[other]
            for other in (index - 1, index + 1)
            if 0 <= other < len(units) and not scripts[index] and _touch(unit, units[other])
        }
        if LATIN in (before[index], after[index]) and touching <= {LATIN}:
            space = characters.find(" ", positions[-1], unit.start()) if positions else -1
            positions += [space] * (space >= 0)
            positions += range(*unit.span())
    return positions


def _touch(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.end() == other.start() or other.end() == one.start()


def _carried_on(scripts: list[str | None]) -> list[str | None]:
    """Give each loss the script of the last word before it."""
    last = None
    return [last := script or last for script in scripts]


def _commonest_script(characters: str) -> str | None:
    counts: Counter[str] = Counter()
    for character, count in Counter(characters).items():
        if character not in (" ", LOST_LETTER, LOST_STRETCH):
            counts[_script(character)] += count
    return max(counts, key=counts.__getitem__, default=None)


@lru_cache(maxsize=4096)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "UNKNOWN").split()
    if name[0] == "ROMAN":  # the reversed C of numerals
        return LATIN
    return " ".join(name[: 2 if name[0] == "OLD" else 1]).title()
