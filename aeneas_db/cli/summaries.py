"""What an import did, and how far annotation has got."""

from typing import TYPE_CHECKING

from aeneas_db.cli.terminal import out, say, table
from aeneas_db.store.findings import State

if TYPE_CHECKING:
    from aeneas_db.store.import_summary import ImportSummary
    from aeneas_db.store.status import Status

_WORDINGS_SHOWN = 20


def print_import(summary: "ImportSummary") -> None:
    into = f" into {', '.join(summary.sources)}" if summary.sources else ""
    images = f"; {summary.images:,} images" if summary.images else ""
    say(
        f"Imported{into}: {summary.added:,} added, {summary.updated:,} updated, "
        f"{summary.unchanged:,} unchanged, {summary.refused:,} refused{images}."
    )
    for what, wordings in (
        ("Provinces", summary.unmapped_provinces),
        ("Dates", summary.unmapped_dates),
    ):
        if wordings:
            listed = [f'"{text}" ({n:,})' for text, n in wordings.most_common(_WORDINGS_SHOWN)]
            if len(wordings) > _WORDINGS_SHOWN:
                listed.append(f"and {len(wordings) - _WORDINGS_SHOWN:,} more")
            say(f"{what} not mapped, and kept as worded: {', '.join(listed)}")
    if summary.not_understood:
        say(f"Records with something that was not understood: {summary.not_understood:,}")
        for remark in summary.examples:
            line = f", line {remark.line}" if remark.line else ""
            say(f"  {remark.identifier}{line}: {remark.message}")


def print_status(status: "Status") -> None:
    if not status.sources:
        say("There are no records yet; `aeneas-db import` brings some in.")
        return
    counts = list(status.sources.items())
    if len(counts) > 1:
        counts.append(("all", status.states))
    rows = ((source, *(f"{states[state]:,}" for state in State)) for source, states in counts)
    out.print(table(("source", *(f">{state}" for state in State)), rows))
    for state, reasons in (("skipped", status.skip_reasons), ("failed", status.failure_reasons)):
        for reason, count in reasons:
            say(f"{count:,} {state}: {reason}")
    if status.active_model:
        restored = f"{status.gaps_restored:,} of {status.gaps:,} gaps have hypotheses"
        say(f"{restored}. The active model is {status.active_model}.")
    if switch := status.switch:
        total = switch.done + switch.waiting + switch.failed
        say(f"Switching to {switch.model}: {switch.done:,} of {total:,} records are ready.")
        for reason, count in switch.failure_reasons:
            say(f"{count:,} failed, which holds the switch until `aeneas-db retry`: {reason}")
