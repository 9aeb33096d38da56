"""Fits a model's calibration on validation texts, with the training texts as the corpus."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import jax
import jax.flatten_util
import jax.numpy as jnp
import numpy as np
import optax
import scipy.optimize
import scipy.special
from jax import Array

from aeneas_model import decades
from aeneas_model.attribution import attribute
from aeneas_model.batching import stack
from aeneas_model.evaluation.gaps import Exercise, exercises
from aeneas_model.evidence.calibration import Calibration, ClassWeights, ReadingWeights
from aeneas_model.evidence.candidates import INPUTS, Candidates, gather
from aeneas_model.evidence.concordance import ALPHABET, Concordance
from aeneas_model.evidence.kinship import SIGNS, Kinship
from aeneas_model.judge import opinions
from aeneas_model.model import Model
from aeneas_model.restoration.questions import Search
from aeneas_model.runtime import for_inference
from aeneas_model.training.corpus import Corpus, Entry
from aeneas_model.training.focusing import fit_focus

FEWEST_TEXTS = 200  # in the validation split; weights fitted on fewer would do harm

_MOST_TEXTS, _MOST_GAPS_PER_LENGTH = 6000, 400
_GAPS_AT_ONCE = 512
_HIDDEN = 12
# Users' databases are of any size, so the cases are dealt out to these shares of the corpus.
_CORPUS_SHARES = (1, 1, 1, 1, 1, 0.1, 0.01, 0)


class _Hearing(NamedTuple):
    opinions: Any
    signs: Any
    novelty: Any
    truth: Any


def calibrated(model: Model, corpus: Corpus, sources: Collection[str] = ()) -> Model:
    """The model with a new calibration, or with none if there are too few validation texts."""
    entries = corpus.split("validation", sources)
    calibration = None
    if len(entries) >= FEWEST_TEXTS:
        rng, witnesses = np.random.default_rng(0), corpus.witnesses()
        concordances = {
            share: Concordance([witness for witness in witnesses if rng.random() < share])
            for share in dict.fromkeys(_CORPUS_SHARES)
        }
        dealt, running = [concordances[share] for share in _CORPUS_SHARES], for_inference(model)
        sample = [entries[index] for index in rng.permutation(len(entries))[:_MOST_TEXTS]]
        drawn = exercises(entries, min(len(entries) // 20, _MOST_GAPS_PER_LENGTH))
        readings = _fit_readings(list(_cases(running, drawn, dealt)))
        calibration = replace(_fit_classes(running, sample, dealt, corpus), readings=readings)
    return replace(model, description=replace(model.description, calibration=calibration))


def _fit_classes(
    model: Model, entries: Sequence[Entry], dealt: Sequence[Concordance], corpus: Corpus
) -> Calibration:
    """Each text is heard twice: among training texts, and among the other validation texts."""
    names, unstudied = model.description.provinces, Concordance(corpus.witnesses("validation"))
    places = {entry.id: index for index, entry in enumerate(corpus.split("validation"))}
    found = attribute(model, [entry.characters for entry in entries], explain=False)
    dates, provinces, ranges = [], [], []
    for entry, attribution, studied in zip(entries, found, cycle(dealt), strict=False):
        of_date, of_province = opinions(attribution)
        for concordance, itself in ((studied, []), (unstudied, [places[entry.id]])):
            kinship = Kinship.of(entry.characters, concordance, itself)
            novelty = kinship.novelty(model.has_studied)
            if entry.years:
                truth = decades.spread_over(*entry.years)
                dates.append(_Hearing(of_date, kinship.date_signs, novelty, truth))
                ranges.append(entry.years)
            if entry.province in names:
                truth = np.equal(names, entry.province).astype(np.float32)
                provinces.append(
                    _Hearing(of_province, kinship.province_signs(names), novelty, truth)
                )
    focus = None
    if date := _fit_class(dates):
        logits = [date.logits_given(one.opinions, one.signs, one.novelty) for one in dates]
        focus = fit_focus(scipy.special.softmax(logits, axis=1), ranges)
    return Calibration(date=date, focus=focus, province=_fit_class(provinces))


def _fit_class(hearings: Sequence[_Hearing]) -> ClassWeights | None:
    if len(hearings) < FEWEST_TEXTS:
        return None
    stacked = _Hearing._make(np.array(part, np.float32) for part in zip(*hearings, strict=True))
    _, voices, classes = stacked.opinions.shape

    def alone(weights: dict[str, Any], cases: _Hearing) -> Array:
        logits = ClassWeights(**weights, signs=(), overlap=()).logits(cases.opinions)
        return _loss(logits, cases.truth, penalised=[3 * weights["offsets"]])

    # These come first: they are all that acts when the corpus is silent.
    start = {"trust": np.full(voices, 1 / voices), "offsets": np.zeros(classes)}
    own = _minimise(alone, start, stacked)

    def heard(weights: dict[str, Any], cases: _Hearing) -> Array:
        given = ClassWeights(**own, **weights).logits_given
        logits = given(cases.opinions, cases.signs, cases.novelty)
        return _loss(logits, cases.truth, penalised=[4 * weights["signs"]])

    start = {"signs": np.zeros((2, SIGNS)), "overlap": np.zeros((2, voices))}
    return ClassWeights(**own, **_minimise(heard, start, stacked))


def _cases(
    model: Model, drawn: Sequence[Exercise], dealt: Sequence[Concordance]
) -> Iterator[tuple[Candidates, int]]:
    """Each gap's candidates, and the index of the true one."""
    for start in range(0, len(drawn), _GAPS_AT_ONCE):
        own = drawn[start : start + _GAPS_AT_ONCE]
        questions = [one.question(counted=index % 3 == 0) for index, one in enumerate(own)]
        asked = [(q, Kinship.of(q.text, c)) for q, c in zip(questions, cycle(dealt), strict=False)]
        for exercise, found in zip(own, gather(model, asked, Search(), propose=True), strict=True):
            listed = [ALPHABET.as_cut(reading.letters[0]) for reading in found.readings]
            truth = ALPHABET.as_cut(exercise.answer)
            yield found, listed.index(truth) if truth in listed else -1


def _fit_readings(cases: Sequence[tuple[Candidates, int]]) -> ReadingWeights:
    size = max(len(candidates.supported) for candidates, _ in cases)

    def column(arrays: list[Any]) -> Any:
        """Padded in front, so that the unlisted readings stay last."""
        backwards = [array[::-1] for array in arrays]
        return stack(backwards, (len(cases), size, *arrays[0].shape[1:]))[:, ::-1]

    def loss(
        weights: dict[str, Any], network: Array, inputs: Array, supported: Array, truth: Array
    ) -> Array:
        logits = ReadingWeights(**weights).logits(network, inputs, supported)
        penalised = [weights["hidden"], weights["output"]]
        return _loss(jnp.where(truth < 0, -1e9, logits), truth.clip(min=0), penalised)

    start = {
        "sharpness": 1.0,
        "unlisted": 0.0,
        "hidden": np.random.default_rng(0).normal(0, 0.2, (INPUTS + 1, _HIDDEN)),
        "output": np.zeros((_HIDDEN + 1, 2)),
    }
    truths = [np.eye(len(candidates.supported))[true] + 1 for candidates, true in cases]
    fitted = _minimise(
        loss,
        start,
        column([candidates.log_probabilities for candidates, _ in cases]),
        column([candidates.inputs for candidates, _ in cases]),
        column([candidates.supported for candidates, _ in cases]),
        column(truths) - 1,  # 1 for the true reading, 0 for the others and -1 for padding
    )
    return ReadingWeights(**fitted)


def _loss(logits: Array, truth: Array, penalised: Sequence[Array]) -> Array:
    penalty = sum(jnp.square(weights).sum() for weights in penalised)
    return jnp.divide(optax.softmax_cross_entropy(logits, truth).sum() + penalty, len(truth))


def _minimise(loss: Callable[..., Array], start: dict[str, Any], *data: Any) -> dict[str, Any]:
    """The best weights, as numbers and tuples of them."""
    flat, unravel = jax.flatten_util.ravel_pytree(start)
    slope = jax.jit(jax.value_and_grad(lambda vector, *data: loss(unravel(vector), *data)))
    arrays = jax.device_put(data)
    best = scipy.optimize.minimize(
        lambda vector: [np.asarray(part, float) for part in slope(vector.astype("f4"), *arrays)],
        flat,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 300},
    )
    return {name: _plain(weights) for name, weights in unravel(best.x.astype("f4")).items()}


def _plain(array: Any) -> Any:
    return tuple(map(_plain, np.asarray(array))) if np.ndim(array) else round(float(array), 4)
