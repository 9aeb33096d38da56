"""Commands for the servers and the schema."""

from dataclasses import asdict
from typing import Annotated

import typer

from aeneas_db.cli.terminal import JsonOption, print_json, say

app = typer.Typer()


@app.command()
def up() -> None:
    """Start the embedded servers and bring the schema up to date."""
    from aeneas_db.cli import database
    from aeneas_db.services import addresses
    from aeneas_db.settings import Settings

    database.migrated()
    addresses.broker_url(Settings())
    say("Ready. `aeneas-db worker` annotates records as they arrive.")


@app.command()
def down() -> None:
    """Stop the embedded servers. Their data stays."""
    from aeneas_db.services import addresses
    from aeneas_db.settings import Settings

    addresses.stop(Settings())
    say("The embedded servers are stopped.")


@app.command()
def migrate() -> None:
    """Create the schema `aeneas`, or upgrade it."""
    from aeneas_db.cli import database

    database.migrated()
    say("The schema is up to date.")


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show how far annotation has got. Starts nothing."""
    from aeneas_db.cli import database
    from aeneas_db.cli.summaries import print_status
    from aeneas_db.services import addresses
    from aeneas_db.settings import Settings
    from aeneas_db.store.status import summarise

    if addresses.running_database_url(Settings()) is None:
        if as_json:
            print_json({"running": False})
        else:
            say("The embedded database is not running; `aeneas-db up` starts it.")
        return
    with database.for_reading().connect() as db:
        summary = summarise(db)
    if as_json:
        print_json({"running": True, **asdict(summary)})
    else:
        print_status(summary)


@app.command()
def url() -> None:
    """Print the database's address, for psql or any other client."""
    from aeneas_db.services import addresses
    from aeneas_db.settings import Settings

    print(addresses.database_url(Settings()))


@app.command()
def sql(
    query: Annotated[str | None, typer.Argument(help="Without it, psql starts.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")] = False,
) -> None:
    """Run a query, or psql, on the database."""
    from aeneas_db.cli.psql import run_psql

    raise typer.Exit(run_psql(query, as_csv=as_csv))
