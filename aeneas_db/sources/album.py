"""The images that an import meets, joined to the records that link to them."""

import io
import os
import posixpath
import re
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from aeneas_db.errors import AeneasError
from aeneas_db.sources.containers import (
    READ_ERRORS,
    File,
    describe_failure,
    files_on_disk,
    is_archive,
)
from aeneas_db.sources.limits import MAX_IMAGE_BYTES, MAX_RECORD_IMAGE_BYTES, MB, check_size
from aeneas_db.sources.photographs import IMAGE_SUFFIXES, read_image
from aeneas_db.sources.records import Illustration, Image, Record, Refusal, Verdict
from aeneas_db.sources.rows import storable
from aeneas_db.sources.spool import Spool

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|//|www\.", re.IGNORECASE)
_VIEW = re.compile(r"(.+?)(?:[ _.-]+[^ _.-]+|(?<=\d)[a-z])", re.IGNORECASE)  # HD1_2, HD1b
_RANK = (Verdict.PHOTOGRAPH, Verdict.BLURRED, Verdict.DRAWING)

Address = tuple[str | None, str]  # an archive and a path in it, or None and a real path on disk


@dataclass(frozen=True, slots=True)
class Entry:
    """A record as read from its file, before its image links are followed."""

    record: Record
    links: Sequence[str] = ()


class _NotImportedError(Exception):
    """A link leads to none of the imported files."""


class Album:
    """A record with local links waits here, on disk, until all images have been met."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._roots = {_root(path) for path in paths if not is_archive(path.name)}
        self._images: dict[Address, File] = {}
        self._by_name: defaultdict[str, list[Address]] = defaultdict(list)
        self._linked: set[Address] = set()
        self._waiting = Spool[tuple[Entry, str | None, str]]()
        self._unpacked = tempfile.SpooledTemporaryFile(MB)  # noqa: SIM115
        self.unread_bytes = 0

    def close(self) -> None:
        self._waiting.close()
        self._unpacked.close()

    def add_image(self, file: File) -> None:
        address = _address(file.archive, file.path)
        if address in self._images:
            return
        if file.archive and file.size <= MAX_IMAGE_BYTES:
            start = self._unpacked.tell()
            self._unpacked.write(file.read())
            file = replace(file, open=partial(self._open_unpacked, start, file.size))
        self._images[address] = file
        self._by_name[_fold(file.name)].append(address)
        self.unread_bytes += file.size

    def _open_unpacked(self, start: int, size: int) -> IO[bytes]:
        self._unpacked.seek(start)
        return io.BytesIO(self._unpacked.read(size))

    def admit(self, entry: Entry, file: File) -> Record | None:
        """The record if it needs no image; otherwise `finish` yields it."""
        if all(map(_REMOTE.match, entry.links)):
            return _noting(entry.record, entry.links)
        self._waiting.append((entry, file.archive, file.path))
        return None

    def finish(self) -> Iterator[Record | Illustration | Refusal]:
        """The records that waited, and then the images that none of them links to."""
        for entry, archive, path in self._waiting:
            yield self._illustrate(entry, archive, path)
        for address, file in self._images.items():
            if address not in self._linked:
                self.unread_bytes -= file.size
                try:
                    yield Illustration(_identifiers(file.stem), _read(file))
                except (AeneasError, *READ_ERRORS) as error:
                    yield Refusal(storable(file.location), describe_failure(error))

    def _illustrate(self, entry: Entry, archive: str | None, path: str) -> Record:
        images: dict[Address, Image] = {}
        unfollowed, missing, warnings = [], [], list(entry.record.warnings)
        for link in dict.fromkeys(entry.links):
            if _REMOTE.match(link):
                unfollowed.append(link)
                continue
            try:
                address, file = self._find(link, archive, posixpath.dirname(path))
                if address in self._images and address not in self._linked:
                    self._linked.add(address)
                    self.unread_bytes -= file.size
                if sum(len(image.content) for image in images.values()) > MAX_RECORD_IMAGE_BYTES:
                    raise AeneasError(f"the record's images pass {MAX_RECORD_IMAGE_BYTES // MB} MB")
                images[address] = images.get(address) or _read(file)
            except _NotImportedError:
                unfollowed.append(link)
                missing.append(link)
            except (AeneasError, *READ_ERRORS) as error:
                unfollowed.append(link)
                warnings.append(f"image {link!r}: {describe_failure(error)}")
        best_first = tuple(sorted(images.values(), key=lambda image: _RANK.index(image.verdict)))
        record = replace(
            entry.record, images=best_first, missing_images=tuple(missing), warnings=tuple(warnings)
        )
        return _noting(record, unfollowed)

    def _find(self, link: str, archive: str | None, folder: str) -> tuple[Address, File]:
        link = link.replace("\\", "/")
        for spelling in dict.fromkeys((link, storable(unquote(link)))):
            address = _address(archive, posixpath.join(folder, spelling))
            if address in self._images:
                return address, self._images[address]
            if archive is None and (file := self._beside(Path(address[1]))):
                return address, file
            # Projects often keep images in a folder of their own and link to them by name alone.
            namesakes = self._by_name.get(_fold(posixpath.basename(spelling)), [])
            if "/" in spelling:
                namesakes = [other for other in namesakes if _fold(other[1]) == _fold(address[1])]
            if len(namesakes) == 1:
                return namesakes[0], self._images[namesakes[0]]
        raise _NotImportedError

    def _beside(self, path: Path) -> File | None:
        """An image that was not itself named, but lies in or under a named file's folder."""
        if path.suffix.lower() in IMAGE_SUFFIXES and not self._roots.isdisjoint(path.parents):
            found = next(files_on_disk(path), None) if path.is_file() else None
            return found if isinstance(found, File) else None
        return None


def _noting(record: Record, links: Sequence[str]) -> Record:
    """The record with the links that gave no image in its metadata."""
    if not links:
        return record
    return replace(record, metadata={**record.metadata, "image_links": list(links)})


def _root(path: Path) -> Path:
    """The folder that links may not leave."""
    real = Path(os.path.realpath(path))
    return real.parent if os.path.isfile(real) else real  # noqa: PTH113


def _address(archive: str | None, path: str) -> Address:
    return archive, posixpath.normpath(path) if archive else os.path.realpath(path)


def _fold(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def _read(file: File) -> Image:
    check_size(file.size, MAX_IMAGE_BYTES)
    return read_image(storable(file.name), file.read())


def _identifiers(stem: str) -> tuple[str, ...]:
    """The name itself, then the name without what may tell one view from another."""
    names = [storable(stem)]
    while len(names) < 3 and (view := _VIEW.fullmatch(names[-1])):
        names.append(view[1])
    return tuple(names)
