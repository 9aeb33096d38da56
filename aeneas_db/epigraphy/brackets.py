"""Square brackets paired, with the losses that empty and unmatched ones imply."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from aeneas_db.epigraphy.gaps import LINES, UNKNOWN, measure
from aeneas_db.epigraphy.tokens import Kind, Token

_OPENING = frozenset({Kind.OPEN, Kind.ERASURE_OPEN})
_CLOSING = frozenset({Kind.CLOSE, Kind.ERASURE_CLOSE})
_SINGLE = frozenset({Kind.OPEN, Kind.CLOSE})
_CONTENT = frozenset({Kind.LETTERS, Kind.GAP, Kind.EDGE, Kind.EXPANSION})
_BLANK = frozenset({Kind.SPACE, Kind.LINE, Kind.DOUBT})
_DEPTH = {Kind.OPEN: 1, Kind.ERASURE_OPEN: 2, Kind.CLOSE: -1, Kind.ERASURE_CLOSE: -2}
_PARTNER = {Kind.CLOSE: Kind.OPEN, Kind.ERASURE_CLOSE: Kind.ERASURE_OPEN}
_NESTED = re.compile(r"\[[^\[\]]*+\[")


def pair_brackets(edition: str, tokens: list[Token]) -> list[Token]:
    """The tokens with OPEN and CLOSE alternating in each part.

    A slip is marked UNPAIRED if it leaves in doubt which letters are on the stone.
    """
    if "[" not in edition and "]" not in edition:
        return tokens
    if _NESTED.search(edition):
        tokens = _flatten_nests(tokens)
    has_erasures = "[[" in edition or "]]" in edition
    paired: list[Token] = []
    for _, group in groupby(tokens, lambda token: token.kind is Kind.PART):
        part = list(group)
        if has_erasures:
            part = _pair_erasures(edition, part)
        for left, stretch, right in _stretches(part):
            paired += _enclose(edition, left, stretch, right)
    return paired


def _flatten_nests(tokens: list[Token]) -> list[Token]:
    """Where brackets in a line balance only one by one, as in `[a [b]]`, the outermost hold."""
    tokens = tokens.copy()
    nest: list[int] = []
    depth = 0
    for index, token in enumerate(tokens):
        if token.kind in _DEPTH:
            nest.append(index)
            depth += _DEPTH[token.kind]
            if depth == 0 and not _is_regular([tokens[at].kind for at in nest]):
                kinds = [Kind.OPEN, *[Kind.EDITORIAL] * (len(nest) - 2), Kind.CLOSE]
                for at, kind in zip(nest, kinds, strict=True):
                    tokens[at] = tokens[at]._replace(kind=kind)
        if depth <= 0 or token.kind in (Kind.LINE, Kind.PART):
            nest, depth = [], 0
    return tokens


def _is_regular(brackets: list[Kind]) -> bool:
    """Whether losses and erasures each open and close in turn, though they may overlap."""
    for closing, opening in _PARTNER.items():
        own = [kind for kind in brackets if kind in (opening, closing)]
        if own != [opening, closing] * (len(own) // 2):
            return False
    return True


def _pair_erasures(edition: str, part: list[Token]) -> list[Token]:
    """An unmatched pair is an erasure that a break cuts off or, further in, a slip for one."""
    brackets = [token for token in part if token.kind in _DEPTH]
    slips = _unmatched_erasures(brackets)
    if not slips:
        return part
    runs = [list(run) for _, run in groupby(brackets, lambda token: token.kind in _OPENING)]
    if runs[0][0].kind in _CLOSING:
        slips -= set(runs[0])
        if not any(token.kind is Kind.CLOSE for token in runs[0]):
            part = _marked_start(edition, part, runs[0][0])
    if runs[-1][-1].kind in _OPENING:
        slips -= set(runs[-1])
        if not any(token.kind is Kind.OPEN for token in runs[-1]):
            part = _marked_end(edition, runs[-1][-1], part)
    mended = []
    for index, token in enumerate(part):
        if token in slips:
            opens = token.kind in _OPENING
            inwards = range(index + 1, len(part)) if opens else range(index - 1, -1, -1)
            if _meets_letters(part[at] for at in inwards):
                mended.append(token._replace(kind=Kind.UNPAIRED))
            token = token._replace(kind=Kind.OPEN if opens else Kind.CLOSE)
        mended.append(token)
    return mended


def _meets_letters(tokens: Iterable[Token]) -> bool:
    """Whether letters come before any bracket. If none do, a slip leaves no reading in doubt."""
    kinds = (token.kind for token in tokens)
    return Kind.LETTERS in takewhile(lambda kind: kind not in _DEPTH, kinds)


def _unmatched_erasures(brackets: list[Token]) -> set[Token]:
    unopened, unclosed = [], []
    for token in brackets:
        if token.kind is Kind.ERASURE_OPEN:
            unclosed.append(token)
        elif token.kind is Kind.ERASURE_CLOSE and unclosed:
            unclosed.pop()
        elif token.kind is Kind.ERASURE_CLOSE:
            unopened.append(token)
    return {*unopened, *unclosed}


def _stretches(part: list[Token]) -> Iterator[tuple[Token | None, list[Token], Token | None]]:
    """What stands between one bracket and the next, with both; None is an end of the part."""
    left, start = None, 0
    for index, token in enumerate(part):
        if token.kind in _SINGLE:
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
        return _unclosed(edition, opening, stretch, ends_part=right is None)
    if closing:
        return _unopened(edition, stretch, closing, starts_part=left is None)
    return stretch


def _filled(opening: Token, stretch: list[Token], closing: Token) -> list[Token]:
    """Brackets with nothing in them hold a loss of unknown length."""
    if any(token.kind not in _BLANK for token in stretch):
        return stretch
    kept = [token for token in stretch if token.kind is not Kind.SPACE]
    return [Token(Kind.LOSS, opening.start, closing.end), *kept]


def _unclosed(edition: str, opening: Token, stretch: list[Token], ends_part: bool) -> list[Token]:
    """A bracket left open runs into the break at the end of its part, or else of its line."""
    reach, kind = _reach(stretch, ends_part)
    if kind is Kind.UNPAIRED:
        end = max(token.end for token in [opening, *stretch])
        # After a gap, as in `[3[`, the next bracket may be this one's partner typed backwards.
        slip = [opening._replace(kind=kind)] * any(token.kind in _CONTENT for token in stretch)
        return [*slip, opening, *stretch, Token(Kind.CLOSE, end, end)]
    inside = _marked_end(edition, opening, stretch[:reach], kind)
    end = max(token.end for token in inside)
    slip = [opening._replace(kind=Kind.UNPAIRED)] * _spans_lines(inside)
    return [*slip, opening, *inside, Token(Kind.CLOSE, end, end), *stretch[reach:]]


def _unopened(edition: str, stretch: list[Token], closing: Token, starts_part: bool) -> list[Token]:
    reach, kind = _reach(stretch[::-1], starts_part)
    if kind is Kind.UNPAIRED:
        start = min(token.start for token in [*stretch, closing])
        slip = [closing._replace(kind=kind)] * any(token.kind is Kind.LETTERS for token in stretch)
        return [Token(Kind.OPEN, start, start), *stretch, closing, *slip]
    outside = stretch[: len(stretch) - reach]
    inside = _marked_start(edition, stretch[len(outside) :], closing, kind)
    start = min(token.start for token in inside)
    slip = [closing._replace(kind=Kind.UNPAIRED)] * _spans_lines(inside)
    return [*outside, Token(Kind.OPEN, start, start), *inside, closing, *slip]


def _reach(outwards: list[Token], to_edge: bool) -> tuple[int, Kind]:
    """How many tokens an unmatched bracket takes in, and the kind of break that it meets."""
    kinds = [token.kind for token in outwards]
    if Kind.LINE not in kinds:
        return len(kinds), Kind.EDGE if to_edge else Kind.UNPAIRED
    line = kinds.index(Kind.LINE)
    if to_edge and (Kind.LETTERS in kinds[:line] or Kind.LETTERS not in kinds):
        return len(kinds), Kind.EDGE
    while line and kinds[line - 1] is Kind.SPACE:
        line -= 1
    return line, Kind.LOSS


def _spans_lines(tokens: list[Token]) -> bool:
    """Whole lines of letters beyond an unmatched bracket suggest a slip, not a break."""
    kinds = (token.kind for token in tokens if token.kind in (Kind.LETTERS, Kind.LINE))
    return sum(kind is Kind.LETTERS for kind, _ in groupby(kinds)) > 1


def _marked_start(
    edition: str, tokens: list[Token], bracket: Token, kind: Kind = Kind.EDGE
) -> list[Token]:
    start = tokens[0].start if tokens else bracket.start
    return _marked(edition, tokens, Token(kind, start, bracket.end), space_at=start)


def _marked_end(
    edition: str, bracket: Token, tokens: list[Token], kind: Kind = Kind.EDGE
) -> list[Token]:
    end = tokens[-1].end if tokens else bracket.end
    return _marked(edition, tokens[::-1], Token(kind, bracket.start, end), space_at=end - 1)[::-1]


def _marked(edition: str, inwards: list[Token], loss: Token, space_at: int) -> list[Token]:
    """Put a break before tokens that lead in from it, unless the editor has marked a loss there."""
    for index, (kind, start, end) in enumerate(inwards):
        if kind in _DEPTH:
            break
        extent = measure(edition[start:end], bracketed=True) if kind is Kind.GAP else None
        if kind is Kind.EDGE or extent == LINES:
            return inwards
        if extent == UNKNOWN:
            return [*inwards[:index], Token(loss.kind, start, end), *inwards[index + 1 :]]
        if kind in _CONTENT:
            return [loss, Token(Kind.SPACE, space_at, space_at + 1), *inwards]
    return [loss, *inwards]
