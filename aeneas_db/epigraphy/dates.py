"""Dates as catalogues word them, read into years: negative for BCE, with no year 0."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

Years = tuple[int | None, int | None]  # not before, not after; None where the range is open

MAX_YEAR = 2100  # on either side of the era; a larger number is a spreadsheet's day count
_MAX_WORDING = 500

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NUMBERS = {word: n for words in (_ORDINALS, _NUMERALS) for n, word in enumerate(words, 1)}

# The years of a century, counted from its start, that a qualifier covers.
_PARTS = {
    r"": (1, 100),
    r"early|beginning|start|anfang|inizio|debut": (1, 30),
    r"mid|middle|mitte|meta|milieu": (31, 70),
    r"late|end|ende|fine?": (71, 100),
    r"(first|1st|1|erste|prima|premiere) (half|halfte|meta|moitie)": (1, 50),
    r"(second|2nd|2|zweite|seconda|seconde) (half|halfte|meta|moitie)": (51, 100),
    r"(first|1st|1) (quarter|viertel)": (1, 25),
    r"(second|2nd|2) (quarter|viertel)": (26, 50),
    r"(third|3rd|3) (quarter|viertel)": (51, 75),
    r"(fourth|4th|4|last) (quarter|viertel)": (76, 100),
}

_BCE = r"b ?c(?: ?e)?|v ?chr|a ?c|a chr(?: n)?|av(?:ant)? jc"
_CE = r"a ?d|c ?e|n ?chr|d ?c|p ?c|p chr(?: n)?|ap(?:r|res)? jc"
_ERA = re.compile(rf"(?<![a-z])(?:(?P<bce>{_BCE})|{_CE})(?![a-z])")
_CENTURY = re.compile(
    r"(?<![a-z])(?:century|centuries|cent|c|jh|jhd?t?|jahrhunderts?|saec|sec|secolo|siecle|siglo|s)"
    r"(?![a-z])"
)
_NTH = re.compile(rf"(?:(.*) )?(?:(\d\d?)(?:st|nd|rd|th)?|({'|'.join(_NUMBERS)})(?:e|er)?)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_YEAR = re.compile(
    r"([-+]?\d{1,4})"
    r"|(-?\d{3,4})[-/][01]?\d[-/][0-3]?\d(?:[ t]\d\d:[\d:.+z-]+)?"
    r"|(-?0\d{3})-[01]\d"
    r"|[0-3]?\d[./][0-3]?\d[./](\d{3,4})"
    rf"|(?:[0-3]?\d {_MONTH}|{_MONTH}(?: [0-3]?\d,)?) (\d{{1,4}})"
)
_HEDGE = re.compile(
    r"\?|~|\b(?:probably|perhaps|possibly|about|around|circa|ca|um|between|of|the|del|du)\b"
    r"|^c(?= ?\d)"
)
_UNTIL = re.compile(r"(?:to|until|by|before|ante|vor|not after|not later than) (.+)")
_SINCE = re.compile(r"(?:from|since|after|post|nach|not before|not earlier than) (.+)")
_THROUGH = re.compile(r" (?:to|and|or|bis) |[-/]")


@dataclass(frozen=True, slots=True)
class _Term:
    """One end of a range, which may leave its era or the word "century" to the other end."""

    words: str
    era: int | None  # -1 or 1
    century: bool


@lru_cache(maxsize=4096)
def read_date(wording: str) -> Years | None:
    """The years that a wording spans, or None if it is not understood.

    Several datings, as in `a: 276 to 276; b: 276 to 282`, give the span that holds them all.
    """
    if len(wording) > _MAX_WORDING:
        return None
    datings = (re.sub(r"^ ?[a-z]:", "", part).strip() for part in _plain(wording).split(";"))
    spans = [_read_dating(dating) for dating in datings if dating]
    if not spans or None in spans:
        return None
    firsts, lasts = zip(*filter(None, spans), strict=True)
    return None if None in firsts else min(firsts), None if None in lasts else max(lasts)


def _plain(wording: str) -> str:
    """Lower case, one kind of dash, and no accents, hedges, abbreviation dots or comments."""
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", wording).casefold())
    text = re.sub(r"[‐-―−]", "-", text)
    text = re.sub(r"(?<!\d)\.|\.(?!\d)", " ", text)
    text = re.sub(r"\bj ?-? ?c\b", "jc", text)
    text = re.sub(rf"\( ?({_BCE}|{_CE}) ?\)", r" \1 ", text)
    text = re.sub(r"\((?=[^()]*[a-z?])[^()]*\)", " ", text)
    text = re.sub(r"\b(early|mid|late)-|-(?=cent)", r"\1 ", text)
    return " ".join(_HEDGE.sub(" ", " ".join(text.split())).split())


def _read_dating(text: str) -> Years | None:
    if until := _UNTIL.fullmatch(text):
        span = _read_span(_term(until[1]))
        return span and (None, span[1])
    if since := _SINCE.fullmatch(text):
        span = _read_span(_term(since[1]))
        return (span[0], None) if span else _read_range(since[1])
    return _read_span(_term(text)) or _read_range(text) or _read_alternatives(text)


def _read_range(text: str) -> tuple[int, int] | None:
    # A hyphen may be a minus sign or part of a day's date, so each one is tried.
    for joint in _THROUGH.finditer(text):
        start, end = _term(text[: joint.start()]), _term(text[joint.end() :])
        if start.era == -1 and end.era is None and not _ERA.match(text):
            continue  # "27 BC - 14" could end on either side of the era
        century = start.century or end.century
        first = _read_span(_Term(start.words, start.era or end.era, century))
        era = end.era or start.era
        words = end.words if era == -1 or century else _in_full(end.words, start.words)
        last = _read_span(_Term(words, era, century))
        if century and not (first and last):  # "150 - 3rd century"
            first, last = first or _read_span(start), last or _read_span(end)
        if first and last and first[0] <= last[1]:
            return first[0], last[1]
    return None


def _read_alternatives(text: str) -> tuple[int, int] | None:
    """`355-360 or 364-367 CE`. Only the common era, since one side's "BC" may not be both's."""
    one, _, other = text.partition(" or ")
    first, last = _read_range(one), _read_range(other)
    if first and last and min(first + last) > 0:
        return min(first + last), max(first + last)
    return None


def _in_full(end: str, start: str) -> str:
    """The end of a short range such as 157/8 or 212-17, with the digits that it leaves out."""
    if re.fullmatch(r"\d{1,2} [1-9]\d{1,3}", f"{end} {start}"):
        full = start[: -len(end)] + end
        if 0 < int(full) - int(start) <= 25:
            return full
    return end


def _term(text: str) -> _Term:
    era = _ERA.search(text)
    words, centuries = _CENTURY.subn(" ", _ERA.sub(" ", text, count=1), count=1)
    return _Term(" ".join(words.split()), era and (-1 if era["bce"] else 1), bool(centuries))


def _read_span(term: _Term) -> tuple[int, int] | None:
    if term.century:
        return _read_century(term)
    written = _YEAR.fullmatch(term.words)
    year = int(next(filter(None, written.groups()))) if written else 0
    if not 0 < abs(year) <= MAX_YEAR:
        return None
    year = -abs(year) if term.era == -1 else year  # EDR writes "-50 BC"
    return year, year


def _read_century(term: _Term) -> tuple[int, int] | None:
    nth = _NTH.fullmatch(term.words)
    if not nth:
        return None
    number = int(nth[2]) if nth[2] else _NUMBERS[nth[3]]
    before = -100 * number - 1 if term.era == -1 else 100 * (number - 1)
    for qualifier, (first, last) in _PARTS.items():
        if re.fullmatch(qualifier, nth[1] or "") and 0 < 100 * number <= MAX_YEAR:
            return before + first, before + last
    return None
