"""Commands that back up and restore."""

from pathlib import Path
from typing import Annotated

import typer

from aeneas_db.cli.terminal import say

app = typer.Typer()


@app.command()
def backup(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.")] = False,
) -> None:
    """Write everything in the schema `aeneas` to a pg_dump archive."""
    from rich.filesize import decimal

    from aeneas_db.cli import database
    from aeneas_db.settings import Settings
    from aeneas_db.store import backups

    backups.back_up(Settings(), database.unchecked(), file, overwrite=overwrite)
    say(f"Backed up to {file} ({decimal(file.stat().st_size)}).")


@app.command()
def restore(
    file: Path,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the records and models that are there.")
    ] = False,
) -> None:
    """Load a backup into the schema `aeneas`: all of it, or on any error none."""
    from aeneas_db.cli import database
    from aeneas_db.settings import Settings
    from aeneas_db.store import attachments, backups, schema

    engine = database.unchecked()
    backups.restore(Settings(), engine, file, overwrite=overwrite)
    say(f"Restored {file}.")
    if not schema.is_current(engine):
        say("Its schema is older than this aeneas-db: run `aeneas-db migrate`.")
        return
    with engine.connect() as db:
        for problem in attachments.problems(db):
            if problem.identifier is None:
                say(f"{problem.source}: {problem.cause}")
