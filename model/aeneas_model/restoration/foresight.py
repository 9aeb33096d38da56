"""The network's view of the open positions in many hypotheses: nearly all of a search's work.

A search needs many shapes, to waste nothing on padding. So the torso runs a block at a time:
all blocks share one compiled program, which takes a fraction of the time to compile.
"""

from collections.abc import Sequence
from functools import partial
from math import ceil

import jax
import numpy as np
from jax import Array

from aeneas_model.alphabet import PADDING, Tokens
from aeneas_model.batching import map_batched
from aeneas_model.decades import Floats
from aeneas_model.network.layers import through
from aeneas_model.network.network import Network
from aeneas_model.restoration.canvas import GO_ON, STOP, View
from aeneas_model.restoration.questions import Search

_WIDE_BEAM_LENGTHS, _NARROW_BEAM_LENGTHS = range(32, 769, 4), range(32, 769, 16)
_BATCH_SIZES = (2, 1 / 2, 1 / 8)
_POSITIONS_STEP = 16


def foresee(network: Network, views: Sequence[View], search: Search) -> list[Floats]:
    """For each view, the [N, S, vocabulary] log-probabilities of moves."""
    room = ceil(max(view.positions.shape[1] for view in views) / _POSITIONS_STEP) * _POSITIONS_STEP
    texts: list[Tokens] = []
    positions, rows = [], []
    for view in views:
        # Paths that are retraced have their first stages in common.
        _, distinct, row = np.unique(
            np.hstack(view), return_index=True, return_inverse=True, axis=0
        )
        rows.append(len(texts) + row)
        texts += [text[text != PADDING] for text in view.tokens[distinct]]
        positions += [np.resize(own, room).astype(np.int32) for own in view.positions[distinct]]
    outputs = map_batched(
        partial(_predict, network, temperature=search.temperature),
        texts,
        positions,
        lengths=_WIDE_BEAM_LENGTHS if search.exhaustive else _NARROW_BEAM_LENGTHS,
        sizes=_BATCH_SIZES,
        overlapping=True,
    )
    moves = np.array([own for (own,) in outputs]).reshape(
        len(texts), room, network.config.vocabulary
    )
    return [moves[row, : view.positions.shape[1]] for view, row in zip(views, rows, strict=True)]


def _predict(network: Network, tokens: Tokens, at: Array, temperature: float) -> tuple[Array]:
    x, present = _enter(network, tokens)
    *blocks, last = network.blocks
    for block in blocks:
        x = through(block, x, present)
    return (_moves(network, through(last, x, present, at), temperature),)


@jax.jit
def _enter(network: Network, tokens: Array) -> tuple[Array, Array]:
    return network.normalised(network.embed(tokens)), tokens != PADDING


@jax.jit
def _moves(network: Network, x: Array, temperature: float) -> Array:
    states = network.output_norm(x)
    moves = jax.nn.log_softmax(network.letter_head(states) / temperature)
    return moves.at[..., [STOP, GO_ON]].set(jax.nn.log_softmax(network.length_head(states)))
