"""Values that wait on disk for the end of an import, so that they take no memory."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Generic, TypeVar

from aeneas_db.sources.limits import MB

T = TypeVar("T")


class Spool(Generic[T]):
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MB)  # noqa: SIM115

    def append(self, value: T) -> None:
        pickle.dump(value, self._file)

    def __iter__(self) -> Iterator[T]:
        end = self._file.tell()
        self._file.seek(0)
        while self._file.tell() < end:
            yield pickle.load(self._file)

    def close(self) -> None:
        self._file.close()
