"""What other stones have in the place of a gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aeneas_model.alphabet import FIRST_LETTER, SPACE
from aeneas_model.decades import Floats
from aeneas_model.evidence.concordance import (
    ALPHABET,
    DEPTH,
    UNREADABLE,
    Codes,
    Concordance,
    Indexes,
    codes,
    framed,
    sample,
    windows_at,
)
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.restoration.questions import Question

CONTEXT = 20  # characters compared on each side of a gap
ATTESTING_CONTEXT = 8  # of them in all that an attestation shares, besides completing its words
MOST_ATTESTATIONS = 5
TRAITS = 10

_PER_SIDE, _PER_READING = 200, 10  # occurrences looked at
_SHORTEST_ANCHOR = 3
_LENGTHS = np.arange(1, DEPTH + 1)


@dataclass(frozen=True)
class Support:
    """What the corpus has for one reading."""

    letters: str  # as its best witness spells them
    traits: Floats  # [TRAITS]
    attested_in: list[int]  # witnesses, best first


def survey(
    question: Question,
    lengths: range,
    readings: Sequence[str],
    kin: Kinship,
    proposals: int,
) -> dict[str, Support]:
    """The support for those `readings` that have any, and for a few others, by `as_cut`."""
    concordance, (left, right) = kin.concordance, _surroundings(question)
    sightings = [
        _beside_context(concordance, left, right, lengths),
        _of_readings(concordance, left, right, readings),
    ]
    entry, start, length, abundance = map(np.concatenate, zip(*sightings, strict=True))
    _, distinct = np.unique((start * 64 + length)[::-1], return_index=True)
    witness = concordance.owners[entry]
    kept = len(start) - 1 - distinct
    kept = kept[~np.isin(witness[kept], kin.excluded)]
    witness, start, length, abundance = (
        column[kept] for column in (witness, start, length, abundance)
    )

    before = _agreement(windows_at(concordance.text, start - CONTEXT, CONTEXT)[:, ::-1], left)
    after = _agreement(windows_at(concordance.text, start + length, CONTEXT), right)
    inside = np.arange(size := max(length.max(initial=1), 1)) < length[:, None]
    letters = windows_at(concordance.text, start, size) * inside
    sound = (((letters >= FIRST_LETTER) | (letters == SPACE)) == inside).all(axis=1)
    # A space of the reading may not stand beside one of the text.
    sound &= (letters[:, 0] != SPACE) | (left[0] != SPACE)
    sound &= (letters[np.arange(len(length)), length - 1] != SPACE) | (right[0] != SPACE)
    if question.gaps[0].within_word:
        sound &= (letters != SPACE).all(axis=1)
    if not sound.any():
        return {}

    closeness = kin.closeness_of(witness)
    merit = before + after + np.minimum(before, after) + 20 * closeness
    order = np.flatnonzero(sound)[np.argsort(-merit[sound], kind="stable")]
    names, best, reading = np.unique(
        letters[order].view(f"S{size}").ravel(), return_index=True, return_inverse=True
    )
    witness, start, length, before, after, abundance = (
        column[order] for column in (witness, start, length, before, after, abundance)
    )
    closeness, merit = closeness[order], merit[order]

    def highest(values: NDArray[Any]) -> NDArray[np.float64]:
        tops = np.zeros(len(names))
        np.maximum.at(tops, reading, values)
        return tops

    strength = np.bincount(reading, np.exp(merit / 4))
    traits = np.stack(
        [
            *(np.log1p(x) for x in (before[best], after[best], highest(before), highest(after))),
            np.log(np.bincount(reading)),
            np.log(highest(abundance)) / 2,
            np.log(strength) / 4,
            np.log(strength / strength.sum()) / 4,
            np.sqrt(highest(closeness)) * 3,
            np.log1p(np.bincount(reading, 4 * closeness)),
        ],
        axis=1,
        dtype=np.float32,
    )
    (word_left, legible_left), (word_right, legible_right) = _extents(left), _extents(right)
    attests = (before >= word_left) & (after >= word_right)
    attests &= before + after >= max(min(ATTESTING_CONTEXT, legible_left + legible_right), 1)
    attestations: list[dict[int, None]] = [{} for _ in names]
    for number, one in zip(reading[attests].tolist(), witness[attests].tolist(), strict=True):
        attestations[number][one] = None

    asked = np.isin(names, [codes(letters).tobytes() for letters in readings])
    proposed = np.flatnonzero(~asked)[np.argsort(-strength[~asked], kind="stable")[:proposals]]
    supports = {}
    for number in [*np.flatnonzero(asked).tolist(), *proposed.tolist()]:
        at = best[number]
        spelled = ALPHABET.decode(concordance.spelled[start[at] : start[at] + length[at]])
        cited = list(attestations[number])[:MOST_ATTESTATIONS]
        supports[ALPHABET.as_cut(spelled)] = Support(spelled, traits[number], cited)
    return supports


def _surroundings(question: Question) -> tuple[Codes, Codes]:
    """What can be read on each side of the gap, outwards from it."""
    (gap,) = question.gaps
    left, right = (
        question.text[max(gap.start - CONTEXT, 0) : gap.start],
        question.text[gap.end : gap.end + CONTEXT],
    )
    # The broken end of a text was not its edge; all that is known is that the word ends.
    edges = (" ", " ") if gap.within_word else (framed("")[:2], framed("")[2:])
    sides = (edges[0] + left)[::-1], right + edges[1]
    outwards = np.stack([codes(side.ljust(CONTEXT, "#")[:CONTEXT]) for side in sides])
    outwards *= np.logical_and.accumulate(outwards != UNREADABLE, axis=1)
    return outwards[0], outwards[1]


def _extents(side: Codes) -> tuple[int, int]:
    """The characters up to and with the end of the word at hand, and all that are legible."""
    legible = int(np.count_nonzero(side))
    return min(side.tobytes().find(SPACE) + 1 or legible, legible), legible


def _agreement(outwards: Codes, side: Codes) -> Indexes:
    """How many characters, in a row from the gap, each of [..., N] windows shares with a side."""
    side = side[: outwards.shape[-1]]
    same = (outwards == side) & (side != UNREADABLE)
    return np.where(same.all(axis=-1), len(side), same.argmin(axis=-1))


Sightings = tuple[Indexes, Indexes, Indexes, Indexes]  # entry, start, length, entries of its run


def _beside_context(
    concordance: Concordance, left: Codes, right: Codes, lengths: range
) -> Sightings:
    """Places that share as much of one side as makes them few, and a little of the other."""
    suffixes = windows_at(np.append(left[DEPTH - 1 :: -1], left[:DEPTH]), DEPTH - _LENGTHS, DEPTH)
    phrases = np.stack([suffixes, np.broadcast_to(right[:DEPTH], suffixes.shape)])
    first, counts = concordance.find(phrases, _LENGTHS)
    sides = np.arange(2)
    anchor = np.minimum((counts > _PER_SIDE).sum(axis=1) + 1, (counts > 0).sum(axis=1))
    anchor = np.maximum(anchor, _SHORTEST_ANCHOR)
    first, counts = first[sides, anchor - 1], counts[sides, anchor - 1]
    entry, side = sample(first, counts, _PER_SIDE)

    length, place = np.array(lengths), concordance.places[entry, None].astype(np.intp)
    start = np.where(side[:, None] == 0, place + anchor[0], place - length)
    fits = np.ones(start.shape, bool)
    if len(lengths) > 1:
        for beside in range(2):
            for context, near in ((left, start - 1 - beside), (right, start + length + beside)):
                if context[beside] != UNREADABLE:
                    fits &= concordance.text[near] == context[beside]
    row, column = np.nonzero(fits)
    return entry[row], start[row, column], length[column], np.ones(len(row), np.intp)


def _of_readings(
    concordance: Concordance, left: Codes, right: Codes, readings: Sequence[str]
) -> Sightings:
    """Places that may have a reading in its words, and in enough context to attest it."""
    (word_left, legible_left), (word_right, legible_right) = _extents(left), _extents(right)
    reaches = {
        (word_left, word_right),
        (min(max(word_left, ATTESTING_CONTEXT - word_right), legible_left), word_right),
        (word_left, min(max(word_right, ATTESTING_CONTEXT - word_left), legible_right)),
        (
            min(max(word_left, DEPTH // 2), legible_left),
            min(max(word_right, DEPTH // 2), legible_right),
        ),
    }
    encoded = [codes(letters).tobytes() for letters in readings]
    probes = [
        (left[:back][::-1].tobytes() + letters + right[:ahead].tobytes(), back, len(letters))
        for back, ahead in sorted(reaches)
        for letters in encoded
    ]
    text = np.frombuffer(b"".join(probe for probe, _, _ in probes) + bytes(DEPTH), np.uint8)
    size, back, length = np.array([(len(p), b, n) for p, b, n in probes], np.intp).reshape(-1, 3).T
    # A probe longer than the index is deep is found by the rarest of three of its stretches.
    offsets = np.maximum(size - DEPTH, 0)[:, None] * np.arange(3) // 2
    phrases = windows_at(text, (np.cumsum(size) - size)[:, None] + offsets, DEPTH)
    first, counts = concordance.find(phrases, np.minimum(size, DEPTH)[:, None])
    rarest = np.arange(len(probes)), counts.argmin(axis=1)
    entry, probe = sample(first[rarest], counts[rarest], _PER_READING)
    start = concordance.places[entry] + (back - offsets[rarest])[probe]
    return entry, start, length[probe], counts[rarest][probe]
