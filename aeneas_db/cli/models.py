"""Commands for the models in the database."""

from pathlib import Path
from typing import Annotated

import typer

from aeneas_db.cli.importing import UrlOption
from aeneas_db.cli.terminal import JsonOption, out, print_json, progress, say, table

app = typer.Typer(help="Add, list, activate and remove models.")

_PUBLISHED = "https://storage.googleapis.com/ithaca-resources/models/aeneas_117149994_2.pkl"


@app.command()
def add(
    model: Annotated[
        str,
        typer.Argument(
            help="A model file or a DeepMind checkpoint; `aeneas` downloads the published one, "
            "and `compact` is the bundled one."
        ),
    ],
    name: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    url: UrlOption = None,
) -> None:
    """Store a model in the database, where every worker can get it."""
    from aeneas_db.cli import database
    from aeneas_db.cli.model_files import read_model
    from aeneas_db.settings import Settings
    from aeneas_db.sources.downloads import download
    from aeneas_model.description import BUNDLED, is_safetensors
    from aeneas_workers.registration import register

    path, engine = BUNDLED if model == BUNDLED.stem else Path(model), database.for_writing()
    name = name or path.stem
    if model == "aeneas":
        with progress("Downloading") as update:
            path = download(url or _PUBLISHED, Settings().cache / "downloads", progress=update)
    content = path.read_bytes()
    checked = read_model(content)
    register(engine, name, content if is_safetensors(content) else checked.to_bytes())
    say(f"Added {name}. `aeneas-db model activate {name}` switches to it.")


@app.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List the stored models."""
    from aeneas_db.cli import database
    from aeneas_db.store.models import list_models
    from aeneas_workers.registration import ensure_active_model

    engine = database.for_reading()
    ensure_active_model(engine)
    with engine.connect() as db:
        listed = list_models(db)
    if as_json:
        print_json(listed)
    else:
        rows = ((m.name, m.role, f"{m.size / 1e6:,.1f}", f"{m.annotated:,}") for m in listed)
        out.print(table(("model", "role", ">MB", ">records"), rows))


@app.command()
def activate(name: str) -> None:
    """Switch to a model. The views change over once the workers have annotated everything."""
    from aeneas_db.cli import database
    from aeneas_db.store import models

    with database.for_reading().begin() as db:
        at_once = models.activate(db, name)
    if at_once:
        say(f"{name} is the active model.")
    else:
        say(f"Switching to {name}: `aeneas-db worker` or `run` does the work, `status` shows it.")


@app.command()
def remove(name: str) -> None:
    """Remove a model that is not active, with all its results."""
    from aeneas_db.cli import database
    from aeneas_db.store import models

    with database.for_reading().begin() as db:
        models.remove(db, name)
    say(f"Removed {name}.")
