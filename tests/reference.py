"""Random checkpoints in DeepMind's format, and its authors' code to compare ours with."""

import pickle
from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np
from predictingthepast.eval import inference
from predictingthepast.models.model import Model
from predictingthepast.util.alphabet import LatinAlphabet
from predictingthepast.util.region_names import region_name_filter

from aeneas_db.epigraphy.provinces import PROVINCES

ALPHABET = LatinAlphabet()
REGIONS = sorted(map(region_name_filter, PROVINCES))

FULL_SIZE = {"emb_dim": 384, "num_layers": 16, "num_heads": 8, "qkv_dim": 32, "mlp_dim": 1536}
SMALL = {"emb_dim": 32, "num_layers": 2, "num_heads": 2, "qkv_dim": 8, "mlp_dim": 48}


@dataclass
class Reference:
    settings: dict
    variables: dict
    compiled: bool = False  # its authors compile nothing, which is too slow for tests

    @classmethod
    def random(cls, size, **settings):
        """Every parameter is random, since those that start at 0 or 1 would hide mistakes."""
        settings = {"vocab_char_size": 32, "output_regions": 62, "vision": False} | size | settings
        inputs = {
            "text_char": np.ones((1, 8), np.int32),
            "vision_img": np.zeros((1, 224, 224, 1), np.float32),
            "vision_available": np.ones(1, np.float32),
        }
        shapes = jax.eval_shape(lambda: Model(**settings).init(jax.random.key(0), **inputs))
        rng = np.random.default_rng(0)

        def draw(path, shape):
            name, noise = jax.tree_util.keystr(path), rng.standard_normal(shape.shape, np.float32)
            if "kernel" in name:
                spread = settings["qkv_dim"] ** -0.5 if "query" in name else 1.0
                return noise * float(spread * np.prod(shape.shape[:-1]) ** -0.5)
            return noise if "embedding" in name else 0.2 * noise + ("scale" in name)

        return cls(settings, shapes | {"params": jax.tree.map_with_path(draw, shapes["params"])})

    @property
    def contents(self):
        regions = {"names": REGIONS, "names_inv": {name: i for i, name in enumerate(REGIONS)}}
        return {"params": self.variables, "model_config": self.settings, "region_map": regions}

    @property
    def checkpoint(self):
        return pickle.dumps(self.contents)

    @cached_property
    def forward(self):
        apply = Model(**self.settings).apply
        static = ("is_training", "output_return_emb")
        return jax.jit(apply, static_argnames=static) if self.compiled else apply

    @cached_property
    def parameters(self):
        return jax.device_put(self.variables)

    def attribute(self, text, photograph=None):
        return inference.attribute(text, self.forward, self.parameters, ALPHABET, 32, photograph)

    def embed(self, text):
        return inference._generate_text_emb(self.parameters, self.forward, ALPHABET, text)

    def restore(self, text, **options):
        return inference.restore(text, self.forward, self.parameters, ALPHABET, 32, **options)
