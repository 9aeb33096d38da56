"""Gradient times input: how much each character, or each patch of a photograph, counted."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from aeneas_model.alphabet import LOST_LETTER, PADDING, Alphabet
from aeneas_model.batching import map_batched
from aeneas_model.decades import Floats
from aeneas_model.model import Model
from aeneas_model.network.network import Network
from aeneas_model.network.resnet import to_pixels
from aeneas_model.windows import window_around

PHOTOGRAPH_GRID = 28


def strength(gradient: Array, embedded: Array) -> Array:
    return jnp.sqrt(jnp.square(gradient * embedded).sum(axis=-1))


def over_letters(strengths: Floats, text: str, alphabet: Alphabet) -> Floats:
    """One weight for each character: 0 to 1 across the letters, and 0 for the rest."""
    is_letter = alphabet.is_letter(alphabet.encode(text))[1:]
    weights = np.zeros(len(text), np.float32)
    if is_letter.any():
        raised = strengths[is_letter] - strengths[is_letter].min()
        weights[is_letter] = raised / (raised.max() or 1)
    return weights


@jax.jit
def over_photograph(network: Network, photograph: NDArray[np.uint8], pull: Floats) -> Array:
    """A square grid of weights up to 1, given a logit's gradient at the eye's output."""
    assert network.eye
    pixels = to_pixels(jnp.asarray(photograph))[None]
    _, backward = jax.vjp(network.eye, pixels)
    cell = len(photograph) // PHOTOGRAPH_GRID
    effect = jnp.abs(backward(pull[None])[0] * pixels)
    grid = effect.reshape(PHOTOGRAPH_GRID, cell, PHOTOGRAPH_GRID, cell).sum(axis=(1, 3))
    return grid / jnp.maximum(grid.max(), 1e-30)


def for_restored_letters(model: Model, restored: str, order: Sequence[int]) -> list[Floats]:
    """A map over the restored text for each position in `order`, the order of restoring.

    Each is taken as its letter is about to be filled in, with the later ones still lost.
    """
    alphabet, size = model.alphabet, model.description.network.window - 1
    characters = list(restored)
    for position in order:
        characters[position] = alphabet.symbols[LOST_LETTER]
    texts, views, targets = [], [], []
    for position in order:
        view = window_around(position, position + 1, len(restored), size)
        texts.append("".join(characters[view]))
        views.append(view)
        targets.append(
            np.array([position - view.start + 1, alphabet.encode(restored[position])[1]])
        )
        characters[position] = restored[position]
    outputs = map_batched(
        lambda tokens, target: _letter_strengths(model.network, tokens, target),
        [alphabet.as_read(alphabet.encode(text)) for text in texts],
        targets,
        sizes=(1, 1 / 2),
        overlapping=True,
    )
    maps = [np.zeros(len(restored), np.float32) for _ in order]
    for weights, text, view, (strengths,) in zip(maps, texts, views, outputs, strict=True):
        weights[view] = over_letters(strengths[1 : len(text) + 1], text, alphabet)
    return maps


@jax.jit
def _letter_strengths(network: Network, tokens: Array, target: Array) -> tuple[Array]:
    rows, (position, letter) = jnp.arange(len(tokens)), target.T

    def logit(embedded: Array) -> Array:
        states = network.torso(embedded, tokens != PADDING, position[:, None])
        return network.letter_head(states[:, 0])[rows, letter].sum()

    embedded = network.embed(tokens)
    return (strength(jax.grad(logit)(embedded), embedded),)
