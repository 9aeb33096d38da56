"""Texts cut into runs of one style, which templates escape and set."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from aeneas_db.epigraphy.scripts import plain_letters
from aeneas_db.epigraphy.tokens import Kind, tokenize
from aeneas_db.store.decisions import Question

_SHADES = 5  # as in site.css
_LEAD, _EXCERPT = 110, 320  # characters before an excerpt's first mark, and in all
_BESIDE = 22  # characters on each side of a hypothesis
_TELLING_LETTERS = 5  # a shorter word is marked as shared only together with its neighbour
_SPELLING = str.maketrans("vj", "ui")
_WORD = re.compile(r"\S+")
_EXPANSION = re.compile(r"\([^()]*\)")


class Run(NamedTuple):
    text: str
    style: str = ""  # CSS classes
    question: str | None = None  # the key of what it links to


class Mark(NamedTuple):
    start: int
    end: int
    style: str
    question: str | None = None


class Line(NamedTuple):
    runs: list[Run]
    hyphenated: bool  # its last word goes on in the next
    ends_part: bool


def lines(leiden: str, questions: Iterable[Question]) -> list[Line]:
    """An edition's lines, with links to its gaps and flags."""
    tokens = tokenize(leiden)
    marks = [Mark(t.start, t.end, "expansion") for t in tokens if t.kind is Kind.EXPANSION]
    marks += [Mark(t.start, t.end, "hyphen") for t in tokens if t.kind is Kind.HYPHEN]
    looks = _looks(len(leiden), [*marks, *_places(questions)])
    found, start = [], 0
    for end in (token for token in tokens if token.kind in (Kind.LINE, Kind.PART)):
        in_word = leiden[end.start : end.end] in "/|" and looks[end.start - 1].style != "hyphen"
        runs = _runs(leiden[start : end.start], looks[start : end.start])
        found.append(Line(runs, in_word and bool(runs), end.kind is Kind.PART))
        start = end.end
    return [*found, Line(_runs(leiden[start:], looks[start:]), False, False)]


def around(leiden: str, question: Question) -> list[Run]:
    """The neighbourhood of a supplement, or the start of the edition."""
    return _excerpt(leiden, [mark._replace(question=None) for mark in _places([question])])


def beside(normal: str, start: int, end: int) -> tuple[str, str]:
    """The few whole words of the normal text on either side of a gap, without brackets."""
    before, after = (re.sub(r"[][]", "", side) for side in (normal[:start], normal[end:]))
    if len(before) > _BESIDE:
        before = before[-_BESIDE:].split(" ", 1)[-1]
    if len(after) > _BESIDE:
        after = after[:_BESIDE].rsplit(" ", 1)[0]
    return before, after


def sharing(leiden: str, other: str) -> list[Run]:
    """An excerpt, marked where its wording is the other edition's too."""
    theirs = [word for word, _ in _words(other)]
    pairs, telling = set(pairwise(theirs)), {w for w in theirs if len(w) >= _TELLING_LETTERS}
    words = _words(leiden)
    marks = [Mark(*found.span(), "shared") for word, found in words if word in telling]
    marks += (
        Mark(first.start(), last.end(), "shared")
        for (one, first), (two, last) in pairwise(words)
        if (one, two) in pairs
    )
    return _excerpt(leiden, marks)


def containing(leiden: str, search: str) -> list[Run]:
    """An excerpt with the words of a search marked, whether expanded or as on the stone."""
    wanted = [word + (".*" if found[0].endswith("*") else "") for word, found in _words(search)]
    pattern = re.compile("|".join(wanted))  # words are letters alone
    marks = [
        Mark(*found.span(), "shared")
        for word, found in _words(leiden)
        if pattern.fullmatch(word) or pattern.fullmatch(_plain(_EXPANSION.sub("", found[0])))
    ]
    return _excerpt(leiden, marks if wanted else [])


def shaded(text: str, weights: Sequence[float], restored: Sequence[int] = ()) -> list[Run]:
    looks = [
        Run("", f"shade-{round(weight * _SHADES)}" + " restored" * (at in restored))
        for at, weight in enumerate(weights)
    ]
    return _runs(text, looks)


def _places(questions: Iterable[Question]) -> list[Mark]:
    return [
        Mark(start - 1, start - 1 + length, "gap" if q.kind == "gap" else "doubt", q.question)
        for q in questions
        if (start := q.edition_start) and (length := q.edition_length)
    ]


def _excerpt(text: str, marks: Sequence[Mark]) -> list[Run]:
    first = min(marks, default=Mark(0, 0, ""))
    start = text.rfind(" ", 0, max(min(first.start - _LEAD, len(text) - _EXCERPT), 0)) + 1
    end = text.find(" ", max(start + _EXCERPT, first.end))
    end = len(text) if end < 0 else end
    runs = _runs(text[start:end], _looks(end, marks)[start:])
    return [Run("… ")] * (start > 0) + runs + [Run(" …")] * (end < len(text))


def _looks(length: int, marks: Iterable[Mark]) -> list[Run]:
    """A textless run for each character; a later mark covers an earlier one."""
    looks = [Run("")] * length
    for start, end, style, question in marks:
        looks[start:end] = [Run("", style, question)] * len(looks[start:end])
    return looks


def _runs(text: str, looks: Sequence[Run]) -> list[Run]:
    groups = groupby(zip(text, looks, strict=False), key=lambda pair: pair[1])
    return [look._replace(text="".join(c for c, _ in group)) for look, group in groups]


def _words(text: str) -> list[tuple[str, re.Match[str]]]:
    return [(word, found) for found in _WORD.finditer(text) if (word := _plain(found[0]))]


def _plain(written: str) -> str:
    return "".join(map(plain_letters, written)).translate(_SPELLING)
