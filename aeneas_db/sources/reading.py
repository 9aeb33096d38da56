"""Paths, as a user names them, read into a stream of records."""

import hashlib
import io
import re
import unicodedata
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from lxml import etree

from aeneas_db.epigraphy.epidoc import Document, read_epidoc
from aeneas_db.epigraphy.tei import name_of
from aeneas_db.errors import AeneasError
from aeneas_db.sources.album import Album, Entry
from aeneas_db.sources.columns import check_fields, read_row
from aeneas_db.sources.containers import (
    READ_ERRORS,
    File,
    OtherKindError,
    describe_failure,
    files_on_disk,
    is_archive,
    members,
)
from aeneas_db.sources.json_tables import read_json, read_json_lines
from aeneas_db.sources.limits import MAX_TABLE_BYTES, MAX_XML_BYTES, check_size
from aeneas_db.sources.photographs import IMAGE_SUFFIXES
from aeneas_db.sources.publishers import identifier_of, publisher_of
from aeneas_db.sources.records import Item, OriginalPart, Refusal
from aeneas_db.sources.rows import record_from_document, storable
from aeneas_db.sources.tables import read_delimited, read_workbook

PART_BYTES = 4_000_000

_XML_SUFFIXES = (".xml", ".tei")
_TABLE_READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_TEI_ROOTS = ("tei", "text", "body", "div", "ab")
_KINDS = "EpiDoc, CSV, TSV, xlsx, JSON, JSON Lines, images, and zip or tar archives of them"


def read_paths(
    paths: Sequence[Path],
    *,
    source: str | None = None,
    columns: Mapping[str, str] = {},
    member_names: str = "*",
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Item]:
    """Everything in the given files, folders and archives; what cannot be read is a Refusal.

    `columns` maps our fields to a table's own column names, `member_names` is a glob for the files
    to read in an archive, and `progress` is told how many of the paths' bytes are done, and of
    how many.
    """
    check_fields(columns)
    return _Reading(paths, source, columns, member_names, progress).items()


class _Reading:
    def __init__(
        self,
        paths: Sequence[Path],
        source: str | None,
        columns: Mapping[str, str],
        member_names: str,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self._paths = paths
        self._source = source
        self._columns = columns
        self._member_names = member_names
        self._progress = progress
        self._album = Album(paths)
        self._recognised = 0  # files of the kinds that are read
        self._total = self._walked = self._reported = 0  # bytes

    def items(self) -> Iterator[Item]:
        if self._progress:
            found = (file for path in self._paths for file in files_on_disk(path))
            self._total = sum(file.size for file in found if isinstance(file, File))
        with closing(self._album):
            for path in self._paths:
                for item in self._read_path(path):
                    yield _storable(item) if isinstance(item, Refusal) else item
            for item in self._album.finish():
                yield item
                self._report(self._walked)
        self._report(self._total)

    def _report(self, walked: int) -> None:
        if self._progress:
            done = min(walked - self._album.unread_bytes, self._total)
            self._reported = max(self._reported, done)
            self._progress(self._reported, self._total)

    def _read_path(self, path: Path) -> Iterator[Item]:
        before = self._recognised
        for file in files_on_disk(path):
            if isinstance(file, Refusal):
                self._recognised += 1
                yield file
                continue
            if is_archive(file.name):
                for member, position in members(file, self._member_names):
                    yield from self._read_file(member, named=False)
                    self._report(self._walked + position)
            else:
                yield from self._read_file(file, named=file.path == str(path))
            self._walked += file.size
            self._report(self._walked)
        if self._recognised == before:
            yield Refusal(str(path), f"it holds nothing to import; the kinds read are {_KINDS}")

    def _read_file(self, file: File | Refusal, *, named: bool) -> Iterator[Item]:
        try:
            if isinstance(file, Refusal):
                yield file
            elif (suffix := file.suffix) in _XML_SUFFIXES:
                yield from self._read_xml(file)
            elif suffix in _TABLE_READERS and (named or suffix != ".txt"):
                yield from self._read_table(file)
            elif suffix in IMAGE_SUFFIXES:
                self._album.add_image(file)
            elif is_archive(file.name):
                raise AeneasError("it is an archive inside an archive; unpack the outer one")
            else:
                raise OtherKindError(f"files of this kind are not read, only {_KINDS}")
        except (AeneasError, *READ_ERRORS) as error:
            if isinstance(error, OtherKindError) and not named:
                return
            yield Refusal(file.location, describe_failure(error))
        self._recognised += 1

    def _read_xml(self, file: File) -> Iterator[Item]:
        check_size(file.size, MAX_XML_BYTES)
        content = file.read()
        yield from self._with_original(file, io.BytesIO(content), self._documents(file, content))

    def _documents(self, file: File, content: bytes) -> Iterator[tuple[str, Entry | AeneasError]]:
        try:
            documents = read_epidoc(content)
        except AeneasError as error:
            raise OtherKindError(error) if _is_other_xml(content) else error from None
        for number, document in enumerate(documents, 1):
            if len(documents) == 1:
                place, identifier = "", identifier_of(document, file.stem)
            else:
                place = f"document {number}"
                identifier = document.identifier or f"{file.stem}-{number}"
            source = self._source or publisher_of(document) or _source_of(document, file)
            try:
                record = record_from_document(source, identifier, document)
                yield place, Entry(record, document.image_links)
            except AeneasError as error:
                yield place, error

    def _read_table(self, file: File) -> Iterator[Item]:
        check_size(file.size, MAX_TABLE_BYTES)
        with file.open_seekable() as stream:
            yield from self._with_original(file, stream, self._rows(file, stream))

    def _rows(self, file: File, stream: IO[bytes]) -> Iterator[tuple[str, Entry | AeneasError]]:
        stem = unicodedata.normalize("NFC", storable(file.stem))
        count = 0
        for count, (place, row) in enumerate(_TABLE_READERS[file.suffix](stream, self._columns), 1):
            try:
                if isinstance(row, AeneasError):
                    raise row
                source = self._source or row.layout.publisher or stem
                yield place, read_row(row.values, row.layout, source)
            except AeneasError as error:
                yield place, error
            if count % 500 == 0 and file.archive is None:
                self._report(self._walked + stream.tell())
        if count == 0:
            raise AeneasError("the table has no rows")

    def _with_original(
        self, file: File, stream: IO[bytes], entries: Iterable[tuple[str, Entry | AeneasError]]
    ) -> Iterator[Item]:
        """A file's entries as records, after its bytes if there is any record to keep them for."""
        digest = None
        for place, entry in entries:
            location = storable(f"{file.location}, {place}" if place else file.location)
            if isinstance(entry, AeneasError):
                yield Refusal(location, str(entry))
                continue
            if digest is None:
                digest = yield from _original_parts(stream)
            located = replace(
                entry.record,
                file_number=self._recognised,
                location=location,
                original_digest=digest,
            )
            if record := self._album.admit(Entry(located, entry.links), file):
                yield record


def _original_parts(stream: IO[bytes]) -> Generator[OriginalPart, None, bytes]:
    """Yields a stream's bytes and returns their digest, leaving its reader's place as it was."""

    def pieces() -> Iterator[bytes]:
        stream.seek(0)
        return iter(lambda: stream.read(PART_BYTES), b"")

    position, whole = stream.tell(), hashlib.sha256()
    for piece in pieces():
        whole.update(piece)
    for number, piece in enumerate(pieces()):
        yield OriginalPart(whole.digest(), number, piece)
    stream.seek(position)
    return whole.digest()


def _storable(refusal: Refusal) -> Refusal:
    return Refusal(storable(refusal.location), storable(refusal.cause))


def _is_other_xml(content: bytes) -> bool:
    """Whether XML that the EpiDoc reader refused was never meant as TEI, to judge by its root."""
    starts = etree.iterparse(io.BytesIO(content), events=("start",), resolve_entities=False)
    try:
        return not name_of(next(starts)[1]).casefold().startswith(_TEI_ROOTS)
    except (etree.XMLSyntaxError, StopIteration):
        return False


def _source_of(document: Document, file: File) -> str:
    """A name that does not depend on how the file was reached."""
    words = re.findall(r"\w+", (document.authority or "").casefold())
    return unicodedata.normalize("NFC", "-".join(words)[:80] or storable(file.holder) or "epidoc")
