"""Commands for the review site, its accounts and its thresholds."""

import getpass
import socket
from threading import Lock
from typing import TYPE_CHECKING, Annotated

import typer

from aeneas_db import logs
from aeneas_db.cli.terminal import ask_password, out, say, table
from aeneas_db.errors import AeneasError
from aeneas_db.store.findings import CheckKind

if TYPE_CHECKING:
    from aeneas_db.web.trials import Attempt, Trial

app = typer.Typer()
user = typer.Typer(help="Accounts for the review site.")
app.add_typer(user, name="user")

_PARALLELS_SHOWN = 10
_PREDICTING = Lock()  # the model loads once, and a prediction takes every core


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    editor: Annotated[
        str | None,
        typer.Option(help="Your name on decisions, where nobody signs in; by default your login."),
    ] = None,
    with_accounts: Annotated[
        bool, typer.Option("--accounts", help="Need accounts on loopback too, as behind a proxy.")
    ] = False,
) -> None:
    """Serve the review site and its JSON API."""
    import uvicorn

    from aeneas_db.cli import database
    from aeneas_db.store import accounts
    from aeneas_db.web.app import LOOPBACK, create_app
    from aeneas_db.web.site import Site

    engine = database.for_reading()
    if host in LOOPBACK and not with_accounts:
        editor = editor or getpass.getuser()
        accounts.check_name(editor)
    elif editor:
        raise AeneasError("Here everyone signs in under their own name: leave out --editor.")
    else:
        with engine.connect() as db:
            if not accounts.list_accounts(db):
                raise AeneasError("The site needs an account first: `aeneas-db user add NAME`.")
    config = uvicorn.Config(create_app(Site(engine, _predict, editor)), log_config=None)
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        say(f"The review site is at http://{name}:{listener.getsockname()[1]}/; Ctrl-C stops it.")
        logs.for_a_service()
        uvicorn.Server(config).run([listener])


@app.command()
def threshold(
    kind: Annotated[CheckKind | None, typer.Argument()] = None,
    score: Annotated[float | None, typer.Argument(help="From 0 to 1.")] = None,
) -> None:
    """Show the scores at which checks become flags, or set one. Nothing is annotated again."""
    from aeneas_db.cli import database
    from aeneas_db.store import flags

    with database.for_reading().begin() as db:
        if kind and score is not None:
            flags.set_threshold(db, kind, score)
        scores, counts = flags.thresholds(db), flags.tally(db)
    rows = (
        (name, f"{lowest:g}", f"{sum(counts[name].values()):,}", f"{counts[name]['open']:,}")
        for name, lowest in scores.items()
    )
    out.print(table(("kind", ">threshold", ">flags", ">open"), rows))


@user.command("add")
def add_user(
    name: str,
    replace: Annotated[bool, typer.Option("--replace", help="Set a new password.")] = False,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from aeneas_db.cli import database
    from aeneas_db.store import accounts

    accounts.check_name(name)
    password = ask_password()
    with database.for_writing().begin() as db:
        accounts.add(db, name, password, replace=replace)
    say(f"{name} can sign in.")


@user.command("remove")
def remove_user(name: str) -> None:
    """Remove an account and sign it out. Its decisions stay."""
    from aeneas_db.cli import database
    from aeneas_db.store import accounts

    with database.for_writing().begin() as db:
        accounts.remove(db, name)
    say(f"{name} can no longer sign in.")


@user.command("list")
def list_users() -> None:
    """List the accounts."""
    from aeneas_db.cli import database
    from aeneas_db.store import accounts

    with database.for_reading().connect() as db:
        listed = accounts.list_accounts(db)
    if listed:
        out.print(table(("name", "since"), ((name, at.date()) for name, at in listed.items())))
    else:
        say("There are no accounts; `aeneas-db user add NAME` adds one.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise AeneasError(f"Can't listen on port {port} of {host}: {error.strerror}") from error


def _predict(attempt: "Attempt") -> "Trial":
    """Loads JAX and the active model when it is first called."""
    from aeneas_db.cli.model_choice import choose
    from aeneas_db.web.trials import Explanation, JointReading, Trial
    from aeneas_model.errors import ModelError

    try:
        with _PREDICTING:
            chosen = choose(None)
            predicted = chosen.predict(attempt.text, attempt.photograph, notation=attempt.notation)
    except ModelError as error:
        raise AeneasError(str(error)) from error
    return Trial(
        findings=predicted.findings,
        readings=[JointReading([*each.letters], each.probability) for each in predicted.readings],
        explanations=[
            Explanation(
                each.text,
                [*map(max, zip(*(letter.weights for letter in each.letters), strict=True))],
                [letter.position for letter in each.letters],
            )
            for each in predicted.explanations
        ],
        parallels=chosen.parallels(predicted.findings.embedding, _PARALLELS_SHOWN),
    )
