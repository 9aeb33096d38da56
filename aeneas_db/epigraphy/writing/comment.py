"""The files of EDH and EDR, which have their text twice: as markup, and as Leiden in a comment."""

import re
from itertools import accumulate

from rapidfuzz.distance import Postfix, Prefix

from aeneas_db.epigraphy.epidoc import source_of_export
from aeneas_db.epigraphy.header import Header
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.text import Text
from aeneas_db.epigraphy.writing.changes import Reading, lettering, parts_words
from aeneas_db.epigraphy.writing.edition import Edition
from aeneas_db.epigraphy.writing.edits import Edit
from aeneas_db.errors import AeneasError

_AS_READ = re.compile(r"\S|(?<=\S)\s+(?=\S)")  # the reader makes one space of several
# The reader sets Leiden's marks in full width where they are only text.
_AS_MARKS = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


class DisagreementError(AeneasError):
    """A file's markup says one thing and its comment another."""


def is_source_of(edition: Edition) -> bool:
    """Whether the reader takes a file's text from its comment."""
    return bool(Header(edition.source.root).catalogue and source_of_export(edition.divisions[0]))


def in_markup(reading: Reading, comment: Text, edition: Edition) -> Reading:
    """A reading of the comment's text as one of the markup's.

    The two must have the same letters throughout, and the same supplement or loss at this place.
    Elsewhere they may note losses differently, and the markup may have Leiden left in it as text.
    """
    meant = read_leiden(edition.leiden.translate(_AS_MARKS))
    if _letters(comment.characters) != _letters(meant.characters):
        raise DisagreementError("the markup and the Leiden comment have different letters")
    old = lettering(comment)[reading.start : reading.end]
    preceding = len(_letters(comment.characters[: reading.start]))
    ours, theirs = (_places(text, old, preceding) for text in (comment, meant))
    if len(ours) == len(theirs):
        at = theirs[ours.index(reading.start)]
        text, wanted = edition.text, _stretch(meant, at, len(old))
        for start, origin in enumerate(text.origins):
            if origin == meant.origins[at] and _stretch(text, start, len(old)) == wanted:
                return Reading(start, start + len(old), _spaced(reading, comment))
    raise DisagreementError("the markup and the Leiden comment disagree at its place")


def _stretch(text: Text, start: int, length: int) -> object:
    """Some characters, and the place of the letter that goes on from them, if one does."""
    end = start + length
    following = text.origins[end] if text.characters[end : end + 1].isalpha() else None
    return lettering(text)[start:end], following


def _spaced(reading: Reading, comment: Text) -> str:
    """The markup often lacks the spaces that the comment has around a gap."""
    if reading.lacuna(comment) is None:
        return reading.letters
    before, after = (" " * parts_words(comment, at) for at in (reading.start - 1, reading.end))
    return before + reading.letters + after


def _places(text: Text, old: list[str], preceding: int) -> list[int]:
    """Where a text has a supplement or loss, after a number of letters."""
    characters = lettering(text)
    counts = accumulate(map(str.isalpha, text.characters), initial=0)
    starts = (start for start, count in enumerate(counts) if count == preceding)
    return [start for start in starts if characters[start : start + len(old)] == old]


def _letters(characters: str) -> str:
    return "".join(filter(str.isalpha, characters))


def rewritten(edition: Edition, old: str, new: str) -> Edit:
    """The edit that turns a comment's Leiden from `old` into `new`, and keeps its layout."""
    source = edition.source
    extent = source.extents[next(edition.divisions[0].itersiblings(preceding=True))]
    start, end = extent.start + len("<!--"), extent.end - len("-->")
    spans = [character.span() for character in _AS_READ.finditer(source.text[start:end])]
    offsets = [start + at for at in (*(span[0] for span in spans), spans[-1][1])]
    same = Prefix.similarity(old, new)
    same_end = Postfix.similarity(old[same:], new[same:])
    return Edit(offsets[same], offsets[len(old) - same_end], new[same : len(new) - same_end])
