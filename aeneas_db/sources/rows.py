"""One row of a table, its columns already named as ours, made into a record."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from aeneas_db.epigraphy.catalogues import tm_number
from aeneas_db.epigraphy.dates import Years, read_date
from aeneas_db.epigraphy.epidoc import Document, is_epidoc, read_epidoc
from aeneas_db.epigraphy.leiden import MAX_EDITION_LENGTH
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_IDENTIFIER_LENGTH
from aeneas_db.sources.records import Record

_NO_VALUE = frozenset(("", "-", "–", "—", "?", "n/a", "na", "#n/a", "nan", "none", "null", "\\n"))
_NUMBER = re.compile(r"[-+]?\d{1,12}(?:[.,]0{1,2}|\.0{4,}|(?:\.\d+)?e\+?\d\d?)?", re.IGNORECASE)


def storable(text: str) -> str:
    """Text without what PostgreSQL refuses: NUL, and the surrogates of undecodable file names."""
    return text.replace("\0", "").encode(errors="replace").decode()


def record_from_fields(source: str, fields: Mapping[str, str | None]) -> Record:
    """The record for a row with `identifier` and `leiden`, the text in Leiden or EpiDoc.

    It may also have `province`, `not_before`, `not_after`, `date` and `tm_id`, which take
    precedence over what an EpiDoc text says.
    """
    identifier = fields.get("identifier") or ""
    text = storable(fields.get("leiden") or "").strip().replace("\r\n", "\n")
    if is_epidoc(text):
        documents = read_epidoc(text)
        if len(documents) != 1:
            raise AeneasError(f"the text holds {len(documents)} EpiDoc documents, not one")
        record = record_from_document(source, identifier, documents[0])
    else:
        record = Record(source, _checked_identifier(identifier), _checked_edition(text))

    given = {name: _value(value) for name, value in fields.items() if name != "leiden"}
    if province := given.get("province"):
        record = replace(record, province=match_province(province), province_wording=province)
    (first, last), wording = _dating(given)
    if first or last or wording:
        record = replace(record, not_before=first, not_after=last, date_wording=wording)
    if tm := given.get("tm_id"):
        record = _with_tm_id(record, tm)
    return record


def record_from_document(source: str, identifier: str, document: Document) -> Record:
    places = document.places
    place = next(filter(match_province, places), places[0] if places else None)
    years: Years | None = document.not_before, document.not_after
    if years == (None, None) and document.date_wording:
        years = read_date(document.date_wording)
    not_before, not_after = years or (None, None)
    return Record(
        source=source,
        identifier=_checked_identifier(identifier),
        leiden=_checked_edition(document.leiden or ""),
        tm_id=document.tm_id,
        province=match_province(place) if place else None,
        province_wording=place,
        not_before=not_before,
        not_after=not_after,
        date_wording=document.date_wording,
        cross_references=tuple(document.cross_references),
        metadata=document.metadata,
        warnings=tuple(document.problems),
    )


def _checked_identifier(identifier: str) -> str:
    identifier = unicodedata.normalize("NFC", " ".join(storable(identifier).split()))
    if not identifier:
        raise AeneasError("it has no identifier")
    if len(identifier) > MAX_IDENTIFIER_LENGTH:
        raise AeneasError(f"its identifier passes the limit of {MAX_IDENTIFIER_LENGTH} characters")
    return identifier


def _checked_edition(leiden: str) -> str:
    if len(leiden) > MAX_EDITION_LENGTH:
        raise AeneasError(f"its text passes the limit of {MAX_EDITION_LENGTH:,} characters")
    return leiden


def _value(cell: str | None) -> str:
    """A cell's words, or nothing for the ways that tables mark a missing value."""
    words = " ".join(storable(cell).split()) if cell else ""
    return "" if words.lower() in _NO_VALUE else words


def _whole_number(cell: str) -> int | None:
    """101, also as 101.0 or 1.01E+02, but not 1.000, whose point may separate thousands."""
    cell = cell.replace("−", "-")
    if _NUMBER.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return int(number)
    return None


def _plain(cell: str) -> str:
    """A cell without the formatting that a spreadsheet gives a whole number."""
    number = _whole_number(cell)
    return cell if number is None else str(number)


def _dating(given: Mapping[str, str]) -> tuple[Years, str | None]:
    """The years, and the source's wording where it says more than they do."""
    start, end, date = (given.get(name, "") for name in ("not_before", "not_after", "date"))
    if not start and not end:
        return (date and read_date(_plain(date))) or (None, None), date or None
    as_typed = f"{start} to {end}".strip() if end else f"from {start}"
    earliest, latest = (read_date(_plain(cell)) if cell else (None, None) for cell in (start, end))
    if not earliest or not latest:
        return (None, None), as_typed
    first, last = earliest[0], latest[1]
    if first and last and first > last:
        return (None, None), as_typed
    plain = all(_whole_number(cell) for cell in (start, end) if cell)
    return (first, last), date or (None if plain else as_typed)


def _with_tm_id(record: Record, cell: str) -> Record:
    if (number := tm_number(_plain(cell))) is not None:
        return replace(record, tm_id=number or record.tm_id)
    return replace(
        record,
        metadata={**record.metadata, "tm_id": cell},
        warnings=(*record.warnings, f"{cell[:40]!r} is not a TM number"),
    )
