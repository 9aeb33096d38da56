"""The largest differences between our numbers and the reference's, by output."""

import jax
import jax.numpy as jnp
import numpy as np
import PIL.Image
from predictingthepast.util.eval import grad_to_saliency_char
from predictingthepast.util.text import text_to_idx

from aeneas_model import saliency
from aeneas_model.attribution import attribute
from aeneas_model.network.resnet import to_pixels
from reference import ALPHABET

TEXT = "deab aufan et tutelae loci pro salute et -- colmitate sua l maiorius cogitatus 0."
PHOTOGRAPH = np.random.default_rng(0).integers(0, 256, (224, 224), np.uint8)


def _largest(ours, theirs):
    return float(np.abs(np.asarray(ours) - np.asarray(theirs)).max())


def _tokens(text):
    return text_to_idx("<" + text, ALPHABET)[None]


def _map(reference, text, logit, **inputs):
    """The saliency of `logit(outputs)`, by jax.grad of the reference's network."""
    tokens = _tokens(text)
    embedded = reference.parameters["params"]["char_embeddings"]["embedding"][tokens]

    def run(x):
        padding = np.ones_like(tokens)
        return logit(
            reference.forward(reference.parameters, text_char_emb=x, padding=padding, **inputs)
        )

    effect = jax.grad(run)(embedded) * embedded
    weights = grad_to_saliency_char(effect, np.eye(32)[tokens], [tokens.size], ALPHABET)[1:]
    return weights / weights.max()


def without_photograph(reference, model):
    theirs, (ours,) = reference.attribute(TEXT), attribute(model, [TEXT])
    date, province, letters, _, lengths = reference.forward(
        reference.parameters, text_char=_tokens(TEXT)
    )

    @jax.jit
    def logits(network, tokens):
        states = network(tokens)
        return (
            network.date_head(states[:, 0]),
            network.province_logits(states[:, 0], jnp.zeros_like(states[:, 0])),
            network.letter_head(states),
            network.length_head(states),
        )

    our_logits = logits(model.network, model.alphabet.encode(TEXT)[None])
    return {
        "logits": max(map(_largest, our_logits, (date, province, letters, lengths))),
        "decades": _largest(ours.decades, theirs.year_scores),
        "provinces": _largest(ours.provinces, [place.score for place in sorted(theirs.locations)]),
        "embedding": _largest(ours.state, reference.embed(TEXT)),
        "date saliency": _largest(ours.saliency["date"], theirs.date_saliency),
        "province saliency": _largest(ours.saliency["province"], theirs.location_saliency),
    }


def with_photograph(reference, model):
    theirs = reference.attribute(TEXT, PIL.Image.fromarray(PHOTOGRAPH))
    (ours,) = attribute(model, [TEXT], [PHOTOGRAPH])
    pixels, shown = to_pixels(jnp.asarray(PHOTOGRAPH))[None, ..., None], np.ones(1, np.float32)

    def best_province(image):
        inputs = {"text_char": _tokens(TEXT), "vision_img": image, "vision_available": shown}
        return reference.forward(reference.parameters, **inputs)[1].max()

    effect = np.abs(jax.grad(best_province)(pixels) * pixels).reshape(28, 8, 28, 8).sum((1, 3))
    over_text = _map(
        reference, TEXT, lambda out: out[1].max(), vision_img=pixels, vision_available=shown
    )
    return {
        "provinces": _largest(ours.provinces, [place.score for place in sorted(theirs.locations)]),
        "province saliency": _largest(ours.saliency["province"], over_text),
        "photograph saliency": _largest(ours.saliency["photograph"], effect / effect.max()),
    }


def of_restored_letters(reference, model):
    at = TEXT.index("--")
    second, first = saliency.for_restored_letters(model, TEXT.replace("--", "in"), [at + 1, at])
    i, n = ALPHABET.char2idx["i"], ALPHABET.char2idx["n"]
    expected = (
        _map(reference, TEXT, lambda out: out[2][0, at + 2, n]),
        _map(reference, TEXT.replace("--", "-n"), lambda out: out[2][0, at + 1, i]),
    )
    return {"letter saliency": _largest((second, first), expected)}
