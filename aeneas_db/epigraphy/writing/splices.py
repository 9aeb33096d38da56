"""The least that must change in a Leiden edition for it to have a reading.

Words that stay the same keep their capitals and expansions, and every line break stays.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from aeneas_db.epigraphy.brackets import pair_brackets
from aeneas_db.epigraphy.text import LOST_STRETCH, Lacuna, LacunaKind, Text
from aeneas_db.epigraphy.tokens import Kind, Token, tokenize
from aeneas_db.epigraphy.writing.changes import Reading, parts_words
from aeneas_db.errors import AeneasError

_LOSSES = (Kind.GAP, Kind.LOSS, Kind.EDGE)
_BRACKETS = (Kind.OPEN, Kind.CLOSE, Kind.ERASURE_OPEN, Kind.ERASURE_CLOSE)
_WORD = re.compile(r"\S+")
_LETTER = re.compile(r".[\u0300-\u036f]*")
_NUMERAL = re.compile("m*(c[md]|d?c{0,4})(x[cl]|l?x{0,4})(i[xv]|v?i{0,4})")
_SMALL_NUMERAL = re.compile("[ivxl]{2,}")  # `di`, `cl` and `v` are as often words
_JOINED = "+"  # stands for the letters beside a reading that belong to its first or last word

Span = tuple[int, int]


class Splice(NamedTuple):
    """Supplied letters in place of a slice of the edition, within one line."""

    start: int
    end: int
    letters: str


class Break(NamedTuple):
    """A line break, somewhere in a slice of the edition, that must now join or part words."""

    start: int
    end: int
    in_word: bool


class Plan:
    def __init__(self, edition: str, text: Text, reading: Reading) -> None:
        self.edition = edition
        self.text = text
        self.reading = reading
        self.tokens = pair_brackets(edition, tokenize(edition))
        self.splices: list[Splice] = []
        self.breaks: list[Break] = []
        self._line_ends = sorted(t.start for t in self.tokens if t.kind in (Kind.LINE, Kind.PART))
        if lacuna := reading.lacuna(text):
            self._fill(lacuna)
        else:
            self._reword()

    def _fill(self, lacuna: Lacuna) -> None:
        marks = [
            self._without_brackets(token)
            for token in self.tokens
            if token.kind in _LOSSES and lacuna.place.start <= token.start < lacuna.place.end
        ]
        letters = self._cased(self.reading.fitted(self.text), lacuna.start, lacuna.end)
        if lacuna.kind is LacunaKind.START:
            _, at = marks[-1]
            self.splices.append(Splice(at, at, letters.removeprefix(LOST_STRETCH)))
        elif lacuna.kind is LacunaKind.END:
            at, _ = marks[0]
            self.splices.append(Splice(at, at, letters.removesuffix(LOST_STRETCH)))
        else:
            self._spread(letters, marks, lacuna.start, lacuna.end)
            self._settle_doubts(marks[0][0], marks[-1][1])

    def _without_brackets(self, loss: Token) -> Span:
        """A loss that a bracket only implies is at the bracket's inner side."""
        mark = self.edition[loss.start : loss.end]
        return loss.start + mark.startswith("["), loss.end - mark.endswith("]")

    def _reword(self) -> None:
        start, end, _ = self.reading
        words = [word.span() for word in _WORD.finditer(self.text.characters, start, end)]
        old, new = self.text.characters[start:end], self.reading.fitted(self.text)
        matcher = SequenceMatcher(a=self._in_context(old), b=self._in_context(new), autojunk=False)
        for action, first, last, *taken in matcher.get_opcodes():
            if action != "equal":
                self._change_words(words, first, last, new.split(" ")[slice(*taken)])
        self._settle_doubts(self.text.origins[start], self._letter(end - 1)[1])

    def _in_context(self, letters: str) -> list[str]:
        """The words, such that one that begins or ends outside the reading equals only its like."""
        before = "" if parts_words(self.text, self.reading.start - 1) else _JOINED
        after = "" if parts_words(self.text, self.reading.end) else _JOINED
        return f"{before}{letters}{after}".split(" ")

    def _change_words(self, words: list[Span], first: int, last: int, new: list[str]) -> None:
        if first == last:
            letters = self._cased(" ".join(new), 0, 0)
            if first < len(words):
                at = self.text.origins[words[first][0]]
                self.splices.append(Splice(at, at, f"{letters} "))
            else:
                at = self._past_expansions(self._letter(words[-1][1] - 1)[1], Kind.DOUBT)
                self.splices.append(Splice(at, at, f" {letters}"))
        elif last - first == len(new) and all(new):
            for (start, end), word in zip(words[first:last], new, strict=True):
                self._replace(start, end, word)
        else:
            self._replace(words[first][0], words[last - 1][1], " ".join(new))

    def _replace(self, start: int, end: int, letters: str) -> None:
        """An expansion goes with the letters that it follows, even from outside their brackets."""
        old = (self._letter(at) for at in range(start, end) if self.text.characters[at] != " ")
        spans = [
            (first, self._past_expansions(last, Kind.DOUBT, *_BRACKETS)) for first, last in old
        ]
        self._spread(self._cased(letters, start, end), spans, start, end)

    def _letter(self, index: int) -> Span:
        letter = _LETTER.match(self.edition, self.text.origins[index])
        assert letter
        return letter.span()

    def _past_expansions(self, at: int, *passing: Kind) -> int:
        expansions = (t for t in self._following(at, *passing) if t.kind is Kind.EXPANSION)
        return max((expansion.end for expansion in expansions), default=at)

    def _following(self, at: int, *kinds: Kind) -> Iterator[Token]:
        """The expansions, and tokens of other kinds, that come straight after an offset."""
        for token in self.tokens:
            if token.start == at and token.kind in (Kind.EXPANSION, *kinds):
                yield token
                at = token.end

    def _settle_doubts(self, start: int, end: int) -> None:
        """A question mark was about the old reading."""
        end = max((token.end for token in self._following(end, Kind.DOUBT)), default=end)
        for token in self.tokens:
            if token.kind is Kind.DOUBT and start <= token.start < end:
                covered = any(each.start <= token.start < each.end for each in self.splices)
                self.splices += [] if covered else [Splice(token.start, token.end, "")]

    def _spread(self, letters: str, old: list[Span], start: int, end: int) -> None:
        """Share letters among the lines of the old ones, which are characters `start` to `end`."""
        by_line = groupby(old, lambda span: bisect_left(self._line_ends, span[0]))
        lines = [(spans[0][0], spans[-1][1]) for spans in (list(line) for _, line in by_line)]
        before, after = (" " if parts_words(self.text, at) else _JOINED for at in (start - 1, end))
        done = 0
        for (first, last), (following, _) in pairwise(lines):
            width = bisect_left(self.text.origins, last) - bisect_left(self.text.origins, first)
            was_in_word = self._joins_word(last, following)
            around = f"{before}{letters}{after}"
            spaces = [at for at in range(done, len(letters) + 1) if " " in around[at : at + 2]]
            cut = max(min(done + width, len(letters) - 1), done)
            if spaces and not was_in_word:
                cut = min((at in (0, len(letters)), abs(at - cut), at) for at in spaces)[2]
            if (cut not in spaces) != was_in_word:
                self._rebreak(last, following, in_word=not was_in_word)
            self.splices.append(Splice(first, last, letters[done:cut].rstrip()))
            done = cut + letters.startswith(" ", cut)
        self.splices.append(Splice(*lines[-1], letters[done:]))
        if letters.startswith(" "):
            self._part_words(self.text.origins[start - 1] + 1, lines[0][0])
        if letters.endswith(" "):
            self._part_words(lines[-1][1], self.text.origins[end])

    def _part_words(self, start: int, end: int) -> None:
        """A space at a reading's end also changes a line break beside it."""
        if bisect_left(self._line_ends, start) < bisect_left(self._line_ends, end):
            self._rebreak(start, end, in_word=False)

    def _rebreak(self, start: int, end: int, *, in_word: bool) -> None:
        if any(token.kind is Kind.PART and start <= token.start < end for token in self.tokens):
            raise AeneasError("it would run a word from one part of the text into the next")
        self.breaks.append(Break(start, end, in_word))

    def _joins_word(self, start: int, end: int) -> bool:
        kinds = {token.kind for token in self.tokens if start <= token.start < end}
        return Kind.HYPHEN in kinds or kinds.isdisjoint((Kind.SPACE, Kind.PUNCTUATION, Kind.PART))

    def _cased(self, letters: str, start: int, end: int) -> str:
        """Capitals for numerals, and where the words in characters `start` to `end` had them."""
        characters, origins = self.text.characters, self.text.origins
        old = _WORD.finditer(characters, start, end)
        capitals = [self.edition[origins[word.start()]].isupper() for word in old]
        words = letters.split(" ")
        before = characters[:start].rpartition(" ")[2] if start < end else ""
        after = characters[end:].partition(" ")[0] if start < end else ""
        wholes = f"{before}{letters}{after}".split(" ")
        return " ".join(
            _with_capitals(word, whole, bool(capital))
            for word, whole, capital in zip_longest(words, wholes, capitals[: len(words)])
        )


def _with_capitals(letters: str, whole_word: str, had_capital: bool) -> str:
    if _NUMERAL.fullmatch(whole_word) and (had_capital or _SMALL_NUMERAL.fullmatch(whole_word)):
        return letters.upper()
    return letters.capitalize() if had_capital else letters
