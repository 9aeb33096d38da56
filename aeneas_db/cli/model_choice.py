"""The model that a command is told to use: a file, or one in the database."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from sqlalchemy import Engine

from aeneas_db.cli import database
from aeneas_db.cli.model_files import prepare_jax, read_model
from aeneas_db.errors import AeneasError
from aeneas_db.store import flags, models
from aeneas_db.store.findings import CheckKind
from aeneas_db.store.parallels import Parallel, of_embedding
from aeneas_model import runtime
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Search
from aeneas_workers import registration, stored_models
from aeneas_workers.annotator import Annotator
from aeneas_workers.evidence import Evidence
from aeneas_workers.prediction import Prediction, predict_edition, predict_notation


@dataclass
class Chosen:
    model: Model
    engine: Engine | None = None
    model_id: int = 0
    _evidence: Evidence | None = None

    @property
    def sees_photographs(self) -> bool:
        return self.model.description.network.vision

    def predict(
        self,
        text: str,
        photograph: bytes | None,
        *,
        notation: bool = False,
        search: Search | None = None,
    ) -> Prediction:
        if photograph is not None and not self.sees_photographs:
            raise AeneasError("This model was trained without photographs, so it can't use one.")
        if self.engine and (not self._evidence or self._evidence.is_outdated(self.engine)):
            self._evidence = Evidence.load(self.engine)
        annotator = Annotator(self.model, self._evidence or Evidence(), search or Search())
        return (predict_notation if notation else predict_edition)(annotator, text, photograph)

    def thresholds(self) -> dict[str, float]:
        """With no database to say otherwise, a flag is what is more likely wrong than right."""
        if not self.engine:
            return dict.fromkeys(CheckKind, 0.5)
        with self.engine.connect() as db:
            return flags.thresholds(db)

    def parallels(self, embedding: list[float] | None, k: int) -> list[Parallel]:
        if not (self.engine and embedding):
            return []
        with self.engine.connect() as db:
            return of_embedding(db, self.model_id, embedding, k)


def choose(name_or_file: str | None) -> Chosen:
    """With no name, the active model. A file is used alone, with no database."""
    prepare_jax()
    if name_or_file and Path(name_or_file).is_file():
        return Chosen(runtime.for_inference(read_model(Path(name_or_file).read_bytes())))
    model_id = registration.ensure_active_model(_engine())
    if name_or_file:
        with _engine().connect() as db:
            model_id = models.id_of(db, name_or_file)
    return _stored(model_id)


_engine = cache(database.for_writing)


@lru_cache(maxsize=1)
def _stored(model_id: int) -> Chosen:
    return Chosen(stored_models.load(_engine(), model_id), _engine(), model_id)
