"""Which of a table's columns hold which of our fields, and the records that its rows make."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from aeneas_db.epigraphy.catalogues import TM_NAMES
from aeneas_db.errors import AeneasError
from aeneas_db.sources.album import Entry
from aeneas_db.sources.photographs import IMAGE_SUFFIXES
from aeneas_db.sources.publishers import (
    catalogue_of,
    leiden_from_led,
    references_in,
    split_edcs_notes,
)
from aeneas_db.sources.rows import record_from_fields

# For each field, the column names that are taken for it, likeliest first, in letters alone.
_USUAL_NAMES = {
    "identifier": "identifier id inscriptionid recordid edcsid hdnr edhid edrid idnr number nr no",
    "leiden": "leiden text edition inscription transcription atext epidoc inscriptiontext",
    "province": "province provincia provinz romanprovince provincelabel regionsub regio",
    "not_before": "notbefore datenotbefore datefrom datingfrom yearfrom datemin terminuspostquem",
    "not_after": "notafter datenotafter dateto datingto yearto datemax terminusantequem",
    "date": "date dating rawdating origdate year",
    "tm_id": "tmid tm tmnr tmno tmnumber trismegistos trismegistosid",
    "image": "image images photo photos photograph imagefile facsimile",
    "source": "",  # only when asked for: a column of that name is usually bibliography
}
FIELDS = tuple(_USUAL_NAMES)

# The columns by which a publisher's export is known, and its names that are no one else's.
_EXPORTS: dict[str, tuple[set[str], dict[str, str]]] = {
    "edh": ({"hdnr", "atext"}, {"not_before": "datjahra", "not_after": "datjahre"}),
    "edcs": ({"edcsid", "inscription"}, {}),
    "led": ({"id", "text", "idsalt"}, {}),
}
_LINK_COLUMNS = ("partnerlink", "recordnumber")
_AFTER_IMAGE = re.compile(rf"({'|'.join(map(re.escape, IMAGE_SUFFIXES))})[;,]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Layout:
    publisher: str | None
    columns: Mapping[str, str]  # our field, and the table's column for it
    references: tuple[str, ...]  # the columns that name the stone in other catalogues


def check_fields(columns: Mapping[str, str]) -> None:
    for field in columns:
        if field not in FIELDS:
            raise AeneasError(f"{field!r} is not a field; the fields are {', '.join(FIELDS)}")


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    """`Not before`, `not_before` and `notBefore` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold())) or name


def find_layout(header: Iterable[str], chosen: Mapping[str, str]) -> Layout:
    """The layout of a table with these column names, the user's choices taking precedence."""
    names = list(header)
    by_letters = {_letters(name): name for name in reversed(names)}
    columns = {}
    for field, name in chosen.items():
        if found := name if name in names else by_letters.get(_letters(name)):
            columns[field] = found

    publisher = next((p for p, (marks, _) in _EXPORTS.items() if marks <= by_letters.keys()), None)
    for field, usual in _USUAL_NAMES.items():
        candidates = [_EXPORTS[publisher][1].get(field, "")] if publisher else []
        for candidate in filter(None, candidates + usual.split()):
            found = by_letters.get(candidate)
            if found and field not in chosen and found not in columns.values():
                columns.setdefault(field, found)
    if publisher and _letters(columns.get("identifier", "")) not in _EXPORTS[publisher][0]:
        publisher = None  # someone's own table, which only cites the publisher
    references = tuple(
        name for key, name in by_letters.items() if key in _LINK_COLUMNS or catalogue_of(key)
    )
    return Layout(publisher, columns, references)


def describe_missing(layout: Layout, header: Iterable[str], chosen: Mapping[str, str]) -> str:
    """Why a table with this header cannot be read; nothing if it can."""
    wanted = dict.fromkeys(("identifier", "leiden", *chosen))
    missing = next((field for field in wanted if field not in layout.columns), None)
    if missing is None:
        return ""
    seen = ", ".join(repr(name[:30]) for name in list(header)[:12])
    if missing in chosen:
        return f"no column is named {chosen[missing]!r}; the columns are {seen}"
    return f"no {missing} column among {seen}; name it with --column {missing}=NAME"


def read_row(row: Mapping[str, Any], layout: Layout, source: str) -> Entry:
    fields = {field: _text(row.get(name), name) for field, name in layout.columns.items()}
    used = set(layout.columns.values())
    metadata = {
        name: unicodedata.normalize("NFC", value) if isinstance(value, str) else value
        for name, value in row.items()
        if name not in used and value not in ("", None)
    }
    numbers = {name: row.get(name) for name in layout.references}

    if layout.publisher == "edh" and not fields.get("not_after"):
        fields["not_after"] = fields.get("not_before", "")  # a lone year is an exact one
    elif layout.publisher == "edcs":
        fields["leiden"], notes = split_edcs_notes(fields["leiden"])
        metadata |= {"notes_in_text": notes} if notes else {}
    elif layout.publisher == "led":
        fields["leiden"] = leiden_from_led(fields["leiden"])
        numbers |= other if isinstance(other := row.get("ids_alt"), dict) else {}

    references = []
    for name, number in numbers.items():
        catalogue = catalogue_of(_letters(name))
        if number and catalogue in TM_NAMES:
            fields["tm_id"] = fields.get("tm_id") or str(number)
        elif number:
            references += references_in(catalogue, str(number))

    record = record_from_fields(fields.get("source") or source, fields)
    others = {*record.cross_references, *references} - {record.identifier}
    record = replace(
        record,
        metadata={**record.metadata, **metadata},
        cross_references=tuple(sorted(others)),
    )
    return Entry(record, _image_links(fields.get("image", "")))


def _image_links(cell: str) -> list[str]:
    """The files that a cell lists. A comma or semicolon may also be part of a name or address."""
    links: list[str] = []
    for part in re.split(r"[|\n]", cell):
        links += [part] if "://" in part else _AFTER_IMAGE.sub(r"\1\n", part).split("\n")
    return [link.strip() for link in links if link.strip()]


def _text(value: Any, column: str) -> str:
    """A cell as text. JSON may give a number, or a list of lines or of images."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(_text(part, column) for part in value)
    if isinstance(value, dict):
        raise AeneasError(f"{column!r} holds an object, where text is expected")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
