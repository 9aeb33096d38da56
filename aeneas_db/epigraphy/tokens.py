"""Leiden cut into its marks, whatever the dialect."""

import re
import unicodedata
from enum import IntEnum, auto
from typing import NamedTuple

from aeneas_db.epigraphy.gaps import DASH, GAP


class Kind(IntEnum):
    LETTERS = auto()
    SPACE = auto()
    PUNCTUATION = auto()  # parts words, as a space does
    HYPHEN = auto()  # the word goes on in the next line
    LINE = auto()
    PART = auto()
    OPEN = auto()
    CLOSE = auto()
    ERASURE_OPEN = auto()
    ERASURE_CLOSE = auto()
    GAP = auto()  # a mark for `gaps.measure`
    LOSS = auto()  # letters, number unknown
    EDGE = auto()  # the stone is broken off
    EXPANSION = auto()
    DOUBT = auto()
    EDITORIAL = auto()  # says nothing about the stone's letters
    UNPAIRED = auto()  # a bracket whose partner was left out
    STRAY = auto()  # not understood


class Token(NamedTuple):
    kind: Kind
    start: int
    end: int


_LETTER = r"[^\W\d_]"
_ANGLES = "<\u2329\u3008⟨‹"
_ANGLES_CLOSED = ">\u232a\u3009⟩›"
_IN_ANGLES = f'[^{_ANGLES}{_ANGLES_CLOSED}="]'
_BLANK = r"[^\S\r\n]"

# Every repetition is possessive, and one that can fail stops at the next mark that could start it
# again, so time is linear. The first rule is a short cut for what is commonest.
# A group is repeated inside an atomic one: before Python 3.11.5 its own possessive form misreads.
_RULES = rf"""
    (?P<word> (?!ca?\.|ca[ ]?[0-9]|circa|[vV][aA][cC]|http)[A-Za-z]++(?![^\0-\x7f]) )
  | (?P<HYPHEN> (?<=[^\s\[])(?:=|{DASH})(?={_BLANK}*+[/|\r\n](?!\()|\]++{_BLANK}*+[\r\n]) )
  | (?P<slash> \s*+/++\s*+ )
  | (?P<newline> {_BLANK}*+[\r\n]\s*+ )
  | (?P<blank> \s++ )
  | (?P<section> (?<![^\s/])\[(?:[7-9]|[0-9]{{2,}}+)\](?![^\s/]) )
  | (?P<brackets> \[++|\]++ )
  | (?P<ERASURE_OPEN> [⟦〚] ) | (?P<ERASURE_CLOSE> [⟧〛] )
  | (?P<DOUBT> \?|\([ ]?\?[ ]?\) )
  | (?P<aside>
        \((?:!|sic!?|vac(?:at|\.)?|:[^()]*+(?>(?:\([^()]*+\)[^()]*+)*)|\([^()]*+\))\)
      | (?:\|++|@)[ ]?\([^()\[\]]*+\)
      | [{_ANGLES}]{{2}} | [{_ANGLES_CLOSED}]{{2}}
      | [{_ANGLES}](?::[^{_ANGLES}{_ANGLES_CLOSED}]*+|{_IN_ANGLES}*+)(?<!/)[{_ANGLES_CLOSED}]
      | "(?i:gr)" )
  | (?P<EXPANSION> \((?>(?:[^()\[\]]|\([^()\[\]]*+\)|\[[^()\[\]]*+\])*)\) )
  | (?P<correction> [{_ANGLES}]{_IN_ANGLES}*+=[ ]?(?P<stone>{_IN_ANGLES}*+)[{_ANGLES_CLOSED}] )
  | (?P<repetition> (?<=\S)\#(?>(?:[^\#\s]|[ ](?=-)|(?<=-)[ ])+)\#\S*+ )
  | (?P<bar> \|++ )
  | (?P<GAP> {GAP} )
  | (?P<EDGE> \$|&(?=[\s?\]]*+(?://|\Z)) )
  | (?P<PUNCTUATION>
        (?<![^\s\[/|.])(?:vacat(?![\w(\[])|vac\.(?!\.))(?:[ ]?[0-9]++)?
      | [.,;:·\u0387\u037e∙⋅•‧⸱⁚⁝] )
  | (?P<STRAY> https?://\S*+ )
  | (?P<LETTERS> {_LETTER}(?>(?:{_LETTER}|[\u0300-\u036f])*) )
  | (?P<other> . )
"""
_TOKEN = re.compile(_RULES, re.VERBOSE | re.DOTALL)
_SLASH = re.compile("/")

_KINDS = {
    **Kind.__members__,
    "word": Kind.LETTERS,
    "blank": Kind.SPACE,
    "section": Kind.STRAY,  # EDCS numbers chapters like this
    "repetition": Kind.EDITORIAL,  # EDH repeats a corrected word twice, each time after a #
}
del _KINDS["EXPANSION"]

# Surplus letters, insertions, half brackets, quotes and numeral ticks: the letters stay.
_TRANSPARENT = frozenset("{}«»⟪⟫《》⌜⌝⌞⌟⸢⸣⸤⸥⌈⌉⌊⌋!'\"‘’“”„′‵‿@？")


def tokenize(edition: str) -> list[Token]:
    return _tokenize(edition, 0, len(edition), bars_end_lines="/" not in edition)


def _tokenize(edition: str, start: int, end: int, *, bars_end_lines: bool) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(edition, start, end):
        if kind := _KINDS.get(match.lastgroup or ""):
            tokens.append(Token(kind, *match.span()))
        else:
            tokens += _read_mark(match, bars_end_lines)
    return tokens


def _read_mark(match: re.Match[str], bars_end_lines: bool) -> list[Token]:
    mark, (start, end) = match[0], match.span()
    match match.lastgroup:
        case "slash" | "newline":
            return _line_break(mark, start, end)
        case "bar" if bars_end_lines:
            return _line_break(mark, start, end)
        case "brackets":
            return _brackets(mark, start, end)
        case "correction":
            return _tokenize(match.string, *match.span("stone"), bars_end_lines=False)
        case "other":
            return [Token(_lone_character(mark), start, end)]
    kind = Kind.EXPANSION if match.lastgroup == "EXPANSION" else Kind.EDITORIAL
    slashes = _SLASH.finditer(match.string, start, end)
    return [Token(kind, start, end), *(Token(Kind.LINE, *slash.span()) for slash in slashes)]


def _line_break(mark: str, start: int, end: int) -> list[Token]:
    if len(mark.strip()) > 1:
        return [Token(Kind.PART, start, end)]
    line = Token(Kind.LINE, start, end)
    return [line] if mark in "/|" else [line, Token(Kind.SPACE, start, end)]


def _brackets(run: str, start: int, end: int) -> list[Token]:
    """Pairs mark an erasure; an odd bracket, the innermost, opens or closes a loss."""
    if run[0] == "[":
        pairs = [Token(Kind.ERASURE_OPEN, at, at + 2) for at in range(start, end - 1, 2)]
        return pairs + [Token(Kind.OPEN, end - 1, end)] * (len(run) % 2)
    odd = len(run) % 2
    pairs = [Token(Kind.ERASURE_CLOSE, at, at + 2) for at in range(start + odd, end, 2)]
    return [Token(Kind.CLOSE, start, start + 1)] * odd + pairs


def _lone_character(character: str) -> Kind:
    is_sign = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf", "Sk", "So")
    if character in _TRANSPARENT or (is_sign and character != "\N{REPLACEMENT CHARACTER}"):
        return Kind.EDITORIAL
    return Kind.STRAY
