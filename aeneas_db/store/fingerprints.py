"""The keys under which a record is filed, so that it is compared with few others."""

import hashlib
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

from aeneas_db.epigraphy.likeness import Wording

# Stored keys depend on all of these: a change needs a migration that unlinks every record.
SHINGLE_BYTES = 4
BANDS = 16
ROWS_PER_BAND = 3  # texts that share half their shingles meet in some band nine times in ten


def text_keys(wording: Wording) -> set[int]:
    """The bands of the text's MinHash signature."""
    if not wording.is_telling:
        return set()
    letters = wording.letters.encode()
    minhash = _empty_minhash().copy()
    minhash.update_batch(
        letters[start : start + SHINGLE_BYTES] for start in range(len(letters) - SHINGLE_BYTES + 1)
    )
    bands = minhash.hashvalues.astype("<u4").reshape(BANDS, ROWS_PER_BAND)
    return {_key(band.tobytes()) for band in bands}


def monument_key(tm_id: int) -> int:
    return _key(f"tm {tm_id}".encode())


def name_keys(identifiers: Iterable[str]) -> set[int]:
    return {_key(f"name {identifier}".encode()) for identifier in identifiers}


def _key(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


@cache
def _empty_minhash() -> Any:
    from datasketch import MinHash  # brings in SciPy, which a mere count of records can do without

    return MinHash(BANDS * ROWS_PER_BAND, seed=1, hashfunc=zlib.crc32, scheme="affine32")
