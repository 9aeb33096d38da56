"""Writes the database's texts as a training corpus."""

import base64
import hashlib
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import PIL.Image
from sqlalchemy import Connection, Engine, Row, text

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.likeness import Wording
from aeneas_db.epigraphy.provinces import PROVINCES, match_province
from aeneas_db.epigraphy.scripts import latin_positions
from aeneas_db.epigraphy.text import LOST_LETTER, LOST_STRETCH
from aeneas_db.errors import AeneasError
from aeneas_db.sources.photographs import model_view
from aeneas_db.store import duplicates
from aeneas_db.store.splits import SPLITS, place_records, precedence

MIN_CHARACTERS = 25  # as in the Aeneas paper

_LOSSES = f"[{LOST_STRETCH}{LOST_LETTER}]"
_SUPPLEMENT = re.compile(r"\[[^\]]*\]")
_RUN_OF_LOSSES = re.compile(rf"{_LOSSES}(?: ?{_LOSSES})*")
_NOT_CHARACTERS = re.compile(rf"{_LOSSES}|[\[\]]")
_WORD = re.compile(r"(?<![\w(])[A-Za-z][a-z]{2,}\b")
_FEWEST_USES = 6  # of a name

_RECORDS = text("""
    SELECT id, source, identifier, tm_id, province, not_before, not_after, photograph_digest, text,
        -- The normal text serves as it is, unless it is missing or has other scripts in it.
        CASE WHEN text IS NULL OR octet_length(text) > length(text) THEN leiden END AS leiden
    FROM aeneas.inscription
    ORDER BY source COLLATE "C", identifier COLLATE "C"
""").execution_options(yield_per=2000)


def write_dataset(
    engine: Engine, path: Path, *, sources: Sequence[str] = (), conjectures: bool = True
) -> Counter[str]:
    """Write the corpus as JSON Lines, and count its texts by split."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    header = {"format": "aeneas-corpus", "version": 1, "conjectures": conjectures}
    counts: Counter[str] = Counter()
    try:
        with draft.open("w", encoding="utf-8") as file:
            duplicates.link(engine)
            with engine.connect().execution_options(isolation_level="REPEATABLE READ") as db:
                _check_sources(db, sources)
                print(json.dumps(header | {"provinces": PROVINCES, "names": _names(db)}), file=file)
                for example in _examples(db, sources, conjectures):
                    print(json.dumps(example), file=file)
                    counts[example["split"]] += 1
        draft.replace(path)
    except OSError as error:
        raise AeneasError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):  # there may be no draft, nor a folder for one
            draft.unlink()
    return counts


def _check_sources(db: Connection, sources: Sequence[str]) -> None:
    known = sorted(db.scalars(text("SELECT DISTINCT source FROM aeneas.inscription")))
    if not known:
        raise AeneasError("The database holds no inscriptions: import some first.")
    for source in sources:
        if source not in known:
            raise AeneasError(f'There is no source "{source}"; there are: {", ".join(known)}.')


def _names(db: Connection) -> list[str]:
    """For the onomastics baseline: the words that editors nearly always capitalise."""
    editions = text("SELECT leiden FROM aeneas.inscription").execution_options(yield_per=2000)
    uses = Counter(word for edition in db.scalars(editions) for word in _WORD.findall(edition))
    return sorted(
        word.lower()
        for word, count in uses.items()
        if count >= max(_FEWEST_USES, 10 * uses[word.lower()])
    )


@dataclass(frozen=True, slots=True)
class _Choice:
    """The record that stands for a group of duplicates."""

    precedence: tuple[object, ...]
    id: int
    letters: bytes


def _examples(
    db: Connection, sources: Sequence[str], conjectures: bool
) -> Iterator[dict[str, Any]]:
    placements = place_records(db)
    choices: dict[int, _Choice] = {}
    photographs: dict[int, bytes] = {}
    most_held_out: dict[bytes, str] = {}
    for record in db.execute(_RECORDS):
        placement, latin = placements[record.id], _latin_text(record)
        if record.photograph_digest:
            photographs.setdefault(placement.group, record.photograph_digest)
        if _length(latin) < MIN_CHARACTERS:
            continue
        letters = hashlib.blake2b(Wording(latin).letters.encode(), digest_size=16).digest()
        rival = most_held_out.get(letters, placement.split)
        most_held_out[letters] = max(rival, placement.split, key=SPLITS.index)
        if sources and record.source not in sources:
            continue
        if conjectures or _length(_without_conjectures(latin)) >= MIN_CHARACTERS:
            choice = _Choice(precedence(*record[1:4]), record.id, letters)
            rival_choice = choices.get(placement.group, choice)
            choices[placement.group] = min(choice, rival_choice, key=lambda c: c.precedence)

    province_of = cache(match_province)
    for record in db.execute(_RECORDS):
        placement = placements[record.id]
        chosen = choices.get(placement.group)
        # Stones that bear the very same words may fall in several splits; one split keeps them.
        if chosen and chosen.id == record.id and most_held_out[chosen.letters] == placement.split:
            latin = _latin_text(record)
            photograph = record.photograph_digest or photographs.get(placement.group)
            yield {
                "id": f"{record.source}/{record.identifier}",
                "split": placement.split,
                "text": latin if conjectures else _without_conjectures(latin),
                "province": province_of(record.province) if record.province else None,
                "not_before": record.not_before,
                "not_after": record.not_after,
                "image": _image(db, photograph) if photograph else None,
            }


def _latin_text(record: Row[Any]) -> str:
    """The Latin part of the normal text; nothing for an edition that cannot be read."""
    if record.leiden is None:
        return str(record.text)
    try:
        parsed = read_leiden(record.leiden)
    except AeneasError:
        return ""
    restored = {i for each in parsed.supplements for i in range(each.start, each.end)}
    pieces = []
    for is_restored, positions in groupby(latin_positions(parsed), restored.__contains__):
        piece = "".join(parsed.characters[position] for position in positions)
        # A supplement that was partly Greek may now start or end with a space.
        pieces.append(re.sub(r"\S(.*\S)?", r"[\g<0>]", piece) if is_restored else piece)
    return "".join(pieces)


def _without_conjectures(latin: str) -> str:
    return _RUN_OF_LOSSES.sub(
        lambda run: LOST_STRETCH if LOST_STRETCH in run[0] else run[0],
        _SUPPLEMENT.sub(LOST_STRETCH, latin),
    )


def _length(latin: str) -> int:
    """The characters that are not lacunae, nor the spaces that set lacunae apart."""
    return len(" ".join(_NOT_CHARACTERS.sub("", latin).split()))


def _image(db: Connection, digest: bytes) -> str:
    content = db.scalar(text("SELECT content FROM aeneas.image WHERE digest = :d"), {"d": digest})
    png = io.BytesIO()
    PIL.Image.fromarray(model_view(content)).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
