"""Square brackets paired, with the losses that empty and unmatched ones imply."""

from collections.abc import Iterator
from itertools import groupby

from aeneas_db.epigraphy.gaps import LINES, UNKNOWN, measure
from aeneas_db.epigraphy.tokens import Kind, Token

_BRACKETS = (Kind.OPEN, Kind.CLOSE)
_CONTENT = (Kind.LETTERS, Kind.GAP, Kind.EDGE, Kind.EXPANSION)


def pair_brackets(edition: str, tokens: list[Token]) -> list[Token]:
    """The tokens with OPEN and CLOSE alternating in each part; what will not pair is STRAY."""
    if "[" not in edition and "]" not in edition:
        return tokens
    paired: list[Token] = []
    for _, part in groupby(_pair_erasures(tokens), lambda token: token.kind is Kind.PART):
        for left, stretch, right in _stretches(list(part)):
            paired += _enclose(edition, left, stretch, right)
    return paired


def _pair_erasures(tokens: list[Token]) -> list[Token]:
    """An erasure mark without its partner may be a mistyped bracket, so it is reported."""
    tokens, opened = tokens.copy(), []
    for index, token in enumerate(tokens):
        if token.kind is Kind.ERASURE_OPEN:
            opened.append(index)
        elif token.kind is Kind.ERASURE_CLOSE:
            if opened:
                opened.pop()
            else:
                tokens[index] = _stray(token)
    for index in opened:
        tokens[index] = _stray(tokens[index])
    return tokens


def _stretches(part: list[Token]) -> Iterator[tuple[Token | None, list[Token], Token | None]]:
    """What stands between one bracket and the next, with both; None is an end of the part."""
    left, start = None, 0
    for index, token in enumerate(part):
        if token.kind in _BRACKETS:
            yield left, part[start:index], token
            left, start = token, index + 1
    yield left, part[start:], None


def _enclose(
    edition: str, left: Token | None, stretch: list[Token], right: Token | None
) -> list[Token]:
    opening = left if left and left.kind is Kind.OPEN else None
    closing = right if right and right.kind is Kind.CLOSE else None
    if opening and closing:
        return [opening, *_filled(opening, stretch, closing), closing]
    if opening:
        if right is None:
            return _broken_end(edition, opening, stretch)
        return _unclosed(opening, stretch)
    if closing:
        if left is None:
            return _broken_start(edition, stretch, closing)
        return _unopened(stretch, closing)
    return stretch


def _filled(opening: Token, stretch: list[Token], closing: Token) -> list[Token]:
    """Brackets with nothing in them hold a loss of unknown length."""
    if any(token.kind in _CONTENT or token.kind is Kind.EDITORIAL for token in stretch):
        return stretch
    kept = [token for token in stretch if token.kind is not Kind.SPACE]
    return [Token(Kind.LOSS, opening.start, closing.end), *kept]


def _broken_start(edition: str, stretch: list[Token], closing: Token) -> list[Token]:
    start = stretch[0].start if stretch else closing.start
    inside = _broken_off(edition, stretch, start, closing.end, space_at=start)
    return [Token(Kind.OPEN, start, start), *inside, closing]


def _broken_end(edition: str, opening: Token, stretch: list[Token]) -> list[Token]:
    end = stretch[-1].end if stretch else opening.end
    inside = _broken_off(edition, stretch[::-1], opening.start, end, space_at=end - 1)
    return [opening, *reversed(inside), Token(Kind.CLOSE, end, end)]


def _broken_off(
    edition: str, inwards: list[Token], start: int, end: int, *, space_at: int
) -> list[Token]:
    """The tokens from a part's edge to its unmatched bracket, with the break marked."""
    for index, (kind, first, last) in enumerate(inwards):
        if kind is Kind.EDGE or (
            kind is Kind.GAP and measure(edition[first:last], bracketed=True) in (UNKNOWN, LINES)
        ):
            return [*inwards[:index], Token(Kind.EDGE, first, last), *inwards[index + 1 :]]
        if kind in _CONTENT:
            return [Token(Kind.EDGE, start, end), Token(Kind.SPACE, space_at, end), *inwards]
    return [Token(Kind.EDGE, start, end), *inwards]


def _unclosed(opening: Token, stretch: list[Token]) -> list[Token]:
    """Inside a part, an unmatched bracket is understood only as the broken end of its line."""
    if _meets_line_break(stretch):
        return [opening._replace(kind=Kind.LOSS), *stretch]
    return [_stray(opening), *stretch]


def _unopened(stretch: list[Token], closing: Token) -> list[Token]:
    if _meets_line_break(stretch[::-1]):
        return [*stretch, closing._replace(kind=Kind.LOSS)]
    return [*stretch, _stray(closing)]


def _meets_line_break(outwards: list[Token]) -> bool:
    return next((kind for kind, _, _ in outwards if kind is not Kind.SPACE), None) is Kind.LINE


def _stray(token: Token) -> Token:
    return token._replace(kind=Kind.STRAY)
