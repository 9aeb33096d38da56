"""Finds the records that are editions of one text, as they arrive."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rapidfuzz.distance import Indel
from sqlalchemy import Connection, Engine, Row, text

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.likeness import Evidence, Wording, likeness
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.errors import AeneasError
from aeneas_db.store import fingerprints
from aeneas_db.store.bulk import Lock, array_literal, copy_rows, take_turn

BATCH = 2000
# A key that more records share is a formula or a stamp: it says little, and is quadratic to follow.
CROWD = 16

_TAKE = text("""
    WITH taken AS (
        DELETE FROM aeneas.unlinked WHERE inscription_id = ANY (ARRAY(
            SELECT inscription_id FROM aeneas.unlinked ORDER BY 1 LIMIT :size
        ))
        RETURNING inscription_id
    )
    SELECT DISTINCT inscription_id FROM taken
""")
_READ = text("""
    SELECT id, source, identifier, tm_id, cross_references, province, leiden, text
    FROM aeneas.inscription WHERE id = ANY (CAST(:ids AS bigint[]))
""")
_UNFILE = text("""
    DELETE FROM aeneas.fingerprint WHERE inscription_id = ANY (CAST(:ids AS bigint[]))
    RETURNING keys
""")
_FILED_UNDER = text("""
    SELECT key, ids, sources
    FROM unnest(CAST(:keys AS bigint[])) key, LATERAL (
        SELECT array_agg(inscription_id) AS ids, array_agg(source) AS sources
        FROM (
            SELECT inscription_id, source FROM aeneas.fingerprint WHERE keys @> ARRAY[key]
            LIMIT :crowd + 1
        ) few
    ) filed
    WHERE ids IS NOT NULL
""")
_FORGET_PAIRS = text("""
    WITH ours AS (
        DELETE FROM aeneas.like_pair WHERE inscription_id = ANY (CAST(:ids AS bigint[]))
        RETURNING inscription_id, other_id
    )
    DELETE FROM aeneas.like_pair theirs USING ours
    WHERE (theirs.inscription_id, theirs.other_id) = (ours.other_id, ours.inscription_id)
""")
_PAIRS = "aeneas.like_pair (inscription_id, other_id, other_source, evidence, similarity, merit)"
_REVISIT = text("""
    INSERT INTO aeneas.unlinked
    SELECT unnest(CAST(:freed AS bigint[]))
    UNION
    SELECT inscription_id FROM aeneas.like_pair
    WHERE inscription_id = ANY (CAST(:crowded AS bigint[]))
""")

_match_province = lru_cache(maxsize=1024)(match_province)


def link(
    engine: Engine, limit: int | None = None, progress: Callable[[int], None] | None = None
) -> int:
    """Look for the duplicates of new and changed records, and count those dealt with.

    With a `limit`, gives way to another process that is at it. `progress` is told the count so far.
    """
    done = 0
    while size := BATCH if limit is None else min(BATCH, limit - done):
        with engine.begin() as db:
            if not take_turn(db, Lock.LINKING, wait=limit is None):
                break
            db.execute(text("SET LOCAL enable_seqscan = off"))  # every read here is by a few keys
            if not (ids := list(db.scalars(_TAKE, {"size": size}))):
                break
            _link_batch(db, ids)
        done += len(ids)
        if progress:
            progress(done)
    return done


def count_unlinked(db: Connection) -> int:
    return int(db.scalar(text("SELECT count(DISTINCT inscription_id) FROM aeneas.unlinked")))


def has_unlinked(db: Connection) -> bool:
    return bool(db.scalar(text("SELECT EXISTS (SELECT FROM aeneas.unlinked)")))


@dataclass(frozen=True, slots=True)
class _Edition:
    id: int
    source: str
    identifier: str
    tm_id: int | None
    cross_references: frozenset[str]
    province: str | None
    leiden: str
    wording: Wording

    @classmethod
    def of(cls, row: Row[Any]) -> "_Edition":
        normal = row.text
        if normal is None:
            with suppress(AeneasError):  # the worker reports an edition that cannot be read
                normal = read_leiden(row.leiden).normal
        return cls(
            row.id,
            row.source,
            row.identifier,
            row.tm_id,
            frozenset(filter(None, row.cross_references)),
            row.province and _match_province(row.province),
            row.leiden,
            Wording(normal or "", row.leiden),
        )

    def keys(self) -> set[int]:
        keys = fingerprints.text_keys(self.wording)
        keys |= fingerprints.name_keys({self.identifier, *self.cross_references})
        if self.tm_id:
            keys.add(fingerprints.monument_key(self.tm_id))
        return keys


def _link_batch(db: Connection, ids: list[int]) -> None:
    editions = _read(db, ids)
    new_keys = {id: edition.keys() for id, edition in editions.items()}
    old_counts = Counter(key for keys in db.scalars(_UNFILE, {"ids": ids}) for key in keys)

    # With the batch taken out of the index, a search finds only the others.
    wanted = set(old_counts).union(*new_keys.values())
    others = {
        key: dict(zip(members, sources, strict=True))
        for key, members, sources in db.execute(
            _FILED_UNDER, {"keys": array_literal(wanted), "crowd": CROWD}
        )
    }
    copy_rows(
        db,
        "aeneas.fingerprint (inscription_id, source, keys)",
        ((id, editions[id].source, list(keys)) for id, keys in new_keys.items()),
        ("int8", "text", "int8[]"),
    )
    db.execute(_FORGET_PAIRS, {"ids": ids})

    new_counts = Counter(key for keys in new_keys.values() for key in keys)
    _revisit_crowds(db, others, old_counts, new_counts)
    buckets = {
        key: others.get(key, {})
        for key, count in new_counts.items()
        if 1 < count + len(others.get(key, ())) <= CROWD
    }
    candidates: set[tuple[int, int]] = set()
    for id, edition in editions.items():
        monument = edition.tm_id and fingerprints.monument_key(edition.tm_id)
        for key in new_keys[id] & buckets.keys():
            candidates.update(
                (id, other)
                for other, source in buckets[key].items()
                if source != edition.source or key == monument
            )
            buckets[key][id] = edition.source  # for the rest of the batch to find

    editions |= _read(db, {other for _, other in candidates} - editions.keys())
    pairs = [
        row
        for id, other in candidates
        if other in editions
        for row in _pair_rows(editions[id], editions[other])
    ]
    copy_rows(db, _PAIRS, pairs)


def _revisit_crowds(
    db: Connection,
    others: Mapping[int, Collection[int]],
    old_counts: Counter[int],
    new_counts: Counter[int],
) -> None:
    """Unlink the records under keys that became or ceased to be crowded.

    Otherwise the pairs would depend on who came before the crowd.
    """
    crowded: set[int] = set()
    freed: set[int] = set()
    for key, members in others.items():
        was, now = (len(members) + counts[key] > CROWD for counts in (old_counts, new_counts))
        if was != now:
            (crowded if now else freed).update(members)
    db.execute(_REVISIT, {"crowded": list(crowded), "freed": list(freed)})


def _read(db: Connection, ids: Collection[int]) -> dict[int, _Edition]:
    return {row.id: _Edition.of(row) for row in db.execute(_READ, {"ids": array_literal(ids)})}


def _evidence(one: _Edition, other: _Edition) -> Evidence | None:
    if one.source != other.source and (
        one.identifier in other.cross_references
        or other.identifier in one.cross_references
        or one.cross_references & other.cross_references
    ):
        return Evidence.CROSS_REFERENCE
    if one.tm_id and other.tm_id:
        return Evidence.TM if one.tm_id == other.tm_id else None
    if one.province and other.province and one.province != other.province:
        return None
    return Evidence.TEXT


def _pair_rows(one: _Edition, other: _Edition) -> Iterator[tuple[object, ...]]:
    evidence = _evidence(one, other)
    if evidence and (
        similarity := likeness(one.wording, other.wording, evidence, one.source == other.source)
    ):
        # Line breaks and brackets tell apart the stones that bear the same words.
        layout = Indel.normalized_similarity(one.leiden, other.leiden)
        merit = list(Evidence).index(evidence) + similarity + layout / 10
        yield one.id, other.id, other.source, evidence.value, similarity, merit
        yield other.id, one.id, one.source, evidence.value, similarity, merit
