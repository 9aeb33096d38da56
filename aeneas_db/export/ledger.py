"""Writing files without destroying any that an export did not write."""

import filecmp
import hashlib
import os
import sqlite3
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from aeneas_db.errors import AeneasError


class Ledger:
    """The files that exports have written on this machine, and the record that each is for."""

    def __init__(self, entries: sqlite3.Connection, *, overwrite: bool) -> None:
        self._entries = entries
        self._overwrite = overwrite

    def is_free(self, path: Path, owner: str) -> bool:
        """Whether no other record has a file of this name, in any letter case."""
        query = "SELECT path FROM file WHERE folded = ? AND owner <> ?"
        rivals = self._entries.execute(query, (_folded(path), owner))
        return not any(Path(os.fsdecode(rival)).exists() for (rival,) in rivals)

    def require_replaceable(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise AeneasError(f"{path} is not a file")
        if path.exists() and not self._overwrite and not self._wrote(path):
            raise AeneasError(
                f"{path} exists, and is not as an export left it; --overwrite replaces it"
            )

    @contextmanager
    def writing(self, path: Path, owner: str = "") -> Iterator[Path]:
        """A draft, which takes the file's place when it is complete."""
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            yield draft
            if path.is_file() and filecmp.cmp(draft, path, shallow=False):
                digest = _digest(path) if self._wrote(path) else None  # it may be the source
            else:
                self.require_replaceable(path)
                digest = _digest(draft)
                draft.replace(path)
            row = os.fsencode(path), _folded(path), owner, digest
            self._entries.execute("INSERT OR REPLACE INTO file VALUES (?, ?, ?, ?)", row)
        finally:
            draft.unlink(missing_ok=True)

    def _wrote(self, path: Path) -> bool:
        query = "SELECT 1 FROM file WHERE path = ? AND digest = ?"
        return bool(self._entries.execute(query, (os.fsencode(path), _digest(path))).fetchone())


@contextmanager
def open_ledger(home: Path, *, overwrite: bool = False) -> Iterator[Ledger]:
    """It is kept in `home`, so that an export adds nothing of its own to a checkout."""
    home.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "exports.db", timeout=60, isolation_level=None)) as entries:
        entries.executescript("""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS file (path PRIMARY KEY, folded, owner, digest);
            CREATE INDEX IF NOT EXISTS file_folded ON file (folded);
        """)
        yield Ledger(entries, overwrite=overwrite)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _folded(path: Path) -> bytes:
    return os.fsencode(unicodedata.normalize("NFC", str(path)).casefold())
