"""The reader of EpiDoc: files, corpora, and the fragments that a database column holds."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Any

from lxml import etree

from aeneas_db.epigraphy.header import Header
from aeneas_db.epigraphy.rendering import EDITION_ELEMENTS, render
from aeneas_db.epigraphy.tei import Element, name_of
from aeneas_db.errors import AeneasError

MAX_XML_DEPTH = 256  # libxml2's own limit

DOCUMENT_TAGS = ("TEI", "TEI.2")
CORPUS_TAGS = ("teiCorpus", "teiCorpus.2")
_DIVISIONS = ("{*}div", "{*}div1")
# Editions that repeat the main one in another form.
_SECONDARY = re.compile("diplomatic|reconstruct|translit|lemma|normali|segment", re.IGNORECASE)
_NO_EDITION = 'no edition: there is no <div type="edition">'
_FIRST_TAG = re.compile(r"<([\w.:?!]+)")
_MARKUP = re.compile(
    r"""<\?xml|<!DOCTYPE|</[A-Za-z][\w:.]*+\s*+>|<[A-Za-z][\w:.]++\s*+/>"""
    r"""|<[A-Za-z][\w:.]*+\s++[\w:-]++\s*+=\s*+["']"""
)


@dataclass(frozen=True, slots=True)
class Document:
    """One inscription as an EpiDoc file gives it."""

    identifier: str | None
    authority: str | None
    tm_id: int | None
    cross_references: tuple[str, ...]  # its identifiers in EDH, EDR and EDCS
    leiden: str | None  # None if the document has no edition
    places: tuple[str, ...]  # wordings that may name the province, the explicit one first
    not_before: int | None
    not_after: int | None
    date_wording: str | None
    image_links: tuple[str, ...]
    metadata: dict[str, str]
    problems: tuple[str, ...]  # what was not understood, with its line in the XML


def is_epidoc(value: str) -> bool:
    """Whether a text is markup. Leiden has angle brackets too, but no end tags or attributes."""
    return _MARKUP.search(value) is not None


def read_epidoc(content: bytes | str) -> list[Document]:
    """The inscriptions in a TEI file or a teiCorpus, or the one in a bare edition."""
    root = parse_xml(content)
    name = name_of(root)
    if name in CORPUS_TAGS:
        members = root.iter(*(f"{{*}}{name}" for name in DOCUMENT_TAGS))
        documents = [_read_document(member, edition_divs(member)) for member in members]
        if not documents:
            raise AeneasError("the teiCorpus holds no TEI document")
        return documents
    if name not in (*DOCUMENT_TAGS, "text", "body", *EDITION_ELEMENTS):
        raise AeneasError(f"not EpiDoc: the root element is <{name}>, not <TEI>")
    editions = edition_divs(root)
    if not editions and name in EDITION_ELEMENTS and _has_only_text(root):
        editions = [root]
    if not editions and name not in DOCUMENT_TAGS:  # a document still has its description
        raise AeneasError(_NO_EDITION)
    return [_read_document(root, editions)]


class _NothingOutside(etree.Resolver):
    """Answers for any DTD that libxml2 asks for, so that it opens no file or address."""

    def resolve(self, system_url: str | None, public_id: str | None, context: Any, /) -> Any:
        return self.resolve_string("", context)


def _parser(encoding: str | None) -> etree.XMLParser:
    # Without `collect_ids`, a repeated xml:id, which is common, does not refuse the file.
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities="internal", no_network=True, collect_ids=False
    )
    parser.resolvers.add(_NothingOutside())
    return parser


_FILE_PARSER, _TEXT_PARSER = _parser(None), _parser("utf-8")


def parse_xml(content: bytes | str) -> Element:
    if isinstance(content, str):
        text = f"<div>{content}</div>" if _is_fragment(content) else content
        xml, parser = text.encode(errors="surrogatepass"), _TEXT_PARSER
    else:
        xml, parser = content, _FILE_PARSER
    xml = xml.removeprefix(BOM_UTF8).lstrip()
    if not xml:
        raise AeneasError("the file is empty")
    try:
        return etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise AeneasError(f"the XML is nested over {MAX_XML_DEPTH} elements deep") from None
        raise AeneasError(f"malformed XML: {' '.join(error.msg.split())}") from None


def _is_fragment(value: str) -> bool:
    """A column may hold several elements, or text with some among it."""
    first = _FIRST_TAG.search(value)
    return first is not None and first[1] in EDITION_ELEMENTS and is_epidoc(value)


def _has_only_text(fragment: Element) -> bool:
    return all(div.get("type") in (None, "textpart") for div in fragment.iter(*_DIVISIONS))


def edition_divs(root: Element) -> list[Element]:
    """The main edition: several divisions if they are its parts, as in a bilingual text."""
    editions = [
        division
        for division in root.iter(*_DIVISIONS)
        if division.get("type") == "edition"
        and all(outer.get("type") != "edition" for outer in division.iterancestors(*_DIVISIONS))
    ]
    if len(editions) < 2:
        return editions
    main = min(editions, key=_precedence)
    return [edition for edition in editions if _version(edition) == _version(main)]


def _precedence(edition: Element) -> tuple[bool, bool]:
    subtype = edition.get("subtype", "")
    return subtype != "primary", _SECONDARY.search(subtype) is not None


def _version(edition: Element) -> tuple[object, ...]:
    return _precedence(edition), edition.get("source"), edition.get("resp")


def _read_document(tei: Element, editions: list[Element]) -> Document:
    header = Header(tei)
    leiden: str | None = None
    problems = [] if editions else [_NO_EDITION]
    if editions and header.catalogue:
        leiden = source_of_export(editions[0])
    if editions and not leiden:
        leiden, problems = render(editions)
    (not_before, not_after), date_wording = header.dating()
    return Document(
        identifier=header.identifier(),
        authority=header.authority,
        tm_id=header.tm_id(),
        cross_references=header.cross_references(),
        leiden=leiden,
        places=header.places(),
        not_before=not_before,
        not_after=not_after,
        date_wording=date_wording,
        image_links=header.image_links(),
        metadata=header.metadata(),
        problems=tuple(dict.fromkeys((*header.problems, *problems))),
    )


def source_of_export(edition: Element) -> str | None:
    """EDH and EDR derive their markup, with errors, from the Leiden in the comment before it."""
    comment = edition.getprevious()
    if not isinstance(comment, etree._Comment):
        return None
    return " ".join((comment.text or "").split())
