"""A text's date, province, saliency and embedding, from one forward and one backward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from aeneas_model import lexicon, saliency
from aeneas_model.alphabet import PADDING
from aeneas_model.batching import map_batched
from aeneas_model.decades import Floats
from aeneas_model.model import EmbeddingStatistics, Model
from aeneas_model.network.network import Network, mean_state
from aeneas_model.network.resnet import to_pixels
from aeneas_model.windows import windows

Photograph = NDArray[np.uint8]  # 224 x 224, grey


@dataclass(frozen=True)
class Attribution:
    decades: Floats
    provinces: Floats  # in the order of the model's description
    state: Floats  # the torso's, averaged over the text
    saliency: dict[str, Floats]  # "date" and "province" by character; "photograph" as a grid
    lexical: tuple[Floats, Floats] | None  # the lexicon's log-probabilities, if there is one


def attribute(
    model: Model,
    texts: Sequence[str],
    photographs: Sequence[Photograph | None] | None = None,
    *,
    explain: bool = True,
) -> list[Attribution]:
    """Attributes texts of any length; a long one gets the average of its windows.

    Saliency is two thirds of the work, and is left out unless `explain` is set.
    """
    network, alphabet = model.network, model.alphabet
    if photographs is None or not network.eye:
        photographs = [None] * len(texts)
    blind = np.zeros(network.config.width, np.float32)
    sights = [blind if one is None else np.asarray(_see(network, one)) for one in photographs]
    views = [windows(len(text), network.config.window - 1) for text in texts]
    pieces = [(index, view) for index, own in enumerate(views) for view in own]
    outputs = iter(
        map_batched(
            partial(_explain if explain else _judge, network),
            [alphabet.as_read(alphabet.encode(texts[index][view])) for index, view in pieces],
            [sights[index] for index, _ in pieces],
        )
    )
    attributions = []
    seconds = lexicon.consult(model, texts)
    for text, own, photograph, second in zip(texts, views, photographs, seconds, strict=True):
        decades, provinces, states, *gradients = zip(*islice(outputs, len(own)), strict=True)
        maps = {}
        if explain:
            strengths, pulls = gradients
            for task, joined in zip(("date", "province"), _stitch(strengths, own), strict=True):
                maps[task] = saliency.over_letters(joined, text, alphabet)
            if photograph is not None:
                grid = saliency.over_photograph(network, photograph, _average(pulls))
                maps["photograph"] = np.asarray(grid)
        attributions.append(
            Attribution(_average(decades), _average(provinces), _average(states), maps, second)
        )
    return attributions


def embedding_statistics(model: Model, texts: Sequence[str]) -> EmbeddingStatistics:
    states = np.stack([found.state for found in attribute(model, texts, explain=False)])
    return EmbeddingStatistics(states.mean(axis=0), np.maximum(states.std(axis=0), 1e-6))


def _average(rows: Sequence[NDArray[Any]]) -> Floats:
    return np.asarray(np.mean(rows, axis=0), np.float32)


def _stitch(strengths: Sequence[Floats], views: Sequence[slice]) -> Floats:
    """The windows' [2, L] strengths as one [2, characters], averaged where they overlap."""
    sums, counts = np.zeros((2, views[-1].stop), np.float32), np.zeros(views[-1].stop, np.float32)
    for strength, view in zip(strengths, views, strict=True):
        sums[:, view] += strength[:, 1 : view.stop - view.start + 1]
        counts[view] += 1
    sums /= counts
    return sums


@jax.jit
def _see(network: Network, photograph: Array) -> Array:
    assert network.eye
    return network.eye(to_pixels(photograph)[None])[0]


def _forward(
    network: Network, present: Array, embedded: Array, sight: Array
) -> tuple[Array, tuple[Array, Array, Array]]:
    """The best date's and the best province's logit, summed over the batch; then the results."""
    states = network.torso(embedded, present)
    summary = network.summarise(states, present)
    date, province = network.date_head(summary), network.province_logits(summary, sight)
    best = jnp.stack([date.max(axis=-1).sum(), province.max(axis=-1).sum()])
    return best, (jax.nn.softmax(date), jax.nn.softmax(province), mean_state(states, present))


@jax.jit
def _judge(network: Network, tokens: Array, sight: Array) -> tuple[Array, ...]:
    return _forward(network, tokens != PADDING, network.embed(tokens), sight)[1]


@jax.jit
def _explain(network: Network, tokens: Array, sight: Array) -> tuple[Array, ...]:
    embedded = network.embed(tokens)
    forward = partial(_forward, network, tokens != PADDING)
    _, backward, results = jax.vjp(forward, embedded, sight, has_aux=True)
    at_text, at_sight = jax.vmap(backward)(jnp.eye(2))
    return *results, saliency.strength(at_text, embedded).swapaxes(0, 1), at_sight[1]
