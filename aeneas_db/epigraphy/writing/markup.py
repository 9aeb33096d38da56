"""A Leiden edition as the markup of an EpiDoc one."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from aeneas_db.epigraphy.brackets import pair_brackets
from aeneas_db.epigraphy.gaps import LINES, UNKNOWN, Extent, measure
from aeneas_db.epigraphy.text import LacunaKind, Text
from aeneas_db.epigraphy.tokens import Kind, Token, tokenize
from aeneas_db.epigraphy.writing.source import Attributes, as_text, new_element

_DOTTED = re.compile("(?:[^\u0300-\u036f][\u0300-\u036f]*?\u0323[\u0300-\u036f]*)+")
_SYMBOL = re.compile(r"(?:\|+|@) ?\((.*)\)|\(\(:?(.*)\)\)", re.DOTALL)
_OMITTED = re.compile("[<\u2329\u3008⟨‹](\\w+)[>\u232a\u3009⟩›]")
_CORRECTED = re.compile(r"<([^<>=]*)= ?\Z")
_FIXED = {
    "(!)": "<note>sic</note>",
    "(sic)": "<note>sic</note>",
    **dict.fromkeys(
        ("vacat", "vac.", "(vac.)", "(vacat)"), '<space extent="unknown" unit="character"/>'
    ),
}


class _State(NamedTuple):
    erased: bool = False
    surplus: bool = False
    lost: bool = False
    doubtful: bool = False


class _Atom(NamedTuple):
    markup: str
    state: _State
    role: str = ""  # "abbr" or "ex" if it is part of a word


def markup_of(edition: str, text: Text) -> list[list[str]]:
    """The lines of each part of an edition, given the text that it reads as."""
    parts = _Marking(edition, text).parts
    return [[_enclosed(list(_words(line))).strip() for line in part] for part in parts]


class _Marking:
    def __init__(self, edition: str, text: Text) -> None:
        self.edition = edition
        self.text = text
        self.state = _State()
        self.doubted = {
            at
            for supplement in text.supplements
            if supplement.doubtful
            for at in range(supplement.place.start, supplement.place.end)
        }
        self.parts: list[list[list[_Atom]]] = [[]]
        self.line(0)
        for token in pair_brackets(edition, tokenize(edition)):
            self.read(token)

    def read(self, token: Token) -> None:
        kind, start, end = token
        mark = self.edition[start:end]
        self.state = _after(self.state, kind, mark)
        self.state = self.state._replace(doubtful=self.state.lost and start in self.doubted)
        if kind is Kind.PART:
            self.parts.append([])
        if kind in (Kind.LINE, Kind.PART):
            self.line(start)
        elif kind is Kind.LETTERS:
            self.add(self.letters(start, end), "abbr")
        elif kind is Kind.EXPANSION:
            self.add(_expansion(mark[1:-1]), "ex")
        elif extent := self.extent(token):
            self.add_unsupplied(_gap(extent, mark))
        elif kind is Kind.DOUBT:
            if not (self.state.doubtful or self.parts[-1][-1][-1].state.doubtful):
                self.add_unsupplied("<note>?</note>")
        elif markup := _sign(kind, mark):
            self.add(markup)

    def add(self, markup: str, role: str = "") -> None:
        self.parts[-1][-1].append(_Atom(markup, self.state, role))

    def add_unsupplied(self, markup: str) -> None:
        """What Leiden has inside square brackets, but EpiDoc outside `supplied`."""
        self.parts[-1][-1].append(_Atom(markup, self.state._replace(lost=False, doubtful=False)))

    def line(self, at: int) -> None:
        following = bisect_left(self.text.origins, at)
        around = self.text.characters[max(following - 1, 0) : following + 1]
        in_word = following > 0 and len(around) == 2 and " " not in around
        number = str(len(self.parts[-1]) + 1)
        line_break = new_element("lb", "", {"n": number, "break": "no" if in_word else None})
        self.parts[-1].append([_Atom(line_break, _State())])

    def letters(self, start: int, end: int) -> str:
        decomposed = unicodedata.normalize("NFD", self.edition[start:end])
        dotted = _DOTTED.sub(lambda run: new_element("unclear", run[0]), decomposed)
        markup = unicodedata.normalize("NFC", dotted.replace("\u0323", ""))
        corrected = _CORRECTED.search(self.edition, max(start - 100, 0), start)
        if corrected and self.edition.startswith(">", end):
            branches = new_element("corr", as_text(corrected[1])) + new_element("sic", markup)
            return new_element("choice", branches)
        return markup

    def extent(self, token: Token) -> Extent | None:
        if token.kind is not Kind.GAP:
            return {Kind.LOSS: UNKNOWN, Kind.EDGE: LINES}.get(token.kind)
        is_loss = any(
            each.place.start <= token.start < each.place.end for each in self.text.lacunae
        )
        return measure(self.edition[token.start : token.end], bracketed=True) if is_loss else None


def _after(state: _State, kind: Kind, mark: str) -> _State:
    if kind in (Kind.OPEN, Kind.CLOSE):
        return state._replace(lost=kind is Kind.OPEN)
    if kind in (Kind.ERASURE_OPEN, Kind.ERASURE_CLOSE):
        return state._replace(erased=kind is Kind.ERASURE_OPEN)
    if mark in ("{", "}"):
        return state._replace(surplus=mark == "{")
    return _State() if kind is Kind.PART else state


def _expansion(words: str) -> str:
    if not any(map(str.isalpha, words)):
        return new_element("ex")
    doubt = {"cert": "low" if words.endswith("?") else None}
    return new_element("ex", as_text(words.removesuffix("?").replace("/", "")), doubt)


def _gap(extent: Extent, mark: str) -> str:
    size: Attributes = {"quantity": str(extent.length)} if extent.length else {"extent": "unknown"}
    attributes = {
        "reason": "illegible" if set(mark) == {"+"} else "lost",
        **size,
        "unit": "line" if extent == LINES else "character",
        "precision": "low" if extent.kind is LacunaKind.ESTIMATED else None,
    }
    return new_element("gap", "", attributes)


def _sign(kind: Kind, mark: str) -> str:
    """What is neither letters nor a loss. A mark that has no element is kept in a note."""
    if kind is Kind.SPACE:
        return " "
    if kind is Kind.PUNCTUATION:
        return _FIXED.get(mark) or (f"{mark} " if len(mark) == 1 else " ")
    if kind not in (Kind.EDITORIAL, Kind.STRAY, Kind.GAP) or mark in ("{", "}") or mark[0] == "#":
        return ""
    if omitted := _OMITTED.fullmatch(mark):
        return new_element("supplied", as_text(omitted[1]), {"reason": "omitted"})
    if symbol := _SYMBOL.fullmatch(mark):
        meaning = _expansion(symbol[1] or symbol[2] or "")
        return f"<expan><abbr><am><g/></am></abbr>{meaning}</expan>"
    return _FIXED.get(mark) or new_element("note", as_text(mark))


def _words(atoms: list[_Atom]) -> Iterator[_Atom]:
    """The atoms, those of each abbreviated word made into one."""
    for _, run in groupby(atoms, lambda atom: bool(atom.role)):
        word = list(run)
        if all(atom.role != "ex" for atom in word):
            yield from word
            continue
        state = word[0].state if len({atom.state for atom in word}) == 1 else _State()
        if state != _State():
            word = [atom._replace(state=_State()) for atom in word]
        markup = ""
        for role, same in groupby(word, lambda atom: atom.role):
            inside = _enclosed(list(same))
            markup += new_element("abbr", inside) if role == "abbr" else inside
        yield _Atom(new_element("expan", markup), state)


def _enclosed(atoms: list[_Atom]) -> str:
    """Atoms joined, those in one state within one set of elements."""
    pieces = []
    for state, same in groupby(atoms, lambda atom: atom.state):
        run = "".join(atom.markup for atom in same)
        markup = inside = run.strip()
        if inside and state.lost:
            doubt = "low" if state.doubtful else None
            markup = new_element("supplied", markup, {"reason": "lost", "cert": doubt})
        if inside and state.surplus:
            markup = new_element("surplus", markup)
        if inside and state.erased:
            markup = new_element("del", markup, {"rend": "erasure"})
        pieces.append(run.replace(inside, markup) if inside else run)
    return "".join(pieces)
