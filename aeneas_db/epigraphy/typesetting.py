"""Pieces of an edition set as one line of Leiden, with the brackets that they need."""

import re
from enum import IntEnum, auto
from itertools import groupby
from typing import NamedTuple

from aeneas_db.epigraphy.gaps import DASH

UNKNOWN_GAP = "- - -"
LOST_LINE = "- - - - - -"


class Sort(IntEnum):
    LETTERS = auto()
    GAP = auto()
    MARK = auto()  # an editorial sign or remark, which belongs to no word
    # Of separators that meet, the last in this list is the one set.
    SPACE = auto()
    LINE = auto()
    PART = auto()
    LINE_IN_WORD = auto()


class Condition(NamedTuple):
    """The state of the stone under a piece."""

    lost: bool = False
    doubtful: bool = False
    erased: bool = False


class Piece(NamedTuple):
    sort: Sort
    text: str = ""
    condition: Condition = Condition()


_SEPARATORS = {Sort.SPACE: " ", Sort.LINE: " / ", Sort.PART: " // ", Sort.LINE_IN_WORD: "/"}

# The full-width forms look the same to a reader, and the Leiden grammar reports them.
_DISARMED = str.maketrans(
    {mark: chr(ord(mark) + 0xFEE0) for mark in "[]()<>/|-+=?#$&@0123456789"}
    | dict.fromkeys("⟦〚", "［")
    | dict.fromkeys("⟧〛", "］")
    | dict.fromkeys("\u2329\u3008⟨‹", "＜")
    | dict.fromkeys("\u232a\u3009⟩›", "＞")
    | dict.fromkeys(DASH.strip("[]"), "－")
    | {"…": "．．．", "․": "．", '"': "”"}
)
_POINTS = re.compile(r"\.{2,}")
_VACAT = re.compile(r"\bva(?=cat\b|c\.)")


def literal(text: str) -> str:
    """Text in which nothing can be taken for a Leiden mark."""
    text = _POINTS.sub(lambda points: "．" * len(points[0]), text.translate(_DISARMED))
    return _VACAT.sub("va\N{WORD JOINER}", text)


def typeset(pieces: list[Piece]) -> str:
    edition: list[str] = []
    previous: Piece | None = None
    separator = ""
    for piece in _close_up_words(pieces):
        if piece.sort in _SEPARATORS:
            separator = _SEPARATORS[piece.sort] if previous else ""
            continue
        edition.append(_between(previous, separator, piece))
        # A point that stands apart from the letters would count a lost one.
        apart = edition[-1].endswith(("[", " ")) or (previous and previous.text.endswith("."))
        edition.append("·" + piece.text[1:] if apart and _is_point(piece) else piece.text)
        previous, separator = piece, ""
    edition.append(_between(previous, "", None))
    return "".join(edition)


def _is_point(piece: Piece) -> bool:
    return piece.sort is Sort.LETTERS and piece.text.startswith(".")


def _close_up_words(pieces: list[Piece]) -> list[Piece]:
    """Leave one separator between signs, and none but the break inside a broken word."""
    closed: list[Piece] = []
    for _, group in groupby(pieces, lambda piece: piece.sort >= Sort.MARK):
        run = list(group)
        if any(piece.sort is Sort.LINE_IN_WORD for piece in run):
            run = [piece for piece in run if piece.sort in (Sort.MARK, Sort.LINE_IN_WORD)]
            if closed and closed[-1].sort is Sort.LETTERS and closed[-1].text[1:].endswith("－"):
                closed[-1] = closed[-1]._replace(text=closed[-1].text[:-1])
        for separates, same in groupby(run, lambda piece: piece.sort in _SEPARATORS):
            meeting = list(same)
            closed += [max(meeting)] if separates else meeting
    return closed


def _between(left: Piece | None, separator: str, right: Piece | None) -> str:
    """The separator, with the brackets that close before it and open after it."""
    before = left.condition if left else Condition()
    after = right.condition if right else Condition()
    same_line = separator in ("", " ")
    same_erasure = same_line and before.erased and after.erased
    same_loss = same_line and before == after and _may_share_brackets(left, right)
    ends_doubt = left and left.sort is not Sort.GAP and before.doubtful
    return "".join(
        (
            "?" if ends_doubt and not (same_loss and right and right.sort is not Sort.GAP) else "",
            "]" if before.lost and not same_loss else "",
            "⟧" if before.erased and not same_erasure else "",
            separator,
            "⟦" if after.erased and not same_erasure else "",
            "[" if after.lost and not same_loss else "",
        )
    )


def _may_share_brackets(left: Piece | None, right: Piece | None) -> bool:
    gaps = [piece.text for piece in (left, right) if piece and piece.sort is Sort.GAP]
    return gaps in ([], [UNKNOWN_GAP])
