"""The habits of the public corpora: their names, their identifiers and their text columns."""

import re

from aeneas_db.epigraphy.catalogues import (
    IDENTIFIER_FORMS,
    TM_NAMES,
    catalogue_published_by,
    identifiers_in,
)
from aeneas_db.epigraphy.epidoc import Document

_PARTNER_EDR = re.compile(r"(?<=[=;])N(?=\d{6}(?:;|$))")  # EDCS's links write EDR000002 as N000002
_CATALOGUE = re.compile(f"({'|'.join((*IDENTIFIER_FORMS, *TM_NAMES))})(?:id|nr|no|number)?")

_EDCS_DATING = r"(?:[a-z]:\s*)?-?\d+ to -?\d+;?\s*"
_EDCS_NOTE = re.compile(
    r'"[^"]*"'  # "gr", "vacat"
    r"|<a href[^<>]*>(?:[^<>]*</a>)?|https?://\S+"
    r"|\b(?:comment(?::| +DOI| +https?:)|DOI: ).*|\n[ \t]*comment\b.*"
    rf"|^(?:{_EDCS_DATING})+"
    r"|\A(?=.* \|\| \d+ ).*",  # a critical apparatus in place of the text
    re.DOTALL | re.MULTILINE,
)


def publisher_of(document: Document) -> str | None:
    if catalogue := catalogue_published_by(document.authority):
        return catalogue
    # IRT names as its authority a department that publishes other corpora too.
    return "irt" if re.match(r"IRT[ .]?\d", document.identifier or "") else None


def identifier_of(document: Document, stem: str) -> str:
    """The identifier of a document that has a file to itself."""
    # Some of IRT's files carry the number of the file that they were copied from.
    if publisher_of(document) == "irt" and re.fullmatch(r"IRT\d{4}[a-z]*", stem):
        return stem
    return document.identifier or stem


def catalogue_of(column: str) -> str | None:
    """The catalogue whose numbers a column holds, judged by its name in letters alone."""
    named = _CATALOGUE.fullmatch(column)
    return named and named[1]


def references_in(catalogue: str | None, value: str) -> list[str]:
    """The identifiers that a cell gives, which may hold one of EDCS's links to its partners."""
    return identifiers_in(_PARTNER_EDR.sub("EDR", value), catalogue)


def split_edcs_notes(text: str) -> tuple[str, list[str]]:
    """EDCS's text column as the edition, and the notes that strayed into it."""
    notes = [note.strip() for note in _EDCS_NOTE.findall(text)]
    return (_EDCS_NOTE.sub("", text).rstrip("/ \n") if notes else text), notes


def leiden_from_led(text: str) -> str:
    """LED's text in Leiden, where its `-` for a lost letter and `#` for a loss need brackets.

    Its `0` stands for a numeral whose letters it does not give: a symbol, and not a loss.
    """

    def bracket(found: re.Match[str]) -> str:
        return "[- - -]" if found[0] == "#" else f"[{'.' * len(found[0])}]"

    def rewrite(found: re.Match[str]) -> str:
        if not found[0].startswith("["):
            return bracket(found)
        # A loss inside a supplement interrupts it, which may leave a piece with no letters.
        pieces = re.sub(r"-+|#", lambda loss: f"]{bracket(loss)}[", found[0])
        return re.sub(r"\[( *)\]", r"\1", pieces)

    return re.sub(r"\[[^][]*\]|-+|#", rewrite, re.sub("0+", "((numeral))", text))
