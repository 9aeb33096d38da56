"""The objects of a JSON array or of JSON Lines, as rows."""

import codecs
import json
import math
from typing import IO, Any

import ijson

from aeneas_db.errors import AeneasError
from aeneas_db.sources.columns import describe_missing, find_layout
from aeneas_db.sources.containers import OtherKindError
from aeneas_db.sources.limits import MAX_JSON_DEPTH
from aeneas_db.sources.rows import storable
from aeneas_db.sources.tables import HEADER_WITHIN, Columns, Row, Rows, read_lines


def read_json_lines(stream: IO[bytes], chosen: Columns) -> Rows:
    return _unless_all_bad(_line_rows(stream, chosen))


def read_json(stream: IO[bytes], chosen: Columns) -> Rows:
    """The objects of an array, which is never held whole."""
    start = stream.read(4096)
    text = start.removeprefix(codecs.BOM_UTF8)
    if not text.lstrip().startswith(b"["):
        raise OtherKindError("it is not a JSON array in UTF-8; JSON Lines must be named *.jsonl")
    stream.seek(len(start) - len(text))
    return _unless_all_bad(_array_rows(stream, chosen))


def _line_rows(stream: IO[bytes], chosen: Columns) -> Rows:
    for number, line in enumerate(read_lines(stream), 1):
        if line.strip():
            try:
                yield f"line {number}", _json_row(json.loads(line), chosen)
            except (ValueError, RecursionError) as error:
                yield f"line {number}", AeneasError(f"it is not valid JSON: {error}")


def _array_rows(stream: IO[bytes], chosen: Columns) -> Rows:
    try:
        for number, value in enumerate(ijson.items(stream, "item", use_float=True), 1):
            yield f"item {number}", _json_row(value, chosen)
    except (ijson.JSONError, ValueError) as error:
        raise AeneasError(f"it is not valid JSON: {str(error).splitlines()[0]}") from error


def _unless_all_bad(rows: Rows) -> Rows:
    """The rows; but a file that starts with nothing usable is refused once, not row by row."""
    bad: list[tuple[str, AeneasError]] = []
    for place, row in rows:
        if isinstance(row, Row):
            yield from bad
            yield place, row
            yield from rows
            return
        bad.append((place, row))
        if len(bad) == HEADER_WITHIN:
            break
    if bad:
        raise bad[0][1]


def _json_row(value: Any, chosen: Columns) -> Row | AeneasError:
    if not isinstance(value, dict):
        return AeneasError("it is not a JSON object")
    try:
        values = _storable_json(value, MAX_JSON_DEPTH)
    except AeneasError as error:
        return error
    layout = find_layout(values, chosen)
    # An object may leave out an optional key that others have.
    required = {field: chosen[field] for field in ("identifier", "leiden") if field in chosen}
    missing = describe_missing(layout, values, required)
    return AeneasError(missing) if missing else Row(values, layout)


def _storable_json(value: Any, depth: int) -> Any:
    if depth == 0:
        raise AeneasError(f"it is nested deeper than the limit of {MAX_JSON_DEPTH}")
    if isinstance(value, dict):
        return {storable(key): _storable_json(part, depth - 1) for key, part in value.items()}
    if isinstance(value, list):
        return [_storable_json(part, depth - 1) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return storable(value) if isinstance(value, str) else value
