"""CSV and JSON Lines: the catalogue with its accepted changes, beside the predictions."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from sqlalchemy import Connection

from aeneas_db.epigraphy.writing.changes import Change, ChangeKind, Failure, noting_failure
from aeneas_db.epigraphy.writing.header import years_of
from aeneas_db.epigraphy.writing.leiden import revise_leiden
from aeneas_db.export.cells import without_formula
from aeneas_db.export.records import SELECTED, Record, Selection, changes_to, in_batches
from aeneas_db.export.tally import Tally

Entry = dict[str, Any]

_CATALOGUE = (
    *("source", "identifier", "leiden", "province", "not_before", "not_after", "tm_id"),
    *("province_wording", "date_wording", "cross_references", "metadata"),
)
_CSV_PROVINCES = 3
_CSV_PREDICTIONS = (
    *("predicted_year", "predicted_not_before", "predicted_not_after"),
    *(
        f"predicted_{what}_{rank}"
        for rank in range(1, _CSV_PROVINCES + 1)
        for what in ("province", "probability")
    ),
)
_QUERY = f"""
    SELECT i.*, a.state, a.reason, a.model, {{results}}
    FROM aeneas.inscription i
    JOIN aeneas.annotations a ON a.inscription_id = i.id
    LEFT JOIN aeneas.dates d ON d.inscription_id = i.id
    WHERE {SELECTED} ORDER BY i.id
"""
_CSV_RESULTS = f"""
    d.median, d.low, d.high, ARRAY(
        SELECT ARRAY[province, CAST(probability AS text)] FROM aeneas.provinces
        WHERE inscription_id = i.id AND rank <= {_CSV_PROVINCES} ORDER BY rank
    ) AS provinces
"""
# The server writes these as JSON, and they go into the line as they are.
_JSON_RESULTS = """
    CAST(json_build_object(
        'predicted_date', CASE WHEN d.mean IS NOT NULL THEN json_build_object(
            'mean', mean, 'median', median, 'low', low, 'high', high, 'decades', decades
        ) END,
        'predicted_provinces', ARRAY(
            SELECT json_build_object('province', province, 'probability', probability)
            FROM aeneas.provinces WHERE inscription_id = i.id ORDER BY rank
        ){unreviewed}
    ) AS text) AS results
"""
_JSON_UNREVIEWED = """,
    'unreviewed_gaps', ARRAY(
        SELECT json_build_object(
            'gap', gap, 'line', line, 'kind', kind, 'length', length, 'reason', reason,
            'edition_start', edition_start, 'edition_length', edition_length,
            'hypotheses', ARRAY(
                SELECT json_build_object(
                    'letters', letters, 'probability', probability, 'attested_in', attested_in
                )
                FROM aeneas.restorations WHERE inscription_id = i.id AND gap = g.gap ORDER BY rank
            )
        )
        FROM aeneas.gaps g WHERE inscription_id = i.id ORDER BY gap
    ),
    'unreviewed_flags', ARRAY(
        SELECT json_build_object(
            'kind', kind, 'score', score, 'editor_reading', editor_reading,
            'suggestion', suggestion, 'reason', reason, 'attested_in', attested_in,
            'edition_start', edition_start, 'edition_length', edition_length
        )
        FROM aeneas.flags
        WHERE inscription_id = i.id AND coalesce(decision, 'deferred') = 'deferred' ORDER BY number
    )
"""


def write_csv(db: Connection, selection: Selection, stream: IO[str], tally: Tally) -> None:
    columns = [*_CATALOGUE, "changes", "state", "reason", "model", *_CSV_PREDICTIONS]
    writer = csv.DictWriter(stream, columns + ["unreviewed_leiden"] * selection.unreviewed)
    writer.writeheader()
    for record, entry in _entries(db, selection, _CSV_RESULTS, tally):
        del entry["stored_leiden"]
        predictions = [record.median, record.low, record.high]
        predictions += (value for ranked in record.provinces for value in ranked)
        entry |= zip(_CSV_PREDICTIONS, predictions, strict=False)
        writer.writerow({column: _cell(value) for column, value in entry.items()})


def write_json_lines(db: Connection, selection: Selection, stream: IO[str], tally: Tally) -> None:
    results = _JSON_RESULTS.format(unreviewed=_JSON_UNREVIEWED * selection.unreviewed)
    for record, entry in _entries(db, selection, results, tally):
        stream.write(f"{_json(entry).removesuffix('}')}, {record.results.removeprefix('{')}\n")


def _entries(
    db: Connection, selection: Selection, results: str, tally: Tally
) -> Iterator[tuple[Record, Entry]]:
    for records in in_batches(db, _QUERY.format(results=results), selection):
        by_record = changes_to(db, records, selection)
        for record in records:
            changes = by_record[record.id]
            entry, failures = _entry(record, [change for change in changes if change.reviewed])
            if selection.unreviewed:
                # Apart from `leiden`, so that importing the file takes no guess for an edition.
                entry["unreviewed_leiden"], others = revise_leiden(record.leiden, changes)
                failures += (failure for failure in others if not failure.change.reviewed)
            yield record, entry
            tally.written(record, changes, failures)


def _entry(record: Record, accepted: list[Change]) -> tuple[Entry, list[Failure]]:
    entry = {name: getattr(record, name) for name in (*_CATALOGUE, "state", "reason", "model")}
    entry["leiden"], failures = revise_leiden(record.leiden, accepted)
    for change in accepted:
        with noting_failure(change, failures):
            if change.kind is ChangeKind.DATE:
                entry["not_before"], entry["not_after"] = years_of(change)
                entry["date_wording"] = change.reading
            elif change.kind is ChangeKind.PROVINCE:
                entry["province"] = entry["province_wording"] = change.reading
    entry["stored_leiden"] = record.leiden
    entry["changes"] = list(_described(accepted, failures))
    return entry, failures


def _described(changes: Iterable[Change], failures: list[Failure]) -> Iterator[Entry]:
    for change in changes:
        start, end = change.start, change.end
        yield {
            "kind": change.kind,
            "edition_start": None if start is None else start + 1,
            "edition_length": None if start is None or end is None else end - start,
            "editor_reading": change.editor_reading,
            "reading": change.reading,
            "editor": change.author,
            "decided_at": change.made_at.isoformat(),
            "comment": change.comment,
            "applied": all(failure.change != change for failure in failures),
        }


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        return _json(value) if value else ""
    return "" if value is None else without_formula(str(value))
