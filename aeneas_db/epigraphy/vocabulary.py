"""What EpiDoc's elements and attributes say about the letters on the stone."""

import re

from aeneas_db.epigraphy.gaps import MAX_COUNTED_LETTERS
from aeneas_db.epigraphy.tei import Element, name_of
from aeneas_db.epigraphy.typesetting import LOST_LINE, UNKNOWN_GAP

# fmt: off
WRAPPERS = frozenset({
    "addName", "am", "c", "cl", "damage", "date", "emph", "foreign", "forename", "genName",
    "geogName", "hi", "lem", "m", "measure", "mentioned", "name", "nameLink", "num", "orgName",
    "orig", "pc", "persName", "phr", "placeName", "q", "quote", "rdg", "ref", "region", "restore",
    "retrace", "roleName", "rs", "s", "said", "seg", "settlement", "span", "surname", "term",
    "title", "unclear", "unit",
})
NOT_TEXT = frozenset({
    "", "addSpan", "anchor", "bibl", "delSpan", "desc", "figDesc", "figure", "graphic", "handShift",
    "head", "index", "interp", "label", "link", "listApp", "listBibl", "metamark", "precision",
    "ptr", "witDetail",
})
# fmt: on


def is_expansion(element: Element) -> bool:
    return name_of(element) in ("ex", "expan") or element.get("reason") == "abbreviation"


def distance_from_stone(branch: Element) -> int:
    """Ranks the branches of a `choice`: the lowest has the stone's letters."""
    if name_of(branch) == "expan":
        return 2 if branch.find(".//{*}ex") is None else 0
    return 3 if name_of(branch) in ("corr", "reg", "ex") else 1


def gap_mark(gap: Element) -> str:
    """The Leiden for a gap, without its brackets."""
    unit = gap.get("unit", "character")
    if unit.startswith("line"):
        return LOST_LINE
    count = _number(gap.get("quantity") or gap.get("extent"))
    least = _number(gap.get("atLeast") or gap.get("min"), count)
    most = _number(gap.get("atMost") or gap.get("max") or gap.get("extentmax"), count)
    in_letters = "char" in unit or "letter" in unit
    if not in_letters or least is None or most is None or most > MAX_COUNTED_LETTERS:
        return UNKNOWN_GAP
    if least != most:
        return f"ca. {least}-{most}"
    hedges = (gap.get("precision", "high"), gap.get("cert", "high"))
    if hedges != ("high", "high") or gap.find("{*}precision") is not None:
        return f"ca. {most}"
    if gap.get("reason") == "illegible":
        return "+" * most
    return "." * most if most <= 10 else f"+{most}+"


def _number(value: str | None, default: int | None = None) -> int | None:
    return int(value) if value and re.fullmatch(r"\s*[0-9]{1,9}\s*", value) else default
