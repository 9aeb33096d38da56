"""The EpiDoc files that records were imported from."""

from collections.abc import Iterable

from rapidfuzz.distance import Prefix
from sqlalchemy import Connection, text

_SMALL_BYTES = 100_000  # a batch of such files is held at once

# Expressions on the inscription `i`: the file that it came from, null unless that is EpiDoc,
# and its index among the file's documents.
FILE = r"""
    CASE WHEN i.original_digest IS NOT NULL
    THEN substring(i.location FROM '(?i)^(.*\.(xml|tei))(, document \d+)?$') END
"""
INDEX = r"coalesce(CAST(substring(i.location FROM ', document (\d{1,9})$') AS integer) - 1, 0)"

_ENDS = text(f"""
    SELECT source, min(file COLLATE "C"), max(file COLLATE "C")
    FROM (SELECT source, {FILE} AS file FROM aeneas.inscription i) files
    WHERE file IS NOT NULL GROUP BY source
""")
_SMALL = text(f"""
    SELECT digest, content FROM aeneas.original
    WHERE digest = ANY (:digests) AND number = 0 AND octet_length(content) < {_SMALL_BYTES}
""")
_PARTS = text("SELECT content FROM aeneas.original WHERE digest = :digest ORDER BY number")


def roots(db: Connection) -> dict[str, str]:
    """For each source, the deepest folder that holds all its files, with its closing slash."""
    shared = ((source, a[: Prefix.similarity(a, z)]) for source, a, z in db.execute(_ENDS))
    return {source: start[: start.rfind("/") + 1] for source, start in shared}


class Originals:
    """The bytes of a batch of files: the small ones in one query, a large one when it is wanted."""

    def __init__(self, db: Connection, digests: Iterable[bytes]) -> None:
        self._db = db
        small = db.execute(_SMALL, {"digests": list(digests)})
        self._small: dict[bytes, bytes] = {row.digest: row.content for row in small}

    def __getitem__(self, digest: bytes) -> bytes:
        return self._small.get(digest) or b"".join(self._db.scalars(_PARTS, {"digest": digest}))
