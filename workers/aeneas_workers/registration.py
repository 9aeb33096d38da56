"""Putting models in the database. Loads no JAX, since every `run` and `worker` passes here."""

from dataclasses import asdict

from sqlalchemy import Engine

from aeneas_db.store import models
from aeneas_model.description import BUNDLED, Description


def register(engine: Engine, name: str, content: bytes) -> None:
    description = Description.from_model_file(content)
    about = asdict(description) | {"calibration": description.calibration is not None}
    with engine.begin() as db:
        models.add(db, name, content, description.dimensions, about)


def ensure_active_model(engine: Engine) -> int:
    """The active model's id. A database that has none gets the bundled one."""
    while True:
        with engine.connect() as db:
            if (model_id := models.active_id(db)) is not None:
                return model_id
        register(engine, BUNDLED.stem, BUNDLED.read_bytes())
        with engine.begin() as db:
            models.activate(db, BUNDLED.stem)
