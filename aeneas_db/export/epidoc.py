"""EpiDoc: each record's own file with its changes, or a new file if it came as Leiden."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby

from sqlalchemy import Connection

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.writing.changes import Change
from aeneas_db.epigraphy.writing.epidoc import Revision, revise_epidoc
from aeneas_db.epigraphy.writing.new_file import Description, new_epidoc
from aeneas_db.errors import AeneasError
from aeneas_db.export.folder import Folder
from aeneas_db.export.originals import FILE, INDEX, Originals, roots
from aeneas_db.export.records import BATCH, SELECTED, Record, Selection, changes_to, in_batches
from aeneas_db.export.tally import Tally

# A teiCorpus is written whole, so choosing one of its records chooses them all.
_QUERY = f"""
    WITH placed AS NOT MATERIALIZED (
        SELECT i.*, {FILE} AS file, {INDEX} AS document FROM aeneas.inscription i
    )
    SELECT * FROM placed i WHERE file IS NULL AND {SELECTED}
    UNION ALL
    SELECT * FROM placed WHERE (source, original_digest, file) IN (
        SELECT source, original_digest, file FROM placed i WHERE {SELECTED}
    )
    ORDER BY source, file, original_digest, id
"""


def write_epidoc(db: Connection, selection: Selection, folder: Folder, tally: Tally) -> None:
    root_of = roots(db)
    for files in _files(db, selection):
        changes = changes_to(db, list(chain(*files)), selection)
        originals = Originals(db, (first.original_digest for first, *_ in files if first.file))
        for records in files:
            first = records[0]
            try:
                if first.file:
                    names = first.file.removeprefix(root_of[first.source]).split("/")
                    content = _still_current(originals[first.original_digest], records)
                else:
                    names, content = [f"{first.identifier}.xml"], _new_file(first)
                content, failures = revise_epidoc(content, _revisions(records, changes))
                folder.write([first.source, *names], f"{first.source}\n{first.identifier}", content)
            except AeneasError as error:
                for record in records:
                    tally.left_out(record, str(error))
            else:
                for record in records:
                    tally.written(record, changes[record.id], failures.get(_index(record), []))


def _files(db: Connection, selection: Selection) -> Iterator[list[list[Record]]]:
    """Batches of files, each as its records."""
    records = chain.from_iterable(in_batches(db, _QUERY, selection))
    batch: list[list[Record]] = []
    size = 0
    for _, file in groupby(records, lambda r: (r.source, r.original_digest, r.file or r.id)):
        batch.append(list(file))
        if (size := size + len(batch[-1])) >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _index(record: Record) -> int:
    return int(record.document) if record.file else 0


def _revisions(
    records: Sequence[Record], changes: Mapping[int, list[Change]]
) -> dict[int, Revision]:
    return {_index(record): Revision(record.leiden, changes[record.id]) for record in records}


def _still_current(original: bytes, records: Sequence[Record]) -> bytes:
    editions = {index: each.leiden or "" for index, each in enumerate(read_epidoc(original))}
    for record in records:
        if editions.get(_index(record)) != record.leiden:
            raise AeneasError(
                f"the edition of {record.identifier} is no longer the one in {record.file}; "
                "import the file again, or set its original_digest to null for a new file"
            )
    return original


def _new_file(record: Record) -> bytes:
    description = Description(
        authority=record.source,
        identifier=record.identifier,
        tm_id=record.tm_id,
        province=record.province or record.province_wording,
        years=(record.not_before, record.not_after),
        date_wording=record.date_wording,
    )
    return new_epidoc(record.leiden, description)
