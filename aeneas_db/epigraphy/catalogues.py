"""How the large catalogues name themselves and number their records."""

import re

IDENTIFIER_FORMS = {"edh": "HD{:06}", "hd": "HD{:06}", "edr": "EDR{:06}", "edcs": "EDCS-{:08}"}
TM_NAMES = ("tm", "trismegistos")
EDH_IDENTIFIER = re.compile(r"HD\d{6}")

_IDENTIFIER = re.compile(
    rf"(?<![A-Za-z])(?:{EDH_IDENTIFIER.pattern}|EDR\d{{6}}|EDCS-\d{{7,8}})(?!\d)"
)
_BARE_NUMBER = re.compile(r"0*+([0-9]{1,8})")
_TM_NUMBER = re.compile(r"(?:tm\W*|\S*trismegistos\.org/text/)?([0-9]{1,9})", re.IGNORECASE)


def catalogue_published_by(authority: str | None) -> str | None:
    authority = (authority or "").casefold()
    if "epigraph" in authority and "heidelberg" in authority:
        return "edh"
    return "edr" if "epigraphic database roma" in authority else None


def identifiers_in(wording: str, catalogue: str | None = None) -> list[str]:
    """The identifiers in EDH, EDR and EDCS that a link gives, or a named catalogue's number."""
    if catalogue in IDENTIFIER_FORMS and (number := _BARE_NUMBER.fullmatch(wording)):
        return [IDENTIFIER_FORMS[catalogue].format(int(number[1]))]
    return _IDENTIFIER.findall(wording)


def tm_number(wording: str) -> int | None:
    """A Trismegistos number, bare, labelled or as an address. Catalogues write 0 for none."""
    number = _TM_NUMBER.fullmatch(wording)
    return int(number[1]) if number else None
