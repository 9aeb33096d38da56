"""The files under a path: itself, a folder's, or an archive's, read in place."""

import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_TAR_HEADER_BYTES, MB, check_expansion
from aeneas_db.sources.records import Refusal

TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
ARCHIVE_ENDINGS = (".zip", *TAR_ENDINGS)

# What the standard library raises for a file that cannot be read or unpacked.
READ_ERRORS = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


class OtherKindError(AeneasError):
    """A file that holds no inscriptions: passed over in a folder, but refused if it was named."""


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in an archive. A member can be opened only until the next is met."""

    path: str  # on disk, or inside the archive
    archive: str | None
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def location(self) -> str:
        return f"{self.archive}/{self.path}" if self.archive else self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def suffix(self) -> str:
        return self.name[len(self.stem) :].lower()

    @property
    def holder(self) -> str:
        """The name of the folder that the file is in, or of the archive if it is at the top."""
        if self.archive is None:
            return Path(self.path).parent.resolve().name
        bare = Path(self.archive).with_suffix("").name.removesuffix(".tar")
        return PurePosixPath(self.path).parent.name or bare

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size)

    def open_seekable(self) -> IO[bytes]:
        """A stream that can be read twice without unpacking an archive from its start again."""
        if self.archive is None:
            return self.open()
        copy = tempfile.SpooledTemporaryFile(8 * MB)  # noqa: SIM115
        with self.open() as stream:
            shutil.copyfileobj(stream, copy)
        copy.seek(0)
        return copy


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_ENDINGS)


def describe_failure(error: Exception) -> str:
    if isinstance(error, AeneasError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    detail = str(error).partition("\n")[0].rstrip(":") or "it ends too soon"
    return f"the archive is damaged or cut short ({detail})"


def files_on_disk(path: Path) -> Iterator[File | Refusal]:
    """The file at a path, or those under it in order of name, archives still closed."""
    try:
        if path.is_dir():
            yield from _walk(str(path), path.resolve())
        elif path.exists() and not path.is_file():
            yield Refusal(str(path), "it is neither a file nor a folder")
        else:
            yield _disk_file(str(path))
    except OSError as error:
        yield Refusal(str(path), describe_failure(error))


def _disk_file(path: str) -> File:
    return File(path, None, os.stat(path).st_size, lambda: open(path, "rb"))  # noqa: PTH116, PTH123


def _walk(folder: str, root: Path) -> Iterator[File | Refusal]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if _is_clutter(entry.name):
            continue
        try:
            if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                yield Refusal(entry.path, "it links out of the folder; name it to import it")
            elif entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, root)
            elif entry.is_file():
                yield _disk_file(entry.path)
        except OSError as error:
            yield Refusal(entry.path, describe_failure(error))


def _is_clutter(name: str) -> bool:
    """Hidden files, and what macOS and Excel leave beside real ones."""
    return name.startswith((".", "~$", "__MACOSX")) and name not in (".", "..")


def members(archive: File, names: str) -> Iterator[tuple[File | Refusal, int]]:
    """An archive's files whose names fit a glob, each with how many of its bytes have been read."""
    list_members = _tar_members if archive.name.lower().endswith(TAR_ENDINGS) else _zip_members
    try:
        with archive.open() as stream:
            for member in list_members(archive, stream):
                is_clutter = any(map(_is_clutter, member.path.split("/")))
                if fnmatchcase(member.name, names) and not is_clutter:
                    yield member, stream.tell()
    except (AeneasError, RecursionError, *READ_ERRORS) as error:  # tarfile recurses on headers
        yield Refusal(archive.location, describe_failure(error)), archive.size


def open_zip(stream: IO[bytes], size: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, UnicodeDecodeError) as error:
        raise zipfile.BadZipFile(error) from error
    check_expansion(size, sum(member.file_size for member in archive.infolist()))
    return archive


def _zip_members(archive: File, stream: IO[bytes]) -> Iterator[File]:
    def unpack(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise AeneasError("it is protected by a password; unpack the archive first")
        try:
            return opened.open(member)
        except (NotImplementedError, ValueError) as error:
            raise AeneasError(f"it cannot be unpacked: {error}") from error

    with open_zip(stream, archive.size) as opened:
        for member in opened.infolist():
            path = member.filename.replace("\\", "/")
            if not path.endswith("/"):
                yield File(path, archive.path, member.file_size, partial(unpack, member))


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads an extended header into memory before it shows us the member."""

    _EXTENDED = (b"x", b"X", b"g", b"L", b"K")  # pax's, and GNU's long names

    def _proc_member(self, archive: tarfile.TarFile) -> Any:  # tarfile's hook for subclasses
        if self.type in self._EXTENDED and not 0 <= self.size <= MAX_TAR_HEADER_BYTES:
            raise AeneasError(f"a header in it passes the limit of {MAX_TAR_HEADER_BYTES // MB} MB")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(archive: File, stream: IO[bytes]) -> Iterator[File]:
    with tarfile.open(fileobj=stream, encoding="utf-8", tarinfo=_BoundedHeader) as opened:
        contents = 0
        while member := opened.next():
            opened.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            contents += member.size
            # The offset counts every kind of header, and the sizes count a sparse file's holes.
            check_expansion(archive.size, max(opened.offset, contents))
            if member.isfile():
                unpack = cast(Callable[[], IO[bytes]], partial(opened.extractfile, member))
                yield File(member.name, archive.path, member.size, unpack)
        # tarfile takes a broken header for the end, which in a whole archive is all zeros.
        if set(opened.fileobj.read(MB)) != {0}:
            raise tarfile.ReadError("its end is missing")
