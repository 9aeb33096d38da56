"""The model that a command is told to use: a file, or one in the database."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aeneas_db.settings import Settings
from aeneas_model import runtime
from aeneas_model.description import is_safetensors
from aeneas_model.model import Model

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from aeneas_db.store.parallels import Parallel


@dataclass(frozen=True)
class Chosen:
    model: Model
    stored: "tuple[Engine, int] | None" = None  # its database and its id there

    def parallels(self, embedding: list[float] | None, k: int) -> "list[Parallel]":
        if not (self.stored and embedding):
            return []
        from aeneas_db.store.parallels import of_embedding

        engine, model_id = self.stored
        with engine.connect() as db:
            return of_embedding(db, model_id, embedding, k)


def prepare_jax() -> None:
    runtime.prepare(Settings().compilation_cache)


def choose(name_or_file: str | None) -> Chosen:
    """With no name, the active model. A file needs no database."""
    prepare_jax()
    if name_or_file and Path(name_or_file).is_file():
        return Chosen(read_model(Path(name_or_file).read_bytes()))
    from aeneas_db.cli import database
    from aeneas_db.store import models
    from aeneas_workers import registration, stored_models

    engine = database.for_writing()
    model_id = registration.ensure_active_model(engine)
    if name_or_file:
        with engine.connect() as db:
            model_id = models.id_of(db, name_or_file)
    return Chosen(stored_models.load(engine, model_id), (engine, model_id))


def read_model(content: bytes) -> Model:
    """One of our files, or one of DeepMind's checkpoints."""
    if is_safetensors(content):
        return Model.from_bytes(content)
    from aeneas_db.epigraphy.provinces import match_checkpoint_region
    from aeneas_model.deepmind.conversion import convert

    return convert(content, match_checkpoint_region)
