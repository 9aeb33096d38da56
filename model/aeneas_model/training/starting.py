"""The model that a training run starts from."""

import hashlib
from dataclasses import replace

import numpy as np
from flax import nnx

from aeneas_model.description import Description
from aeneas_model.evidence.concordance import on_the_stone
from aeneas_model.hashing import text_digest
from aeneas_model.model import Model
from aeneas_model.network.network import Network
from aeneas_model.training.corpus import Corpus
from aeneas_model.training.recipes import Recipe


def starting_model(corpus: Corpus, recipe: Recipe, seed: int, base: Model | None) -> Model:
    """A fresh model or a copy of the base, which already knows what it is about to study."""
    texts = [entry.characters for entry in corpus.split("train")]
    provenance = {
        "corpus_sha256": corpus.digest,
        "training_texts": str(len(texts)),
        "conjectures": "kept" if corpus.header.conjectures else "dropped",
        "steps": str(recipe.steps),
        "seed": str(seed),
    }
    stones = [on_the_stone(entry.text) for entry in corpus.split("train")]  # as witnesses are read
    studied = np.array([text_digest(text) for text in texts + stones], np.uint32)
    if base:
        provenance["base_sha256"] = hashlib.sha256(base.to_bytes()).hexdigest()
        if base.description.provenance.get("conjectures") != "dropped":
            provenance["conjectures"] = "kept"
        if base.studied is not None:
            studied = np.concatenate([studied, base.studied])
    model = replace(base, network=nnx.clone(base.network)) if base else _fresh(corpus, recipe, seed)
    if ngrams := model.network.ngrams:
        ngrams.count([model.alphabet.as_read(model.alphabet.encode(text)) for text in texts])
    description = replace(model.description, provenance=provenance)
    return replace(model, description=description, studied=np.unique(studied))


def _fresh(corpus: Corpus, recipe: Recipe, seed: int) -> Model:
    config = replace(
        recipe.network,
        vocabulary=len(recipe.alphabet.symbols),
        provinces=len(corpus.header.provinces),
        vision=recipe.network.vision and any(entry.image for entry in corpus.split("train")),
    )
    description = Description(
        network=config,
        alphabet=recipe.alphabet,
        provinces=corpus.header.provinces,
        tolerates_bfloat16=True,
        sketch=recipe.sketch,
    )
    return Model(description, Network(config, rngs=nnx.Rngs(seed)))
