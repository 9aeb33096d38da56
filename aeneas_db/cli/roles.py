"""Commands for the database's roles."""

from typing import Annotated

import typer

from aeneas_db.cli.terminal import ask_password, out, say, table
from aeneas_db.store.duties import Duty

app = typer.Typer(help="Database roles for readers, editors and workers.")


@app.command()
def grant(
    name: Annotated[str, typer.Argument(help="A role in PostgreSQL.")],
    duty: Duty,
    with_password: Annotated[
        bool,
        typer.Option(
            "--password",
            help="Create the login, or set its password: asked for, or read from standard input.",
        ),
    ] = False,
) -> None:
    """Give a role the rights of a duty on the schema `aeneas`, in place of any that it has."""
    from aeneas_db.cli import database
    from aeneas_db.store import roles

    password = ask_password() if with_password else None
    engine = database.for_writing()
    with engine.begin() as db:
        roles.grant(db, name, duty, password)
    if duty is not Duty.READER:
        from aeneas_workers.registration import ensure_active_model

        ensure_active_model(engine)  # they need one, and may not add it
    say(f"{name} has the rights of the duty {duty}.")


@app.command()
def revoke(name: str) -> None:
    """Take a role's rights on the schema away. The role itself stays."""
    from aeneas_db.cli import database
    from aeneas_db.store import roles

    with database.for_reading().begin() as db:
        roles.revoke(db, name)
    say(f"{name} has no rights on the schema now.")


@app.command("list")
def list_roles() -> None:
    """List the roles that have a duty."""
    from aeneas_db.cli import database
    from aeneas_db.store import roles

    with database.for_reading().connect() as db:
        duties = roles.duties(db)
    if duties:
        out.print(table(("role", "duty"), duties.items()))
    else:
        say("No role has a duty; `aeneas-db role grant NAME DUTY` gives one.")
