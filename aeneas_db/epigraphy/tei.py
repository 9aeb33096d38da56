"""TEI elements, whatever their namespace."""

from lxml import etree

Element = etree._Element

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def name_of(element: Element) -> str:
    """The name without its namespace; empty for a comment or a processing instruction."""
    tag = element.tag
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def words_of(element: Element) -> str:
    """All the text in an element, with single spaces."""
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return " ".join(text.split())
