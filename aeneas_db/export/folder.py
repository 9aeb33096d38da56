"""The folder of an EpiDoc export, which no name can lead out of."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from aeneas_db.errors import AeneasError
from aeneas_db.export.ledger import Ledger

_MAX_NAME_BYTES = 200
# What some file system refuses, a point that would hide a file or climb, and our own two marks.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%~]|\A\.|[. ]\Z')


class Folder:
    def __init__(self, path: Path, ledger: Ledger) -> None:
        if path.exists() and not path.is_dir():
            raise AeneasError(f"{path} is a file; EpiDoc is written to a folder.")
        path.mkdir(parents=True, exist_ok=True)
        self._path = path.resolve()
        self._ledger = ledger

    def write(self, names: Sequence[str], owner: str, content: bytes) -> None:
        """Write a record's file, under the given folders and name unless another's has those."""
        path = self._path.joinpath(*(_file_name(name) for name in names if name))
        if not self._ledger.is_free(path, owner):
            path = path.with_stem(f"{path.stem}~{_fingerprint(owner)}")
        if not path.resolve().is_relative_to(self._path):
            raise AeneasError(f"{path} is behind a link that leads out of the folder")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise AeneasError(f"a file is in the way of the folder {path.parent}") from None
        with self._ledger.writing(path, owner) as draft:
            draft.write_bytes(content)


def _file_name(name: str) -> str:
    """One name on disk, which no other text gives."""
    safe = _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", name)
    if len(safe.encode()) <= _MAX_NAME_BYTES:
        return safe
    return f"{safe[:40]}~{_fingerprint(name)}{Path(safe).suffix[:8]}"


def _fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
