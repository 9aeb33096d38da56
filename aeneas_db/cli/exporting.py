"""The command that takes records out."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aeneas_db.cli.terminal import complain, err, progress
from aeneas_db.errors import AeneasError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from aeneas_db.export.records import Selection
    from aeneas_db.export.tally import Tally

app = typer.Typer()


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    EPIDOC = "epidoc"


_BY_SUFFIX = {
    ".csv": Format.CSV,
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    "": Format.EPIDOC,
}


@app.command()
def export(
    output: Annotated[
        Path, typer.Argument(help="A .csv or .jsonl file, a folder for EpiDoc, or - for stdout.")
    ],
    format_: Annotated[
        Format | None, typer.Option("--format", help="By default, what OUTPUT's ending implies.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Only this source.")] = None,
    identifiers: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Only this record; repeatable.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only records with an accepted change.")
    ] = False,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="Add the model's readings, marked as unreviewed.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that an export did not write.")
    ] = False,
) -> None:
    """Write records with their accepted changes. Exits with 1 if anything was left out."""
    from aeneas_db.cli import database
    from aeneas_db.export import records
    from aeneas_db.export.tally import Tally

    chosen = _choose_format(output, format_)
    selection = records.Selection(source, identifiers or (), changed, unreviewed)
    with records.snapshot(database.for_reading()) as db, progress("Exporting") as update:
        total = records.count(db, selection)
        tally = Tally(complain, lambda done: update(done, total))
        _write(db, selection, chosen, output, tally, overwrite=overwrite)
    err.print(_summary(tally), soft_wrap=True)
    raise typer.Exit(1 if tally.changes_left_out or tally.records_left_out else 0)


def _is_stdout(output: Path) -> bool:
    return str(output) == "-"


def _choose_format(output: Path, chosen: Format | None) -> Format:
    if _is_stdout(output):
        if chosen is Format.EPIDOC:
            raise AeneasError("EpiDoc is written to a folder, not to standard output.")
        return chosen or Format.CSV
    if chosen := chosen or _BY_SUFFIX.get("" if output.is_dir() else output.suffix.lower()):
        return chosen
    raise AeneasError(f"{output}: the ending names no format; give --format csv, jsonl or epidoc.")


def _write(
    db: "Connection",
    selection: "Selection",
    chosen: Format,
    output: Path,
    tally: "Tally",
    *,
    overwrite: bool,
) -> None:
    from aeneas_db.export import epidoc, tables
    from aeneas_db.export.folder import Folder
    from aeneas_db.export.ledger import open_ledger
    from aeneas_db.settings import Settings

    write_table = tables.write_csv if chosen is Format.CSV else tables.write_json_lines
    if _is_stdout(output):
        # Not sys.stdout itself, which the progress bar diverts and the locale encodes.
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            return write_table(db, selection, stream, tally)
    with open_ledger(Settings().home, overwrite=overwrite) as ledger:
        if chosen is Format.EPIDOC:
            return epidoc.write_epidoc(db, selection, Folder(output, ledger), tally)
        path = output.resolve()
        ledger.require_replaceable(path)  # before the work, not after it
        path.parent.mkdir(parents=True, exist_ok=True)
        with ledger.writing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            return write_table(db, selection, stream, tally)


def _summary(tally: "Tally") -> str:
    counts = {
        "Records written": tally.records,
        "accepted changes": tally.accepted,
        "unreviewed readings": tally.unreviewed or None,
        "changes left out": tally.changes_left_out or None,
        "records left out": tally.records_left_out or None,
    }
    return "; ".join(f"{what}: {n:,}" for what, n in counts.items() if n is not None) + "."
