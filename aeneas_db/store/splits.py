"""Which records are for training, which are held out, and which only repeat another."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sqlalchemy import Connection, text

from aeneas_db.epigraphy.catalogues import EDH_IDENTIFIER

SPLITS = ("train", "validation", "test")  # the later, the more held out

_BY_LAST_DIGIT = {3: "test", 4: "validation"}  # as in the Aeneas paper
_LAST_DIGIT = re.compile(r".*([0-9])", re.DOTALL)

_LINKS = text("SELECT inscription_id, other_id FROM aeneas.duplicate_link")
# Records of one monument, by TM number or by cross-reference, whatever their texts.
_RELATIVES = text("""
    SELECT id, min(id) OVER (PARTITION BY tm_id) FROM aeneas.inscription WHERE tm_id > 0
    UNION ALL
    SELECT id, min(id) OVER (PARTITION BY name)
    FROM (
        SELECT id, unnest(cross_references) AS name FROM aeneas.inscription
        UNION ALL
        SELECT id, identifier FROM aeneas.inscription
        WHERE identifier IN (SELECT unnest(cross_references) FROM aeneas.inscription)
    ) named
""")


@dataclass(frozen=True, slots=True)
class Placement:
    split: str
    group: int  # the same for a record and its duplicates


def place_records(db: Connection) -> dict[int, Placement]:
    """For each record's id, the split that it shares with its duplicates and its monument."""
    records = db.execute(text("SELECT id, source, identifier, tm_id FROM aeneas.inscription")).all()
    ids = np.array(sorted(record.id for record in records), dtype=np.int64)
    links = [(one, other) for one, other in db.execute(_LINKS)]
    groups = _components(ids, links)
    families = _components(ids, [*links, *((one, other) for one, other in db.execute(_RELATIVES))])

    splits: dict[int, str] = {}
    for id, _, identifier, tm_id in sorted(records, key=lambda record: precedence(*record[1:])):
        if families[id] not in splits:
            splits[families[id]] = split_of(identifier, tm_id)
    return {id: Placement(splits[family], groups[id]) for id, family in families.items()}


def precedence(source: str, identifier: str, tm_id: int | None) -> tuple[object, ...]:
    """Sorts first the record that speaks for its group: one with a TM number, above all EDH's."""
    return not tm_id, not EDH_IDENTIFIER.fullmatch(identifier), tm_id or 0, source, identifier


def split_of(identifier: str, tm_id: int | None) -> str:
    if tm_id:
        number = tm_id
    elif digit := _LAST_DIGIT.match(identifier):
        number = int(digit[1])
    else:
        number = int.from_bytes(hashlib.sha256(identifier.encode()).digest())
    return _BY_LAST_DIGIT.get(number % 10, "train")


def _components(ids: np.ndarray, edges: Iterable[tuple[int, int]]) -> dict[int, int]:
    ends = np.searchsorted(ids, np.array(list(edges), dtype=np.int64).reshape(-1, 2))
    graph = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(len(ids), len(ids)))
    _, labels = connected_components(graph, directed=False)
    return dict(zip(ids.tolist(), labels.tolist(), strict=True))
