"""Tests of what an editor asserts. Doubt needs a rival: an unlikely reading alone raises none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from aeneas_model import decades
from aeneas_model.decades import Floats
from aeneas_model.evidence.concordance import ALPHABET
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.judge import rank_readings
from aeneas_model.model import Model
from aeneas_model.restoration.questions import LONGEST_GAP, Gap, Question, Reading, Search

_SEARCH = Search(readings=3, beam_width=5, least_probability=0.002)
_PIECE = re.compile(r"\S(?:.{0,12}\S)?(?!\S)|\S+")  # whole words, of 14 characters if they allow
_SURROUNDINGS = 62  # characters that the network sees around a piece
_MISFIT = 0.2  # a rival's weight for each letter by which it misses the room that the editor saw
_UNATTESTED = 0.5  # the weight of a rival that no stone has
_NUMERAL = re.compile("[iuxlcdm]+")
_DATE_LENIENCY = 50  # years on each side of a catalogued range

# The editor's choice is credited with at least this, so that rarity is not held against it.
_BENEFIT_OF_DOUBT = 0.001
# The odds on the rival that make a score of a half. A longer supplement has more rivals, so its
# odds grow with the root of its length; then as many of each length are flagged.
_SUPPLEMENT_ODDS, _DATE_ODDS, _PROVINCE_ODDS = 25, 60, 350


@dataclass(frozen=True)
class Doubt:
    score: float  # from 0 to 1
    rival: str | None
    rival_probability: float
    own_probability: float
    attested_in: Sequence[int] = ()


@dataclass(frozen=True)
class Supplemented:
    text: str
    supplements: Sequence[tuple[int, int]]  # as slices of the text
    kinship: Kinship


def doubt_supplements(critic: Model, texts: Sequence[Supplemented]) -> list[list[Doubt]]:
    """Hides each supplement, a long one piece by piece, and weighs it against the best rival.

    The critic must not have learned from supplements, or it would only hear its own echo.
    """
    pieces = [[list(_pieces(one.text, *span)) for span in one.supplements] for one in texts]
    asked = [
        (_hide(one.text, piece), one.kinship)
        for one, supplements in zip(texts, pieces, strict=True)
        for own in supplements
        for piece in own
    ]
    answers = iter(rank_readings(critic, asked, _SEARCH))
    return [
        [
            max(
                (
                    _doubt_piece(one.text, slice(*span), piece, readings)
                    for piece, readings in zip(own, islice(answers, len(own)), strict=True)
                ),
                key=lambda doubt: doubt.score,
                default=Doubt(0, None, 0, 0),
            )
            for span, own in zip(one.supplements, supplements, strict=True)
        ]
        for one, supplements in zip(texts, pieces, strict=True)
    ]


def doubt_date(shares: Floats, not_before: int, not_after: int) -> Doubt:
    """The catalogued range against the likeliest other period that is as long."""
    first, end = decades.touched(not_before - _DATE_LENIENCY, not_after + _DATE_LENIENCY)
    own = float(shares[first:end].sum())
    elsewhere = shares.copy()
    elsewhere[first:end] = 0
    rival = float(np.convolve(elsewhere, np.ones(max(end - first, 1))).max())
    period = "{} to {}".format(*decades.interval(shares))
    return Doubt(_score(rival, own, _DATE_ODDS), period, rival, own)


def doubt_province(shares: Floats, names: Sequence[str], catalogued: str) -> Doubt:
    own = names.index(catalogued)
    rival = next(index for index in np.argsort(-shares) if index != own)
    chances = float(shares[rival]), float(shares[own])
    return Doubt(_score(*chances, _PROVINCE_ODDS), names[rival], *chances)


def _score(rival: float, own: float, odds: float) -> float:
    return rival / (rival + odds * (own + _BENEFIT_OF_DOUBT))


def _pieces(text: str, start: int, end: int) -> Iterator[slice]:
    for found in _PIECE.finditer(text, start, end):
        if len(found[0]) <= LONGEST_GAP:
            yield slice(*found.span())


def _hide(text: str, piece: slice) -> Question:
    before, after = (
        text[max(piece.start - _SURROUNDINGS, 0) : piece.start],
        text[piece.stop : piece.stop + _SURROUNDINGS],
    )
    before = before[max(len(before) - max(_SURROUNDINGS // 2, _SURROUNDINGS - len(after)), 0) :]
    after = after[: _SURROUNDINGS - len(before)]
    length = piece.stop - piece.start
    margin = 1 + length // 5
    gap = Gap(
        len(before),
        len(before) + 1,
        counted=False,
        shortest=max(length - margin, 1),
        longest=length + margin,
        given=text[piece],
    )
    return Question(f"{before}#{after}", (gap,))


def _doubt_piece(text: str, whole: slice, piece: slice, readings: Sequence[Reading]) -> Doubt:
    printed = ALPHABET.as_cut(text[piece])
    lead, tail = text[: piece.start].rpartition(" ")[2], text[piece.stop :].partition(" ")[0]
    own, rivals = 0.0, []
    for reading in readings:
        if _same_words(lead + reading.letters[0] + tail, lead + printed + tail):
            own += reading.probability
        else:
            rivals.append(reading)
    if not own or not rivals:  # a reading that the model can't spell has no probability
        return Doubt(0, None, 0, own)

    def weight(reading: Reading) -> float:
        fit = _MISFIT ** abs(len(reading.letters[0]) - len(printed))
        return reading.probability * fit * (1 if reading.attested_in else _UNATTESTED)

    best = max(rivals, key=weight)
    rival = text[whole.start : piece.start] + best.letters[0] + text[piece.stop : whole.stop]
    score = _score(weight(best), own, _SUPPLEMENT_ODDS * (whole.stop - whole.start) ** 0.5)
    return Doubt(score, rival, best.probability, own, best.attested_in)


def _same_words(one: str, other: str) -> bool:
    """Whether two readings differ at most in how far they abbreviate."""
    first, second = ALPHABET.as_cut(one).split(), ALPHABET.as_cut(other).split()
    return len(first) == len(second) and all(
        short == full or _abbreviates(short, full)
        for short, full in map(sorted, zip(first, second, strict=True))
    )


def _abbreviates(short: str, full: str) -> bool:
    """One letter more is another ending, unless on an initial; a longer numeral is another."""
    is_cut = len(short) == 1 or len(full) > len(short) + 1
    return is_cut and full.startswith(short) and not _NUMERAL.fullmatch(full)
