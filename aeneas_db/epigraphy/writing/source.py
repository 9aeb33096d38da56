"""An XML file as its characters, with the place of each element in them.

A parser's own serialiser would change quotes, entities and line endings all through the file.
"""

import html
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self
from xml.sax.saxutils import escape, quoteattr

from aeneas_db.epigraphy.epidoc import parse_xml
from aeneas_db.epigraphy.rendering import Origin
from aeneas_db.epigraphy.tei import Element
from aeneas_db.epigraphy.writing.edits import Edit, apply_edits
from aeneas_db.errors import AeneasError

# The parser says "UTF-16" for both, and the file must keep its own.
_BYTE_ORDERS = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}

# These need only cut up XML that is known to be well formed.
_QUOTED = r""" "[^"]*" | '[^']*' """
_REMARK = r"<!--.*?--> | <\?.*?\?>"
_MARKUP = re.compile(
    rf"""
    <(?P<end>/[^>]*)> | <(?P<start>[^!?](?>(?:[^>"']++|{_QUOTED})*))> | (?P<remark>{_REMARK})
    | <!\[CDATA\[.*?\]\]>
    | <!DOCTYPE (?>(?:[^>\["']|{_QUOTED}|\[(?>(?:{_REMARK}|{_QUOTED}|[^\]])*)\])*) >
    """,
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s+([^\s=]+)\s*=\s*(?:{_QUOTED})", re.VERBOSE)
_CHARACTER = re.compile(r"<!\[CDATA\[.*?\]\]>|&[^;]*;|.[\u0300-\u036f]*", re.DOTALL)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Attributes = Mapping[str, str | None]  # None removes one


class Extent(NamedTuple):
    """An element's offsets; one written as a single tag has no content."""

    start: int
    content_start: int
    content_end: int
    end: int


class Source:
    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self.encoding = encoding
        self.root = parse_xml(self.content)
        try:
            self.extents = dict(zip(self.root.iter(), _extents(text), strict=True))
        except ValueError:
            raise AeneasError("some of the file's markup is inside an entity") from None

    @classmethod
    def of(cls, content: bytes) -> Self:
        encoding = _BYTE_ORDERS.get(content[:2], parse_xml(content).getroottree().docinfo.encoding)
        try:
            text = content.decode(encoding)
            if text.encode(encoding) == content:
                return cls(text, encoding)
        except (LookupError, UnicodeError):
            pass
        raise AeneasError(f"its encoding, {encoding}, cannot be written back byte for byte")

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding, "xmlcharrefreplace")

    def edited(self, edits: Iterable[Edit]) -> Self:
        return type(self)(apply_edits(self.text, edits), self.encoding)

    def start_tag(self, element: Element) -> str:
        extent = self.extents[element]
        return self.text[extent.start : extent.content_start]

    def end_tag(self, element: Element) -> str:
        extent = self.extents[element]
        return self.text[extent.content_end : extent.end]

    def letters(self, origin: Origin) -> Iterator[tuple[int, int]]:
        """The place of each letter in the text at an element's start, or after its end."""
        element, extent = origin.element, self.extents[origin.element]
        if origin.part == "text":
            start, text = extent.content_start, element.text
        else:
            start, text = extent.end, element.tail
        remaining = sum(map(str.isalpha, text or ""))
        for character in _CHARACTER.finditer(self.text, start):
            if not remaining or character[0].startswith("<"):
                return
            if html.unescape(character[0])[:1].isalpha():
                remaining -= 1
                yield character.span()

    def set_attributes(self, element: Element, attributes: Attributes) -> Edit:
        extent = self.extents[element]
        tag = with_attributes(self.start_tag(element), attributes)
        return Edit(extent.start, extent.content_start, tag)

    def set_content(self, element: Element, markup: str, attributes: Attributes) -> Edit:
        extent = self.extents[element]
        tag = with_attributes(self.start_tag(element), attributes)
        end_tag = self.end_tag(element) or f"</{tag[1:-2].split()[0]}>"
        return Edit(extent.start, extent.end, f"{tag[:-1].removesuffix('/')}>{markup}{end_tag}")

    def append(self, parent: Element, markup: str) -> Edit:
        """A new last child, on a line of its own if the one before it is."""
        if len(parent):
            end = self.extents[parent[-1]].end
            return Edit(end, end, self.space_before(parent[-1]) + markup)
        extent = self.extents[parent]
        return self.set_content(
            parent, self.text[extent.content_start : extent.content_end] + markup, {}
        )

    def space_before(self, element: Element) -> str:
        """The line ending and indentation that an element follows, if it does."""
        before = self.text[: self.extents[element].start]
        indented = re.search(r"(\r\n|\r|\n)[ \t]*\Z", before[len(before.rstrip()) :])
        return indented[0] if indented else ""


def _extents(text: str) -> list[Extent]:
    """Those of the root and what is in it, comments included, in the order of the file."""
    extents: list[Extent] = []
    unclosed: list[int] = []
    for markup in _MARKUP.finditer(text):
        start, end = markup.span()
        if markup.lastgroup == "end":
            index = unclosed.pop()
            extents[index] = Extent(*extents[index][:2], start, end)
        elif markup.lastgroup == "start" or (markup.lastgroup == "remark" and unclosed):
            if markup.lastgroup == "start" and not markup[0].endswith("/>"):
                unclosed.append(len(extents))
            extents.append(Extent(start, end, end, end))
    return extents


def as_text(words: str) -> str:
    """Markup that reads as the words, less the control characters that XML cannot hold."""
    return escape(_NOT_XML.sub("\N{REPLACEMENT CHARACTER}", words))


def with_attributes(tag: str, attributes: Attributes) -> str:
    """A start tag with some attributes set or removed, and the rest as they were written."""
    written = {
        name: "" if value is None else f" {name}={quoteattr(_NOT_XML.sub(' ', value))}"
        for name, value in attributes.items()
    }
    tag = _ATTRIBUTE.sub(lambda old: written.pop(old[1], old[0]), tag)
    opening = tag[:-1].removesuffix("/").rstrip()
    return opening + "".join(written.values()) + tag[len(opening) :]


def new_element(
    name: str,
    markup: str = "",
    attributes: Attributes | None = None,
    *,
    beside: Element | None = None,
) -> str:
    """An element as markup, with the namespace prefix of one that it will stand in or beside."""
    if beside is not None and beside.prefix:
        name = f"{beside.prefix}:{name}"
    tag = with_attributes(f"<{name}>" if markup else f"<{name}/>", attributes or {})
    return f"{tag}{markup}</{name}>" if markup else tag
