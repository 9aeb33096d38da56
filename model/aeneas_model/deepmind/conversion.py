"""A checkpoint's configuration and parameters, under our names."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from flax.traverse_util import flatten_dict
from numpy.typing import NDArray

from aeneas_model.alphabet import Alphabet
from aeneas_model.deepmind.unpickling import unpickle
from aeneas_model.description import Description
from aeneas_model.errors import ModelError
from aeneas_model.model import Model, network_with
from aeneas_model.network.config import NetworkConfig

Tensors = dict[str, NDArray[np.float32]]

_ALPHABET = Alphabet(letters="abcdefghiklmnopqrstuvxyz0", punctuation=".")

# Settings whose other values make a network that the paper does not describe.
_REQUIRED = {
    "model_type": "t5",
    "use_output_mlp": True,
    "output_date_dist": True,
    "region_date_pooling": "first",
    "prepend_sos": 1,
}

_BLOCK = {
    "pre_self_attention_layer_norm": "attention.norm",
    "self_attention.query": "attention.query",
    "self_attention.key": "attention.key",
    "self_attention.value": "attention.value",
    "self_attention.out": "attention.out",
    "pre_mlp_layer_norm": "mlp.norm",
    "mlp.wi_0": "mlp.gate",
    "mlp.wi_1": "mlp.up",
    "mlp.wo": "mlp.down",
}
_HEADS = {
    "x_mask": "letter_head",
    "logits_unk": "length_head",
    "logits_date": "date_head",
    "logits_region": "province_head",
}
_HEAD = {"Dense_0": "hidden", "LayerNorm_0": "norm", "Dense_1": "logits"}
_BOTTLENECK = {
    "Conv_0": "narrow.conv",
    "LayerNorm_0": "narrow.norm",
    "Conv_1": "spatial.conv",
    "LayerNorm_1": "spatial.norm",
    "Conv_2": "widen.conv",
    "LayerNorm_2": "widen.norm",
    "conv_proj": "shortcut.conv",
    "norm_proj": "shortcut.norm",
}


def convert(content: bytes, match_province: Callable[[str], str | None]) -> Model:
    """The model in a checkpoint; `match_province` gives our name for each of its regions."""
    match unpickle(content):
        case {
            "params": {"params": dict(parameters)},
            "model_config": dict(settings),
            "region_map": {"names": regions},
        }:
            pass
        case _:
            raise ModelError("not an Aeneas checkpoint: no params, model_config or region_map")
    for setting, required in _REQUIRED.items():
        if settings.get(setting, required) != required:
            raise ModelError(f"a checkpoint with {setting}={settings[setting]!r} is not supported")

    names = [regions[i] for i in range(len(regions))]
    provinces = [match_province(str(name)) for name in names]
    if None in provinces:
        stranger = names[provinces.index(None)]
        raise ModelError(f"not a checkpoint for Latin: {stranger!r} is none of the provinces")
    try:
        theirs = flatten_dict(parameters, sep=".")
        config = _config(settings, theirs, len(names))
        tensors = _adapt(dict(_rename(theirs, config)), config, settings)
    except KeyError as error:
        raise ModelError(f"the checkpoint lacks {error}") from error
    description = Description(
        network=config,
        alphabet=_ALPHABET,
        provinces=tuple(map(str, provinces)),
        later_expansions=True,
        provenance={"converted_from": "a checkpoint in the format of predictingthepast"},
    )
    return Model(description, network_with(config, tensors))


def _config(settings: Mapping[str, Any], theirs: Tensors, provinces: int) -> NetworkConfig:
    """Sizes come from the arrays, which have no defaults to guess at."""
    vocabulary, width = theirs["char_embeddings.embedding"].shape
    heads = settings.get("num_heads", 8)
    return NetworkConfig(
        vocabulary=vocabulary,
        provinces=provinces,
        width=width,
        layers=sum(name.endswith(".mlp.wo.kernel") for name in theirs),
        heads=heads,
        head_width=theirs["encoderblock_0.self_attention.query.kernel"].shape[1] // heads,
        mlp_width=theirs["encoderblock_0.mlp.wo.kernel"].shape[0],
        normalises_input="text_char_emb_norm.scale" in theirs,
        head_activation=settings.get("activation_fn", "gelu"),
        vision=bool(settings.get("vision")),
    )


def _rename(theirs: Tensors, config: NetworkConfig) -> Iterator[tuple[str, NDArray[np.float32]]]:
    modules = {
        "char_embeddings": "characters",
        "text_char_emb_norm": "input_norm",
        f"encoder_norm_{config.layers - 1}": "output_norm",
        "resnet.conv_init": "eye.stem.conv",
        "resnet.bn_init": "eye.stem.norm",
        "resnet.Dense_0": "eye.projection",
        "x_img_norm": "eye.norm",
    }
    families = [
        *((f"encoderblock_{i}", f"blocks.{i}", _BLOCK) for i in range(config.layers)),
        *((their_head, our_head, _HEAD) for their_head, our_head in _HEADS.items()),
        ("resnet.BottleneckResNetBlock_0", "eye.first", _BOTTLENECK),
        ("resnet.BottleneckResNetBlock_1", "eye.second", _BOTTLENECK),
    ]
    for their_parent, our_parent, children in families:
        modules |= {f"{their_parent}.{a}": f"{our_parent}.{b}" for a, b in children.items()}
    for name, tensor in theirs.items():
        module, _, leaf = name.rpartition(".")
        if not module.startswith("logits_nsp"):  # a head that Aeneas never reads
            yield f"{modules.get(module, module)}.{leaf}", np.asarray(tensor, np.float32, "C")


def _adapt(tensors: Tensors, config: NetworkConfig, settings: Mapping[str, Any]) -> Tensors:
    """Folds the differences between their network and ours into the weights."""
    for layer in range(config.layers):
        # T5 does not divide attention scores by the root of the head's width, and we do.
        query = f"blocks.{layer}.attention.query.kernel"
        tensors[query] = tensors[query] * config.head_width**0.5
    tied = settings.get("emb_decoder_type", "tied") == "tied"
    to_letters = tensors["characters.embedding"].T / config.width**0.5
    for leaf in ("kernel", "bias"):
        letters, regions = f"letter_head.logits.{leaf}", f"province_head.logits.{leaf}"
        if tied:
            tensors[letters] = tensors[letters] @ to_letters
        tensors[regions] = tensors[regions][..., : config.provinces]  # any others have no name
    return tensors
