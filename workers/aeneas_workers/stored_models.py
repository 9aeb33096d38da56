"""Models on their way into the database, and out of it."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Engine

from aeneas_db.store import models
from aeneas_model import runtime
from aeneas_model.attribution import embedding_statistics
from aeneas_model.model import EmbeddingStatistics, Model
from aeneas_workers.formulary import formulaic_texts
from aeneas_workers.passages import Passage

_SAMPLED_EDITIONS = 600
_FEWEST_TEXTS = 96  # statistics of fewer would make every text unlike every other


def load(engine: Engine, model_id: int) -> Model:
    """A stored model, with the statistics that all its embeddings in this database share."""
    with engine.connect() as db:
        stored = models.load(db, model_id)
    model = runtime.for_inference(Model.from_bytes(stored.content))
    if model.statistics:
        return model
    fixed = stored.embedding_mean, stored.embedding_deviation
    if None in fixed:
        own = corpus_statistics(engine, model)
        with engine.begin() as db:
            fixed = models.fix_embedding_statistics(
                db, model_id, own.mean.tolist(), own.deviation.tolist()
            )
    return replace(model, statistics=EmbeddingStatistics(*np.array(fixed, np.float32)))


def corpus_statistics(engine: Engine, model: Model) -> EmbeddingStatistics:
    with engine.connect() as db:
        editions = models.sample_editions(db, _SAMPLED_EDITIONS)
    later, size = model.description.later_expansions, model.description.network.window - 1
    passages = (Passage.of(edition[: 8 * size], later_expansions=later) for edition in editions)
    texts = [passage.characters[:size] for passage in passages if not passage.unfit]
    return embedding_statistics(model, texts + formulaic_texts(_FEWEST_TEXTS - len(texts)))
