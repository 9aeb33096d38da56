"""The `aeneas-db` command."""

import atexit
import gc
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from aeneas_db import logs
from aeneas_db.cli import (
    annotating,
    backups,
    evaluating,
    exporting,
    importing,
    lookup,
    models,
    reviewing,
    roles,
    services,
    training,
)
from aeneas_db.cli.mistakes import describe_mistake
from aeneas_db.cli.terminal import complain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (annotating, evaluating, exporting, importing, lookup, reviewing, services, training):
    app.add_typer(group.app)
app.add_typer(backups.app)
app.add_typer(models.app, name="model")
app.add_typer(roles.app, name="role")


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Restore, date and place Latin inscriptions, and find their parallels, inside PostgreSQL.

    The servers are embedded ones under AENEAS_HOME, unless AENEAS_DATABASE_URL and
    AENEAS_BROKER_URL name your own.
    """
    if show_version:
        print(version("aeneas-db"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    # Imports make many objects that last, and collecting among them is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logs.for_a_command()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    try:
        sys.exit(app(standalone_mode=False))
    except Exception as error:
        if (message := describe_mistake(error)) is None:
            raise
        complain(message)
        sys.exit(getattr(error, "exit_code", 1))
