"""Changes written into an EpiDoc file, every other byte of which stays as it was."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aeneas_db.epigraphy.epidoc import CORPUS_TAGS, DOCUMENT_TAGS, read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.tei import XML_ID, Element, name_of
from aeneas_db.epigraphy.writing import comment, header
from aeneas_db.epigraphy.writing.changes import (
    Change,
    ChangeKind,
    Failure,
    Reading,
    last_first,
    locate,
    noting_failure,
)
from aeneas_db.epigraphy.writing.edition import Edition
from aeneas_db.epigraphy.writing.edits import Edit
from aeneas_db.epigraphy.writing.leiden import with_reading
from aeneas_db.epigraphy.writing.source import Source
from aeneas_db.errors import AeneasError


class Revision(NamedTuple):
    """The changes to one inscription, and the Leiden that their places refer to."""

    leiden: str
    changes: Sequence[Change]


Failures = dict[int, list[Failure]]


def revise_epidoc(content: bytes, revisions: Mapping[int, Revision]) -> tuple[bytes, Failures]:
    """The file with its changes, and those that could not be made.

    Both mappings go by a document's index in `read_epidoc(content)`.
    """
    revisions = {index: revision for index, revision in revisions.items() if revision.changes}
    try:
        return _revise_file(content, revisions) if revisions else (content, {})
    except AeneasError as error:
        return content, {index: _all_failed(each, error) for index, each in revisions.items()}


def _revise_file(content: bytes, revisions: Mapping[int, Revision]) -> tuple[bytes, Failures]:
    source = Source.of(content)
    members = _members(source)
    declared = {name for element in source.root.iter("{*}*") if (name := element.get(XML_ID))}
    expected = read_epidoc(content)
    edits, failures = [], {}
    for index, revision in revisions.items():
        alone, before, after = _alone(source, members[index])
        revised, failures[index] = _revise_document(alone, revision, declared)
        start, *_, end = source.extents[members[index]]
        edits.append(Edit(start, end, revised.text[before : len(revised.text) - after]))
        [expected[index]] = read_epidoc(revised.content)
    content = source.edited(edits).content
    if [each.leiden for each in read_epidoc(content)] != [each.leiden for each in expected]:
        raise AeneasError("the file would not read back with it")
    return content, failures


def _all_failed(revision: Revision, error: AeneasError) -> list[Failure]:
    return [Failure(change, error) for change in revision.changes]


def _members(source: Source) -> list[Element]:
    if name_of(source.root) not in CORPUS_TAGS:
        return [source.root]
    return list(source.root.iter(*(f"{{*}}{name}" for name in DOCUMENT_TAGS)))


def _alone(source: Source, member: Element) -> tuple[Source, int, int]:
    """A corpus cut down to one member, and how many characters stand before and after that.

    A file is read back after each change, which would take too long with all of a corpus.
    """
    outer = list(member.iterancestors())
    if not outer:
        extent = source.extents[member]
        return source, extent.start, len(source.text) - extent.end
    before = source.text[: source.extents[source.root].start]
    before += "".join(map(source.start_tag, reversed(outer)))
    after = "".join(map(source.end_tag, outer))
    start, *_, end = source.extents[member]
    return Source(before + source.text[start:end] + after, source.encoding), len(before), len(after)


def _revise_document(
    source: Source, revision: Revision, declared: set[str]
) -> tuple[Source, list[Failure]]:
    original, text = source, read_leiden(revision.leiden)
    made: list[Change] = []
    failures: list[Failure] = []
    for change in last_first(revision.changes):
        with noting_failure(change, failures):
            if change.kind is ChangeKind.DATE:
                source = header.with_date(source, change)
            elif change.kind is ChangeKind.PROVINCE:
                source = header.with_province(source, change)
            else:
                source = _with_reading(source, locate(change, text), change)
            made.insert(0, change)
    for change, error in failures:
        if change.reviewed and isinstance(error, comment.DisagreementError):
            return original, _all_failed(revision, error)  # it needs a person's eye first
    return header.with_entries(source, made, declared), failures


def _with_reading(source: Source, reading: Reading, change: Change) -> Source:
    edition = Edition(source)
    leiden = read_epidoc(source.content)[0].leiden or ""
    text = read_leiden(leiden)
    if not comment.is_source_of(edition):
        source = edition.with_reading(reading, header.credit(change)).source
    else:
        counterpart = comment.in_markup(reading, text, edition)
        revised = with_reading(leiden, reading, reviewed=change.reviewed)
        edition = edition.with_reading(counterpart, header.credit(change))
        source = edition.source.edited([comment.rewritten(edition, leiden, revised)])
    reading.check(text, read_leiden(read_epidoc(source.content)[0].leiden or ""))
    return source
