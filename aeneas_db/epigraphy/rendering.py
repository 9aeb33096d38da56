"""An EpiDoc edition rendered as Leiden."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from aeneas_db.epigraphy.tei import Element, name_of, words_of
from aeneas_db.epigraphy.typesetting import UNKNOWN_GAP, Condition, Piece, Sort, literal, typeset
from aeneas_db.epigraphy.vocabulary import (
    NOT_TEXT,
    WRAPPERS,
    distance_from_stone,
    gap_mark,
    is_expansion,
)
from aeneas_db.errors import AeneasError

MAX_EDITION_DEPTH = 100  # keeps within Python's limit on recursion

_NOT_EDITIONS = ("apparatus", "bibliography", "commentary", "translation")
_INTERPUNCTS = re.compile("stop|punct|middot|point|dot", re.IGNORECASE)
_UNRESOLVED = "(- - -)"
_SPACED = re.compile(r"\s+|\S+")
_LETTER = re.compile(r"[^\W\d_][\u0300-\u036f]*")


def render(editions: Sequence[Element]) -> tuple[str, list[str]]:
    """The Leiden for the parts of one text, and what in them was not understood."""
    rendering = _Rendering()
    rendering.editions(editions)
    return typeset(rendering.pieces), rendering.problems


class Origin(NamedTuple):
    """What a piece of the Leiden renders: an element, or the text at its start or after it."""

    element: Element
    part: Literal["whole", "text", "tail"]


def trace(editions: Sequence[Element]) -> list[tuple[Piece, Origin]]:
    """The pieces that `render` sets, each with its place in the XML."""
    tracing = _Tracing(editions[0])
    tracing.editions(editions)
    return list(zip(tracing.pieces, tracing.origins, strict=True))


class _Rendering:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.problems: list[str] = []
        self.condition = Condition()
        self.within: list[str] = []  # the names of the open elements
        self.has_lines = False
        self.after_expansion = False
        self.word_start = 0

    def editions(self, editions: Sequence[Element]) -> None:
        for edition in editions:
            self.add(Sort.PART)
            self.has_lines = next(edition.iter("{*}lb"), None) is not None
            self.element(edition)

    def add(self, sort: Sort, text: str = "") -> None:
        self.pieces.append(Piece(sort, text, self.condition))
        self.after_expansion &= sort is Sort.MARK

    def text(self, text: str | None) -> None:
        for word in _SPACED.findall(literal(text or "")):
            if word.isspace():
                self.add(Sort.SPACE)
            elif "unclear" in self.within:
                self.add(Sort.LETTERS, _LETTER.sub("\\g<0>\N{COMBINING DOT BELOW}", word))
            else:
                self.add(Sort.LETTERS, word)

    def element(self, element: Element) -> None:
        name = name_of(element)
        if name in NOT_TEXT:
            return
        if name not in _HANDLERS and name not in WRAPPERS:
            self.report(element, f"<{name}> is not understood; its text is kept")
        if len(self.within) >= MAX_EDITION_DEPTH:
            raise AeneasError(f"the edition is nested over {MAX_EDITION_DEPTH} elements deep")
        self.within.append(name)
        _HANDLERS.get(name, _Rendering.content)(self, element)
        self.within.pop()

    def content(self, element: Element) -> None:
        self.text(element.text)
        for child in element:
            self.element(child)
            self.text(child.tail)

    def report(self, element: Element, problem: str) -> None:
        self.problems.append(f"line {element.sourceline}: {problem}")

    @contextmanager
    def under(self, **changes: bool) -> Iterator[None]:
        outside = self.condition
        self.condition = outside._replace(**changes)
        yield
        self.condition = outside

    def between(self, opening: str, element: Element, closing: str) -> None:
        self.add(Sort.MARK, opening)
        self.content(element)
        self.add(Sort.MARK, closing)

    def aside(self, opening: str, element: Element, closing: str) -> None:
        """Words of the editor's, which are not on the stone; a line break among them is."""
        if words := words_of(element):
            self.add(Sort.MARK, opening + literal(words) + closing)
        for line_break in element.iter("{*}lb"):
            self.line(line_break)

    def division(self, element: Element) -> None:
        if element.get("type") not in _NOT_EDITIONS:
            self.add(Sort.PART)
            self.content(element)
            self.add(Sort.PART)

    def block(self, element: Element) -> None:
        runs_on = self.has_lines and name_of(element) in ("l", "lg")
        self.add(Sort.SPACE if runs_on else Sort.LINE)
        self.content(element)
        self.add(Sort.SPACE)

    def line(self, element: Element) -> None:
        if element.get("break") == "no" or element.get("type") in ("inWord", "worddiv"):
            self.add(Sort.LINE_IN_WORD)
        elif name_of(element) == "lb" or not self.in_word:
            self.add(Sort.LINE)

    def milestone(self, element: Element) -> None:
        if element.get("break") == "no":
            self.add(Sort.LINE_IN_WORD)

    @property
    def in_word(self) -> bool:
        return "w" in self.within or "expan" in self.within

    def sign(self, mark: str) -> None:
        """A symbol or a blank, which parts words unless it stands inside one."""
        margin = [] if self.in_word else [Piece(Sort.SPACE)]
        self.pieces += [*margin, Piece(Sort.MARK, mark, self.condition), *margin]

    def glyph(self, element: Element) -> None:
        reference = element.get("ref", "").rpartition("#")[2]
        name = element.get("type") or reference or words_of(element) or "symbol"
        if _INTERPUNCTS.search(name) or name == "·":
            if not self.in_word:
                self.sign("·")
        elif "expan" not in self.within:
            self.sign(f"(({literal(' '.join(name.split()))}))")

    def word(self, element: Element) -> None:
        self.word_start = len(self.pieces)
        self.content(element)

    def expan(self, element: Element) -> None:
        resolved = any(map(is_expansion, element.iter("{*}ex", "{*}supplied")))
        if not resolved and "abbr" in self.within:
            self.ex(element)
            return
        if self.after_expansion and self._begins_word(element):
            self.add(Sort.SPACE)
        if resolved or element.find("{*}abbr") is None:
            self.content(element)
        else:  # older files leave the added letters bare beside <abbr>
            self.bare_expansion(element.text)
            for child in element:
                self.element(child)
                self.bare_expansion(child.tail)
        self.after_expansion = True

    def _begins_word(self, expan: Element) -> bool:
        """Whether an abbreviation that touches the last one is a word of its own."""
        if words_of(expan) == "que":
            return False
        if "w" in self.within:
            return len(self.pieces) == self.word_start
        if not expan.text and len(expan) and name_of(expan[0]) == "ex":
            return False
        previous = expan.getprevious()
        return previous is not None and name_of(previous) in ("expan", "name", "persName")

    def bare_expansion(self, text: str | None) -> None:
        if text and not text.isspace():
            self.add(Sort.MARK, f"({literal(' '.join(text.split()))})")

    def abbr(self, element: Element) -> None:
        self.content(element)
        if "expan" not in self.within and not any(map(is_expansion, element.iter())):
            self.add(Sort.MARK, _UNRESOLVED)

    def ex(self, element: Element) -> None:
        if _LETTER.search(words_of(element)):
            self.aside("(", element, "?)" if element.get("cert") == "low" else ")")
        else:
            self.add(Sort.MARK, _UNRESOLVED)

    def supplied(self, element: Element) -> None:
        reason = element.get("reason")
        if reason == "abbreviation":
            self.ex(element)
        elif reason == "omitted":
            self.aside("<", element, ">")
        elif reason in ("subaudible", "explanation"):
            self.aside("(:scil. ", element, ")")
        elif "previouseditor" in element.get("evidence", ""):
            self.content(element)
        else:
            if reason not in (None, "lost", "undefined", "illegible", "damage"):
                self.report(element, f"<supplied reason={reason!r}> is read as lost")
            with self.under(lost=True, doubtful=element.get("cert") == "low"):
                self.content(element)

    def gap(self, element: Element) -> None:
        if element.get("reason") == "omitted":
            self.add(Sort.MARK, f"<{UNKNOWN_GAP}>")
        elif mark := gap_mark(element):
            with self.under(lost=self.condition.lost or set(mark) != {"+"}):
                self.add(Sort.GAP, mark)

    def deletion(self, element: Element) -> None:
        with self.under(erased=True):
            self.content(element)

    def addition(self, element: Element) -> None:
        over = element.get("place") == "overstrike" or "subst" in self.within
        self.between("«" if over else "`", element, "»" if over else "´")

    def substitution(self, element: Element) -> None:
        """What the stone has now. To keep the older letters too would garble the word."""
        replaced = element.find("{*}add") is not None
        for child in element:
            if replaced and name_of(child) == "del":
                if words := words_of(child):
                    self.add(Sort.MARK, f"(:over {literal(words)})")
            else:
                self.element(child)

    def choice(self, element: Element) -> None:
        """Follow the branch that has the stone's letters, and note the editor's beside it."""
        branches = sorted((child for child in element if name_of(child)), key=distance_from_stone)
        if branches:
            if name_of(branches[0]) in ("sic", "abbr"):
                self.content(branches[0])
            else:
                self.element(branches[0])
        for branch in branches[1:]:
            if name_of(branch) in ("corr", "reg", "expan", "ex") and (words := words_of(branch)):
                self.add(Sort.MARK, f"(:{literal(words)})")

    def apparatus(self, element: Element) -> None:
        for reading in (*element.iterfind("{*}lem"), *element.iter("{*}lem", "{*}rdg"))[:1]:
            self.content(reading)

    def sic(self, element: Element) -> None:
        self.content(element)
        self.add(Sort.MARK, "(!)")

    def note(self, element: Element) -> None:
        if remark := {"sic": "(!)", "!": "(!)", "?": "(?)"}.get(words_of(element)):
            self.add(Sort.MARK, remark)


class _Tracing(_Rendering):
    def __init__(self, outermost: Element) -> None:
        super().__init__()
        self.origins: list[Origin] = []
        self.innermost = outermost
        self.next_text = Origin(outermost, "text")

    def credit(self, origin: Origin | None = None) -> None:
        """Give an origin to the pieces that have none yet."""
        origin = origin or Origin(self.innermost, "whole")
        self.origins += [origin] * (len(self.pieces) - len(self.origins))

    def text(self, text: str | None) -> None:
        self.credit()
        super().text(text)
        self.credit(self.next_text)

    def content(self, element: Element) -> None:
        self.next_text = Origin(element, "text")
        super().content(element)

    def element(self, element: Element) -> None:
        self.credit()
        outer, self.innermost, self.next_text = self.innermost, element, Origin(element, "text")
        super().element(element)
        self.credit()
        self.innermost, self.next_text = outer, Origin(element, "tail")


_HANDLERS: dict[str, Callable[[_Rendering, Element], None]] = {
    **dict.fromkeys(("div", "div1", "div2", "div3"), _Rendering.division),
    **dict.fromkeys(("ab", "p", "lg", "l", "list", "item"), _Rendering.block),
    **dict.fromkeys(("lb", "cb", "pb"), _Rendering.line),
    **dict.fromkeys(("corr", "reg"), lambda self, element: self.between("⌜", element, "⌝")),
    "abbr": _Rendering.abbr,
    "add": _Rendering.addition,
    "app": _Rendering.apparatus,
    "certainty": lambda self, _: self.add(Sort.MARK, "(?)"),
    "choice": _Rendering.choice,
    "del": _Rendering.deletion,
    "ex": _Rendering.ex,
    "expan": _Rendering.expan,
    "g": _Rendering.glyph,
    "gap": _Rendering.gap,
    "milestone": _Rendering.milestone,
    "note": _Rendering.note,
    "sic": _Rendering.sic,
    "space": lambda self, _: self.sign("(vac.)"),
    "subst": _Rendering.substitution,
    "supplied": _Rendering.supplied,
    "surplus": lambda self, element: self.between("{", element, "}"),
    "w": _Rendering.word,
}

EDITION_ELEMENTS = frozenset(_HANDLERS) | WRAPPERS
