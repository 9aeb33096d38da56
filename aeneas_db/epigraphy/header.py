"""What an EpiDoc file says about its inscription: identifiers, place, date and description."""

import re
from collections import defaultdict

from aeneas_db.epigraphy.catalogues import (
    IDENTIFIER_FORMS,
    TM_NAMES,
    catalogue_published_by,
    identifiers_in,
    tm_number,
)
from aeneas_db.epigraphy.dates import MAX_YEAR, Years, read_date
from aeneas_db.epigraphy.tei import XML_ID, Element, name_of, words_of

_DESCRIPTIONS = {
    "title": "title",
    "objectType": "object_type",
    "material": "material",
    "repository": "repository",
    "editor": "editor",
    "licence": "licence",
}
_WANTED = tuple(
    f"{{*}}{name}"
    for name in (
        *_DESCRIPTIONS,
        *("authority", "publisher", "idno", "origin", "origDate", "origPlace", "provenance"),
        *("keywords", "graphic", "bibl"),
    )
)
_PLACE_NAMES = ("{*}placeName", "{*}geogName", "{*}region", "{*}settlement", "{*}rs", "{*}name")

_OWN_IDENTIFIERS = ("localid", "filename")
_ISO_YEAR = re.compile(r"\s*([-+]?[0-9]{1,4})(?:-[0-9]{1,2}){0,2}(?:T\S*)?\s*")
_OUR_CALENDARS = re.compile("julian|gregorian", re.IGNORECASE)


class Header:
    """The elements that describe one TEI document, found in one pass."""

    def __init__(self, tei: Element) -> None:
        self.tei = tei
        self.found: defaultdict[str, list[Element]] = defaultdict(list)
        for element in tei.iter(*_WANTED):
            self.found[name_of(element)].append(element)
        self.idnos: dict[str, str] = {}
        for idno in self.found["idno"]:
            if (value := words_of(idno)) and _identifies_the_text(idno):
                self.idnos.setdefault(idno.get("type", "").lower(), value)
        self.authority = self._first("authority") or self._first("publisher")
        self.catalogue = catalogue_published_by(self.authority)
        self.problems: list[str] = []

    def _first(self, name: str) -> str | None:
        return next(filter(None, map(words_of, self.found[name])), None)

    def identifier(self) -> str | None:
        for kind in _OWN_IDENTIFIERS:
            if kind in self.idnos:
                return self.idnos[kind].removesuffix(".xml")
        others = (value for kind, value in self.idnos.items() if kind not in (*TM_NAMES, "doi"))
        return self.tei.get(XML_ID) or self.tei.get("id") or next(others, None)

    def tm_id(self) -> int | None:
        wording = next(filter(None, map(self.idnos.get, TM_NAMES)), "")
        return tm_number(wording) or None

    def cross_references(self) -> tuple[str, ...]:
        names = [name for kind, value in self.idnos.items() for name in identifiers_in(value, kind)]
        for citation in filter(_is_in_bibliography, filter(len, self.found["bibl"])):
            for link in citation.iter("{*}ref", "{*}ptr"):
                names += identifiers_in(link.get("target", ""))
        own = self.identifier()
        return tuple(name for name in dict.fromkeys(names) if name != own)

    def places(self) -> tuple[str, ...]:
        """Ancient names for where the stone stood: provinces, then regions, then the rest."""
        ranked: list[list[str]] = [[], [], []]
        found = (place for place in self.found["provenance"] if place.get("type") == "found")
        for source in (*self.found["origin"], *found, *self.found["keywords"]):
            for place in source.iter(*_PLACE_NAMES):
                kind = f"{name_of(place)} {place.get('type')} {place.get('subtype')}".lower()
                if "modern" in kind:
                    continue
                if "provinc" in kind or "region" in kind:
                    ranked["provinc" not in kind].append(words_of(place))
                elif "ancient" in kind or (name_of(source) == "origin" and name_of(place) != "rs"):
                    ranked[2].append(words_of(place))
        ranked[2] += (words_of(place) for place in self.found["origPlace"] if not len(place))
        return tuple(dict.fromkeys(name for names in ranked for name in names if name))

    def dating(self) -> tuple[Years, str | None]:
        """The span that holds every date of origin, and the editor's wording of them."""
        dates = self.found["origDate"] or [
            date for origin in self.found["origin"] for date in origin.iterfind("{*}date")
        ]
        outermost = (
            date for date in dates if next(date.iterancestors("{*}origDate"), None) is None
        )
        wording = "; ".join(filter(None, map(words_of, outermost))) or None
        nested = (inner for date in filter(len, dates) for inner in date.iter("{*}date"))
        spans = [span for date in (*dates, *nested) if (span := self._span(date)) != (None, None)]
        if not spans:
            return (wording and read_date(wording)) or (None, None), wording
        starts = [start for start, _ in spans if start is not None]
        ends = [end for _, end in spans if end is not None]
        earliest = min(starts) if len(starts) == len(spans) else None
        latest = max(ends) if len(ends) == len(spans) else None
        return (earliest, latest), wording

    def _span(self, date: Element) -> Years:
        start = self._year(date, "notBefore", "from", "when")
        end = self._year(date, "notAfter", "to", "when")
        if self.catalogue == "edh" and end is None:
            end = start
        if start == end == 0:  # a template's placeholder
            return None, None
        if start is not None and end is not None and start > end:
            self.problems.append(
                f"line {date.sourceline}: the date runs from {start} back to {end}"
            )
            return None, None
        return (1 if start == 0 else start), (-1 if end == 0 else end)

    def _year(self, date: Element, *attributes: str) -> int | None:
        ours = _OUR_CALENDARS.search(date.get("datingMethod", "julian"))
        for suffix in ("", "-iso", "-custom") if ours else ("", "-iso"):
            for attribute in attributes:
                if value := date.get(attribute + suffix):
                    if (year := _ISO_YEAR.fullmatch(value)) and abs(int(year[1])) <= MAX_YEAR:
                        return int(year[1])
                    self.problems.append(f"line {date.sourceline}: {value[:40]!r} is not a date")
        return None

    def image_links(self) -> tuple[str, ...]:
        links = (graphic.get("url", "").strip() for graphic in self.found["graphic"])
        return tuple(dict.fromkeys(filter(None, links)))

    def metadata(self) -> dict[str, str]:
        described = {key: self._first(name) for name, key in _DESCRIPTIONS.items()}
        for found in self.found["provenance"]:
            if found.get("type") == "found":
                names = dict.fromkeys(filter(None, map(words_of, found.iter("{*}placeName"))))
                described["findspot"] = ", ".join(names) or words_of(found)
        citations = filter(_is_in_bibliography, self.found["bibl"])
        described["bibliography"] = "; ".join(filter(None, map(_citation, citations)))
        described["uri"] = self.idnos.get("uri")
        return {key: value for key, value in described.items() if value}


def _identifies_the_text(idno: Element) -> bool:
    """An `idno` elsewhere is a museum's inventory number, or names a book or a person."""
    parent = idno.getparent()
    if parent is not None and name_of(parent) == "publicationStmt":
        return True
    return idno.get("type", "").lower() in (*IDENTIFIER_FORMS, *TM_NAMES) and not any(
        _is_outside_bibliography(division) for division in idno.iterancestors("{*}div")
    )


def _is_in_bibliography(citation: Element) -> bool:
    return any(div.get("type") == "bibliography" for div in citation.iterancestors("{*}div"))


def _is_outside_bibliography(division: Element) -> bool:
    return division.get("type") != "bibliography"


def _citation(citation: Element) -> str:
    """A work that is only pointed at is named by its key."""
    pointer = citation.find("{*}ptr") if len(citation) else None
    key = "" if pointer is None else pointer.get("target", "").lstrip("#")
    return f"{key} {words_of(citation).lstrip(', ')}".strip()
