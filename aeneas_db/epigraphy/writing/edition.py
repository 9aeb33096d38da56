"""A reading written into the markup of an EpiDoc edition.

The change is planned on the Leiden that the markup renders as, and traced back to the file.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from aeneas_db.epigraphy.epidoc import edition_divs
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.rendering import Origin, trace
from aeneas_db.epigraphy.tei import Element, name_of
from aeneas_db.epigraphy.typesetting import Piece, Sort, typeset
from aeneas_db.epigraphy.writing.changes import Reading
from aeneas_db.epigraphy.writing.edits import Edit
from aeneas_db.epigraphy.writing.source import Attributes, Source, new_element, with_attributes
from aeneas_db.epigraphy.writing.splices import Break, Plan, Splice
from aeneas_db.errors import AeneasError

_UNTRACEABLE = "its place cannot be found in the markup"
_LINE_BREAKS = ("lb", "cb", "pb", "milestone")
# These stay when the letters in or around them go. A comment has no name.
_LAYOUT = ("", "ab", "anchor", "div", "div1", "div2", "l", "lg", "p", *_LINE_BREAKS)


class _Sign(NamedTuple):
    """A letter, gap or editorial mark, in both the Leiden and the file."""

    sort: Sort
    offset: int  # in the Leiden
    start: int  # with `end`, in the file
    end: int
    parent: Element


class Edition:
    """The markup of the one inscription in a file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.divisions = edition_divs(source.root) or [source.root]
        traced = trace(self.divisions)
        self.leiden = typeset([piece for piece, _ in traced])
        self.text = read_leiden(self.leiden)
        self._signs: list[_Sign] = []
        offset = 0
        for origin, same in groupby(traced, lambda pair: pair[1]):
            for sort, written, place in self._written(origin, [piece for piece, _ in same]):
                offset = self.leiden.index(written, offset)
                if place:
                    self._signs.append(_Sign(sort, offset, *place, _parent(origin)))
                offset += len(written)

    def _written(
        self, origin: Origin, pieces: list[Piece]
    ) -> Iterator[tuple[Sort, str, tuple[int, int] | None]]:
        """Each letter or mark, with its place in the file; a letter of an entity has none."""
        if origin.part == "whole":
            start, *_, end = self.source.extents[origin.element]
            yield from ((sort, text, (start, end)) for sort, text, _ in pieces if text)
        else:
            letters = [letter for piece in pieces for letter in piece.text if letter.isalpha()]
            places = list(self.source.letters(origin))
            for index, letter in enumerate(letters):
                yield Sort.LETTERS, letter, places[index] if len(places) == len(letters) else None

    def with_reading(self, reading: Reading, credit: Attributes) -> "Edition":
        """The edition with a reading, in `supplied` elements that carry the given attributes."""
        plan = Plan(self.leiden, self.text, reading)
        edits = [edit for splice in plan.splices for edit in self._spliced(splice)]
        edits += (edit for line_break in plan.breaks for edit in self._rebroken(line_break))
        reworded = Edition(self.source.edited(dict.fromkeys(edits)))
        reading.check(self.text, reworded.text)
        end = reading.start + len(reading.fitted(self.text))
        credited = Edition(reworded.source.edited(reworded._credited(reading.start, end, credit)))
        reading.check(self.text, credited.text)
        return credited

    def _spliced(self, splice: Splice) -> Iterator[Edit]:
        if splice.start == splice.end:
            yield self._inserted(splice)
        elif old := [sign for sign in self._signs if splice.start <= sign.offset < splice.end]:
            yield from self._replaced(old, splice.letters)
        elif splice.letters:
            raise AeneasError(_UNTRACEABLE)

    def _inserted(self, splice: Splice) -> Edit:
        """Words go before the next sign or after the last, outside its abbreviation or name."""
        following = [sign for sign in self._signs if sign.offset == splice.start]
        earlier = [sign for sign in self._signs if sign.offset < splice.start]
        if following and splice.letters.endswith(" "):
            sign = following[0]
            at = self._before_tags(sign.start, _inside_supplied(sign.parent))
        elif earlier:
            sign = earlier[-1]
            at = self._after_tags(sign.end, _inside_supplied(sign.parent))
        else:
            raise AeneasError(_UNTRACEABLE)
        return Edit(at, at, _supplied(splice.letters, sign.parent))

    def _replaced(self, old: list[_Sign], letters: str) -> Iterator[Edit]:
        """Elements that described nothing but the old signs go with them; other tags stay."""
        start, end = old[0].start, max(sign.end for sign in old)
        around = _outwards(old[0].parent)
        first = self._before_tags(start, around)
        last = self._after_tags(end, _outwards(old[-1].parent))
        holding = around[len(_inside_supplied(old[0].parent)) :] if letters else []
        staying = []
        for element, extent in self.source.extents.items():
            goes = first <= extent.start and extent.end <= last and element not in holding
            goes = goes and name_of(element) not in _LAYOUT
            for tag in (extent[:2], extent[2:]):
                if start <= tag[0] < end:
                    staying += [] if goes else [tag]
                elif goes:
                    yield Edit(tag[0], tag[1], "")
            if element in around and name_of(element) == "num" and not goes:
                yield self.source.set_attributes(element, {"value": None})  # no longer true
        tags = "".join(self.source.text[slice(*tag)] for tag in sorted(staying))
        yield Edit(start, end, _supplied(letters, old[0].parent) + tags)

    def _before_tags(self, at: int, outwards: list[Element]) -> int:
        for start, content_start, _, _ in (self.source.extents[each] for each in outwards):
            at = start if content_start == at else at
        return at

    def _after_tags(self, at: int, outwards: list[Element]) -> int:
        for _, _, content_end, end in (self.source.extents[each] for each in outwards):
            at = end if content_end == at else at
        return at

    def _rebroken(self, line_break: Break) -> Iterator[Edit]:
        signs = [sign for sign in self._signs if sign.sort is not Sort.MARK]
        start = max((s.end for s in signs if s.offset < line_break.start), default=0)
        end = min((s.start for s in signs if s.offset >= line_break.end), default=0)
        for element, extent in self.source.extents.items():
            if start <= extent.start < end and name_of(element) in _LINE_BREAKS:
                joins = "no" if line_break.in_word else None
                yield self.source.set_attributes(element, {"break": joins})

    def _credited(self, start: int, end: int, credit: Attributes) -> Iterator[Edit]:
        """Mark each `supplied` that holds some of the characters from `start` to `end`."""
        characters = zip(self.text.characters[start:end], self.text.origins[start:end], strict=True)
        offsets = {offset for character, offset in characters if character.isalpha()}
        signs = [sign for sign in self._signs if sign.sort is not Sort.MARK]
        own = [sign for sign in signs if sign.offset in offsets]
        others = [sign for sign in signs if sign.offset not in offsets]
        for host, held in groupby(own, lambda sign: _host(sign.parent)):
            if host is None:
                raise AeneasError(_UNTRACEABLE)
            yield from self._split(host, list(held), others, credit)

    def _split(
        self, host: Element, own: list[_Sign], others: list[_Sign], credit: Attributes
    ) -> Iterator[Edit]:
        """Whatever else a `supplied` holds is still its first editor's, in an element apart."""
        extents = self.source.extents
        first, last = _inside_supplied(own[0].parent), _inside_supplied(own[-1].parent)
        start = extents[first[-1]].start if first else own[0].start
        end = extents[last[-1]].end if last else own[-1].end
        others = [sign for sign in others if extents[host].start < sign.start < extents[host].end]
        if any(sign.sort is Sort.LETTERS and start <= sign.start < end for sign in others):
            raise AeneasError("the markup binds it to supplied letters that are not part of it")
        reopened = with_attributes(self.source.start_tag(host), {"xml:id": None})
        closed = self.source.end_tag(host)
        if any(sign.start < start for sign in others):
            yield Edit(start, start, closed + with_attributes(reopened, credit))
        else:
            yield self.source.set_attributes(host, credit)
        if any(sign.start >= end for sign in others):
            yield Edit(end, end, closed + reopened)


def _parent(origin: Origin) -> Element:
    parent = origin.element.getparent()
    return origin.element if origin.part == "text" or parent is None else parent


def _outwards(element: Element) -> list[Element]:
    return [element, *element.iterancestors()]


def _host(element: Element) -> Element | None:
    return next((outer for outer in _outwards(element) if name_of(outer) == "supplied"), None)


def _inside_supplied(element: Element) -> list[Element]:
    """The element and those around it, as far as they are within a `supplied`."""
    host, outwards = _host(element), _outwards(element)
    return [] if host is None else outwards[: outwards.index(host)]


def _supplied(letters: str, parent: Element) -> str:
    """Letters as they are written in an element, which may already say that they are supplied."""
    if not letters.strip() or _host(parent) is not None:
        return letters
    markup = new_element("supplied", letters.strip(), {"reason": "lost"}, beside=parent)
    return letters.replace(letters.strip(), markup)
