"""Models in files, for commands that may have no database packages."""

from pathlib import Path

from aeneas_db.settings import Settings
from aeneas_model import runtime
from aeneas_model.description import BUNDLED, CRITIC, is_safetensors
from aeneas_model.model import Model


def prepare_jax() -> None:
    runtime.prepare(Settings().compilation_cache)


def find_model(name_or_file: str) -> Model:
    """A file, a bundled model or a stored one, in that order."""
    prepare_jax()
    bundled = {path.stem: path for path in (BUNDLED, CRITIC)}
    for path in (Path(name_or_file), bundled.get(name_or_file)):
        if path and path.is_file():
            return read_model(path.read_bytes())
    from aeneas_db.cli import database
    from aeneas_db.store import models

    with database.for_reading().connect() as db:
        return Model.from_bytes(models.load(db, models.id_of(db, name_or_file)).content)


def read_model(content: bytes) -> Model:
    """One of our files, or one of DeepMind's checkpoints."""
    if is_safetensors(content):
        return Model.from_bytes(content)
    from aeneas_db.epigraphy.provinces import match_checkpoint_region
    from aeneas_model.deepmind.conversion import convert

    return convert(content, match_checkpoint_region)
