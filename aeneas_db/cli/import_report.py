"""What an import did, in words."""

from collections import Counter

from aeneas_db.cli.terminal import say
from aeneas_db.store.import_summary import ImportSummary, Remarks

_WORDINGS_SHOWN = 20


def print_import(summary: ImportSummary) -> None:
    into = f" into {', '.join(summary.sources)}" if summary.sources else ""
    images = f"; {summary.images:,} images" if summary.images else ""
    say(
        f"Imported{into}: {summary.added:,} added, {summary.updated:,} updated, "
        f"{summary.unchanged:,} unchanged, {summary.refused:,} refused{images}."
    )
    _print_unmapped("Provinces", summary.unmapped_provinces)
    _print_unmapped("Dates", summary.unmapped_dates)
    _print_remarks("Records that a later file replaced", summary.replaced)
    _print_remarks("Records that link to images not in the import", summary.missing_images)
    _print_remarks("Records with something that was not understood", summary.not_understood)


def _print_unmapped(what: str, wordings: Counter[str]) -> None:
    listed = [f'"{text}" ({count:,})' for text, count in wordings.most_common(_WORDINGS_SHOWN)]
    if len(wordings) > _WORDINGS_SHOWN:
        listed.append(f"and {len(wordings) - _WORDINGS_SHOWN:,} more")
    if listed:
        say(f"{what} not mapped, and kept as worded: {', '.join(listed)}")


def _print_remarks(title: str, remarks: Remarks) -> None:
    if remarks.count:
        say(f"{title}: {remarks.count:,}")
    for remark in remarks.examples:
        line = f", line {remark.line}" if remark.line else ""
        say(f"  {remark.identifier}{line}: {remark.message}")
