"""Dates, provinces and the record of changes, written into a TEI header."""

import re

from aeneas_db.epigraphy.dates import Years, read_date
from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.epigraphy.tei import Element
from aeneas_db.epigraphy.writing.changes import Change, ChangeKind
from aeneas_db.epigraphy.writing.edits import Edit
from aeneas_db.epigraphy.writing.source import Attributes, Source, as_text, new_element
from aeneas_db.errors import AeneasError

_OLD_DATE = dict.fromkeys(
    (
        *("evidence", "period", "precision"),
        *(
            name + suffix
            for name in ("notBefore", "notAfter", "when", "from", "to")
            for suffix in ("", "-iso", "-custom")
        ),
    )
)
_OLD_PROVINCE = dict.fromkeys(("ref", "key", "nymRef"))
_NOT_IN_NAMES = re.compile("[^-A-Za-z0-9À-ÖØ-öø-˿Ͱ-ͽͿ-\u1fff ]")


def author_id(change: Change) -> str:
    """An XML name that no other author shares."""
    name = _NOT_IN_NAMES.sub(lambda other: f".{ord(other[0]):x}.", change.author)
    return f"{'editor' if change.reviewed else 'machine'}-{name.replace(' ', '_')}"


def credit(change: Change) -> Attributes:
    return {"resp": f"#{author_id(change)}", "cert": "high" if change.reviewed else "low"}


def years_of(change: Change) -> Years:
    if years := read_date(change.reading):
        return years
    raise AeneasError("the reading is not a date")


def year_attributes(years: Years, suffix: str = "") -> Attributes:
    return {
        name + suffix: f"{year:05}" if year < 0 else f"{year:04}"
        for name, year in zip(("notBefore", "notAfter"), years, strict=True)
        if year is not None
    }


def with_date(source: Source, change: Change) -> Source:
    years, wording = years_of(change), as_text(change.reading)
    date = _first(source, ".//{*}origDate", ".//{*}origin/{*}date")
    if date is None:
        origin = _origin(source)
        attributes = {**year_attributes(years), **credit(change)}
        edit = source.append(origin, new_element("origDate", wording, attributes, beside=origin))
    else:
        suffix = "-custom" if any(name.endswith("-custom") for name in date.attrib) else ""
        attributes = {**_OLD_DATE, **year_attributes(years, suffix), **credit(change)}
        edit = source.set_content(date, wording, attributes)
    revised = source.edited([edit])
    [document] = read_epidoc(revised.content)
    if (document.not_before, document.not_after) != years:
        raise AeneasError("the file would read back with other years; it may have several dates")
    return revised


def with_province(source: Source, change: Change) -> Source:
    name = as_text(change.reading)
    places = (each for origin in source.root.iter("{*}origin") for each in origin.iter("{*}*"))
    kinds = ((place, f"{place.get('type')} {place.get('subtype')}".lower()) for place in places)
    old = [place for place, kind in kinds if "provinc" in kind and "modern" not in kind]
    if old:
        edit = source.set_content(old[0], name, {**_OLD_PROVINCE, **credit(change)})
    else:
        origin = _origin(source)
        place = new_element(
            "placeName", name, {"type": "province", **credit(change)}, beside=origin
        )
        edit = source.append(origin, new_element("origPlace", place, beside=origin))
    revised = source.edited([edit])
    [document] = read_epidoc(revised.content)
    province = next(filter(None, map(match_province, document.places)), None)
    if province is None or province != match_province(change.reading):
        raise AeneasError("the file would not read back with that province")
    return revised


def with_entries(source: Source, changes: list[Change], declared: set[str]) -> Source:
    """A `change` entry for each, at the top of the list.

    `declared` holds the file's identifiers. An author who is not among them is added.
    """
    header = _first(source, ".//{*}teiHeader")
    if header is None or not changes:  # an edition on its own has nowhere to keep them
        return source
    entries = [_entry(change, header, declared) for change in changes]
    if (latest := header.find("{*}revisionDesc//{*}change")) is not None:
        at, margin = source.extents[latest].start, source.space_before(latest)
        return source.edited([Edit(at, at, "".join(entry + margin for entry in entries))])
    if (revisions := header.find("{*}revisionDesc")) is not None:
        return source.edited([source.append(revisions, "".join(entries))])
    markup = new_element("revisionDesc", "".join(entries), beside=header)
    return source.edited([source.append(header, markup)])


def _entry(change: Change, header: Element, declared: set[str]) -> str:
    author = author_id(change)
    identified = {} if author in declared else {"xml:id": author}
    declared.add(author)
    name = new_element("name", as_text(change.author), identified, beside=header)
    if change.kind is ChangeKind.GAP:
        deed = f"[{change.reading.strip()}] in a lacuna"
    elif change.kind is ChangeKind.RESTORATION:
        deed = f"[{change.reading.strip()}] for [{change.editor_reading}]"
    else:
        deed = f"{change.kind} {change.reading} for {change.editor_reading}"
    if not change.reviewed:
        deed = f"unreviewed machine reading {deed}"
    words = as_text(f": {deed}. {change.comment or ''}".rstrip())
    attributes = {"when": change.made_at.date().isoformat(), "who": f"#{author}"}
    return new_element("change", name + words, attributes, beside=header)


def _first(source: Source, *paths: str) -> Element | None:
    return next((found for path in paths for found in source.root.iterfind(path)), None)


def _origin(source: Source) -> Element:
    if (origin := _first(source, ".//{*}origin")) is None:
        raise AeneasError("the file has no <origin> to hold it")
    return origin
