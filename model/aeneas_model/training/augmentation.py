"""The paper's augmentations: texts are clipped, thinned and damaged; photographs are retaken."""

from dataclasses import dataclass

import numpy as np
import PIL.Image
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import ImageEnhance

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, SPACE, Alphabet, Tokens
from aeneas_model.training.recipes import Damage

_SHORTEST_CLIP = 25


@dataclass(frozen=True, slots=True)
class Hidden:
    """Characters taken from a text, with the position of the mark that stands for them."""

    position: int
    answer: Tokens
    counted: bool


def shorten(text: str, longest: int, damage: Damage, rng: Generator) -> str:
    """The text less a few words, and clipped by chance or because it is too long."""
    words = text.split(" ")
    kept = rng.random(len(words)) >= damage.word_deletion
    text = " ".join(word for word, keep in zip(words, kept, strict=True) if keep) or text
    length = min(len(text), longest)
    if length > _SHORTEST_CLIP and rng.random() < damage.clipping:
        length = int(rng.integers(_SHORTEST_CLIP, length))
    start = int(rng.integers(len(text) - length + 1))
    return text[start : start + length].strip()


def hide(
    tokens: Tokens, alphabet: Alphabet, damage: Damage, rng: Generator
) -> tuple[Tokens, list[Hidden]]:
    """The tokens with new gaps in them, and what each gap held."""
    edges = np.diff(_choose(tokens, alphabet, damage, rng), prepend=False, append=False)
    pieces, gaps, done, removed = [], [], 0, 0
    for start, end in np.flatnonzero(edges).reshape(-1, 2).tolist():
        counted = rng.random() >= damage.unknown_length
        mark = [LOST_LETTER] * (end - start) if counted else [LOST_STRETCH]
        pieces += [tokens[done:start], np.array(mark, np.int32)]
        gaps.append(Hidden(start - removed, tokens[start:end], counted))
        done, removed = end, removed + end - start - len(mark)
    return np.concatenate([*pieces, tokens[done:]]), gaps


def _choose(
    tokens: Tokens, alphabet: Alphabet, damage: Damage, rng: Generator
) -> NDArray[np.bool_]:
    share, length = rng.uniform(0, damage.most_hidden), len(tokens)
    chosen = rng.random(length) < share * (1 - damage.in_spans)
    spaces = np.flatnonzero(tokens == SPACE)
    wanted = share * damage.in_spans * length
    while wanted > 0:
        # Half the spans are short: each letter of a long one teaches less.
        longest = damage.longest_span if rng.random() < 0.5 else damage.longest_span // 2
        span = int(rng.integers(1, min(longest, max(length // 2, 1)) + 1))
        start = int(rng.integers(1, max(length - span, 1) + 1))
        end = start + span
        if len(spaces) > 1 and rng.random() < 0.25:
            # Editors' gaps often end where words do.
            start = spaces[np.abs(spaces - start).argmin()] + 1
            end = spaces[np.abs(spaces - end).argmin()]
        chosen[start:end] = True
        wanted -= span
    # A new gap that touched a real one would have no certain length.
    lost = (tokens == LOST_LETTER) | (tokens == LOST_STRETCH)
    beside_lost = np.convolve(lost, [1, 1, 1])[1:-1] > 0
    return chosen & alphabet.is_restorable(tokens) & ~beside_lost


def retake(photograph: PIL.Image.Image, rng: Generator) -> NDArray[np.uint8]:
    """The photograph rotated, zoomed, and changed in brightness and contrast."""
    side = photograph.width
    crop = side / rng.uniform(1, 1.5)
    left, top = rng.uniform(0, side - crop, 2)
    photograph = photograph.rotate(rng.uniform(-15, 15), PIL.Image.Resampling.BILINEAR)
    photograph = photograph.resize(photograph.size, box=(left, top, left + crop, top + crop))
    photograph = ImageEnhance.Brightness(photograph).enhance(rng.uniform(0.7, 1.3))
    return np.asarray(ImageEnhance.Contrast(photograph).enhance(rng.uniform(0.7, 1.3)))
