"""The rows of delimited text and of workbooks, one at a time."""

import csv
import io
import warnings
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from aeneas_db.errors import AeneasError
from aeneas_db.sources.columns import Layout, describe_missing, find_layout
from aeneas_db.sources.containers import open_zip
from aeneas_db.sources.limits import MAX_ROW_LENGTH
from aeneas_db.sources.rows import storable

_SEPARATORS = ",\t;|"
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale")
HEADER_WITHIN = 30  # rows; titles and export details may stand above it

# openpyxl has no error of its own for a damaged workbook.
_WORKBOOK_ERRORS = (
    zipfile.BadZipFile,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)

csv.field_size_limit(MAX_ROW_LENGTH)


@dataclass(frozen=True, slots=True)
class Row:
    values: Mapping[str, Any]
    layout: Layout


Columns = Mapping[str, str]
Rows = Iterator[tuple[str, Row | AeneasError]]  # each with its place in the file
Cells = tuple[str, list[str] | AeneasError]


def read_delimited(stream: IO[bytes], chosen: Columns) -> Rows:
    lines = read_lines(stream)
    head = list(islice(lines, HEADER_WITHIN))
    separator = max(_SEPARATORS, key=lambda mark: _find_header(_split(head, mark), chosen)[0])
    return _under_header(_split(chain(head, lines), separator), chosen)


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig")
    try:
        while line := text.readline(MAX_ROW_LENGTH + 1):
            if len(line) > MAX_ROW_LENGTH:
                raise AeneasError(f"a line passes the limit of {MAX_ROW_LENGTH:,} characters")
            yield line.replace("\0", "")
    except UnicodeDecodeError as error:
        raise AeneasError("the file is not in UTF-8; save it again with that encoding") from error
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def _split(lines: Iterable[str], separator: str) -> Iterator[Cells]:
    """Rows of cells. The lines that a stray quotation mark swallowed are read again, once."""
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def next_line() -> str:
        if line := again.popleft() if again else next(unread, ""):
            taken.append(line)
        return line

    number, reread_to = 1, 0
    while True:
        reader = csv.reader(
            iter(next_line, ""), delimiter=separator, strict=True, skipinitialspace=True
        )
        try:
            for cells in reader:
                yield f"line {number}", cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if number > reread_to:
                reread_to = number + len(taken) - 1
                again.extend(taken[1:])
                del taken[1:]
            last = number + len(taken) - 1
            place = f"line {number}" if last == number else f"lines {number}-{last}"
            yield place, AeneasError(f"a quotation mark is unclosed or out of place ({error})")
            number = last + 1
            taken.clear()


def _find_header(rows: Iterable[Cells], chosen: Columns) -> tuple[tuple[int, ...], int, list[str]]:
    """The row that is most like a header: how like, its index, and its column names."""
    best: tuple[tuple[int, ...], int, list[str]] = ((0,), 0, [])
    for index, (_, cells) in enumerate(rows):
        if isinstance(cells, list):
            names = [cell.strip() for cell in cells]
            layout = find_layout(names, chosen)
            usable = not describe_missing(layout, names, chosen)
            likeness = (usable, len(layout.columns), sum(bool(n.strip(_SEPARATORS)) for n in names))
            if likeness > best[0]:
                best = likeness, index, names
            if usable:
                break
    return best


def _under_header(rows: Iterator[Cells], chosen: Columns) -> Rows:
    head = list(islice(rows, HEADER_WITHIN))
    _, index, header = _find_header(head, chosen)
    if not any(header):
        return
    names = _distinct(header)
    layout = find_layout(names, chosen)
    if missing := describe_missing(layout, names, chosen):
        raise AeneasError(missing)
    identifier, text = (names.index(layout.columns[field]) for field in ("identifier", "leiden"))
    for place, cells in chain(head[index + 1 :], rows):
        if isinstance(cells, AeneasError):
            yield place, cells
            continue
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        if len(cells) <= max(identifier, text) or any(cells[len(names) :]):
            yield place, AeneasError(f"the row has {len(cells)} cells and the header {len(names)}")
        elif cells[text] or cells[identifier].casefold().rstrip(":") not in _TOTALS:
            yield place, Row(dict(zip(names, cells, strict=False)), layout)


def _distinct(header: list[str]) -> list[str]:
    """Column names, with the column's number added where one is blank or repeated."""
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[name if name and name not in names else f"{name or 'column'} {number}"] = None
    return list(names)


def read_workbook(stream: IO[bytes], chosen: Columns) -> Rows:
    """The rows of every sheet that has a table of inscriptions."""
    import openpyxl  # slow to load, and seldom needed

    failures, found = [], False
    try:
        open_zip(stream, stream.seek(0, io.SEEK_END))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            try:
                for row in _under_header(_sheet_cells(sheet), chosen):
                    found = True
                    yield row
            except AeneasError as error:
                failures.append(error)
    except _WORKBOOK_ERRORS as error:
        raise AeneasError(f"it is not a readable .xlsx workbook ({error})") from error
    if failures and not found:
        raise failures[0]


def _sheet_cells(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if cells := ["" if value is None else storable(str(value)) for value in values]:
            yield f"sheet {sheet.title}, row {number}", cells
