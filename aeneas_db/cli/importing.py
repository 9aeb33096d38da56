"""Commands that bring records in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aeneas_db.cli.terminal import complain, progress, say
from aeneas_db.errors import AeneasError

if TYPE_CHECKING:
    from sqlalchemy import Engine

app = typer.Typer()

_PROBLEMS_SHOWN = 20

SourceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The collection that the records belong to.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="Where a table has a field: leiden=Testo."),
]
UrlOption = Annotated[str | None, typer.Option(help="Download from this mirror instead.")]


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or archives.")],
    source: SourceOption = None,
    columns: ColumnOption = None,
) -> None:
    """Import EpiDoc files, tables and photographs. Exits with 1 if any were refused."""
    from aeneas_db.cli import database

    raise typer.Exit(import_paths(database.for_writing(), paths, source, columns))


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="edh, edr or led.")], url: UrlOption = None
) -> None:
    """Download a public corpus and import it."""
    from aeneas_db.cli import database
    from aeneas_db.settings import Settings
    from aeneas_db.sources import public_sets

    member_names = public_sets.named(name).member_names
    engine = database.for_writing()
    with progress("Downloading") as update:
        path = public_sets.download(name, Settings().cache / "downloads", url=url, progress=update)
    raise typer.Exit(import_paths(engine, [path], name.lower(), None, member_names))


@app.command()
def attach(
    table: Annotated[str, typer.Argument(help="As SQL names it: public.my_inscriptions.")],
    id_: Annotated[str, typer.Option("--id", help="The column that identifies a row.")],
    text: Annotated[str, typer.Option(help="The column of Leiden or EpiDoc.")],
    province: Annotated[str | None, typer.Option(help="The column of provinces.")] = None,
    not_before: Annotated[str | None, typer.Option(help="The column of earliest years.")] = None,
    not_after: Annotated[str | None, typer.Option(help="The column of latest years.")] = None,
    source: SourceOption = None,
) -> None:
    """Import a table of your own, and follow its inserts, updates and deletes."""
    from aeneas_db.cli import database
    from aeneas_db.store import attachments

    engine = database.for_writing()
    name = attachments.attach(
        engine,
        table,
        id=id_,
        text=text,
        province=province,
        not_before=not_before,
        not_after=not_after,
        source=source,
    )
    say(f"Attached as the source {name}. `aeneas-db worker` or `run` keeps it annotated.")
    with engine.connect() as db:
        problems = [problem for problem in attachments.problems(db) if problem.source == name]
    if problems:
        complain(f"Rows not copied: {len(problems):,}. aeneas.attachment_problems lists them all.")
    for problem in problems[:_PROBLEMS_SHOWN]:
        complain(f"  {problem.identifier or table}: {problem.cause}")


@app.command()
def detach(table: str) -> None:
    """Stop following a table, and remove our copies of its rows with their results."""
    from aeneas_db.cli import database
    from aeneas_db.store import attachments

    say(f"Detached; {attachments.detach(database.for_reading(), table):,} records removed.")


def import_paths(
    engine: "Engine",
    paths: list[Path],
    source: str | None,
    columns: list[str] | None,
    member_names: str = "*",
) -> int:
    """Imports, links duplicates, prints a summary, and returns the exit status."""
    from aeneas_db.cli.import_report import print_import
    from aeneas_db.sources.reading import read_paths
    from aeneas_db.store import duplicates
    from aeneas_db.store.importer import import_items

    if malformed := [column for column in columns or [] if "=" not in column]:
        raise AeneasError(f"--column {malformed[0]}: write it as FIELD=NAME, as in leiden=Testo.")
    named = dict(column.split("=", 1) for column in columns or [])
    with progress("Importing") as update:
        items = read_paths(
            paths, source=source, columns=named, member_names=member_names, progress=update
        )
        summary = import_items(engine, items, lambda bad: complain(f"{bad.location}: {bad.cause}"))
    with engine.connect() as db:
        unlinked = duplicates.count_unlinked(db)
    with progress("Finding duplicates") as update:
        duplicates.link(engine, progress=lambda done: update(done, unlinked))
    print_import(summary)
    return 1 if summary.refused else 0
