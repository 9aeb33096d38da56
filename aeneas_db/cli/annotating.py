"""Commands that annotate."""

from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from aeneas_db import logs
from aeneas_db.cli.importing import ColumnOption, SourceOption, import_paths
from aeneas_db.cli.terminal import progress, say

app = typer.Typer()

ProcessesOption = Annotated[
    int | None,
    typer.Option(min=1, help="Worker processes. By default one a core, or one for an accelerator."),
]


@app.command()
def run(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files to import first.")] = None,
    source: SourceOption = None,
    columns: ColumnOption = None,
    processes: ProcessesOption = None,
) -> None:
    """Start what is needed, import, and annotate until nothing waits.

    Exits with 1 if a file was refused or a record failed.
    """
    from aeneas_db.cli import database
    from aeneas_db.cli.summaries import print_status
    from aeneas_db.settings import Settings
    from aeneas_db.store.findings import State
    from aeneas_db.store.status import summarise
    from aeneas_workers.service import drain

    engine = database.migrated()
    refused = import_paths(engine, paths, source, columns) if paths else 0
    started, most = monotonic(), 0
    with progress("Annotating") as update, closing(drain(Settings(), engine, processes)) as rounds:
        for waiting in rounds:
            most = max(most, waiting)
            update(most - waiting, most)
    if most:
        elapsed = monotonic() - started
        say(f"Worked through {most:,} records in {elapsed:,.0f} s, {most / elapsed:,.1f} a second.")
    with engine.connect() as db:
        summary = summarise(db)
    print_status(summary)
    raise typer.Exit(1 if refused or summary.states[State.FAILED] else 0)


@app.command()
def worker(
    processes: ProcessesOption = None,
    dispatcher: Annotated[
        bool, typer.Option(help="Also tell workers of new work, as `dispatcher` does.")
    ] = True,
) -> None:
    """Annotate records as they arrive or change, until stopped."""
    from aeneas_db.cli import database
    from aeneas_db.settings import Settings
    from aeneas_workers.outages import start_patiently
    from aeneas_workers.service import serve

    logs.for_a_service()
    with suppress(KeyboardInterrupt):
        start_patiently(
            lambda: serve(Settings(), database.for_writing(), processes, dispatcher=dispatcher)
        )


@app.command()
def dispatcher() -> None:
    """Only tell workers of new work, until stopped. Several may run at once."""
    from aeneas_db.cli import database
    from aeneas_db.settings import Settings
    from aeneas_workers.outages import start_patiently
    from aeneas_workers.service import only_dispatch

    logs.for_a_service()
    with suppress(KeyboardInterrupt):
        start_patiently(lambda: only_dispatch(Settings(), database.for_writing()))


@app.command()
def retry() -> None:
    """Queue the failed records again."""
    from aeneas_db.cli import database
    from aeneas_db.store import queue

    with database.for_reading().begin() as db:
        say(f"Queued {queue.retry_failed(db):,} records again.")


@app.command()
def refresh() -> None:
    """Queue the records that were annotated against an older corpus."""
    from aeneas_db.cli import database
    from aeneas_db.store import attachments, duplicates, witnesses

    engine = database.for_reading()
    attachments.follow(engine)
    duplicates.link(engine)
    with engine.begin() as db:
        queued = witnesses.refresh(db)
    say(f"Queued {queued:,} records. Their results stand until a worker renews them.")
