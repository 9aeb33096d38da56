"""Our network against its authors' code, at full size, on the same random weights and texts.

    PYTHONPATH=tests python benchmarks/against_reference.py CORPUS [PART...]

CORPUS is a file that `aeneas-db dataset` wrote. The parts are agreement, attribution and
restoration; by default, all.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import jax
import jax.numpy as jnp

import agreement
from aeneas_db.cli.model_files import prepare_jax, read_model
from aeneas_model import saliency
from aeneas_model.attribution import attribute
from aeneas_model.model import Model
from aeneas_model.restoration.notation import read_notation
from aeneas_model.restoration.questions import Search
from aeneas_model.restoration.search import restore
from aeneas_model.training.corpus import Corpus
from reference import FULL_SIZE, Reference

OUR_TEXTS, THEIR_TEXTS = 400, 8  # theirs pads every text to 768, so a few tell its speed
GAPS = ("??????", "???", "?????????")


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def product_rate() -> float:
    """The best float32 operations a second, among products like the network's."""
    rates, multiply = [], jax.jit(jnp.dot)
    for rows in (512, 2048, 8192):
        left, right = jnp.ones((rows, 384)), jnp.ones((384, 1536))
        times = [seconds(lambda: multiply(left, right).block_until_ready()) for _ in range(30)]  # noqa: B023
        rates.append(2 * rows * 384 * 1536 / min(times))
    return max(rates)


def torso_operations(model: Model, length: int) -> int:
    config = model.description.network
    inner = config.heads * config.head_width
    weights = config.width * (4 * inner + 3 * config.mlp_width)
    return 2 * config.layers * length * (weights + 2 * length * inner)


def compare_numbers() -> None:
    for vision in (False, True):
        reference = replace(Reference.random(FULL_SIZE, vision=vision), compiled=True)
        model = read_model(reference.checkpoint)
        other = agreement.with_photograph if vision else agreement.of_restored_letters
        for measure in (agreement.without_photograph, other):
            for name, difference in measure(reference, model).items():
                print(f"vision {vision}, {measure.__name__}, {name}: {difference:.1e}")


def compare_attribution(reference: Reference, model: Model, texts: list[str]) -> None:
    def theirs(text: str) -> None:
        reference.attribute(text)
        reference.embed(text)

    theirs(texts[-1])  # each side runs once untimed, for whatever it compiles
    attribute(model, texts)
    their_rate = THEIR_TEXTS / seconds(lambda: [theirs(text) for text in texts[:THEIR_TEXTS]])
    elapsed = seconds(lambda: attribute(model, texts))
    # One pass forwards, and one backwards to the input for each of the two maps.
    useful = 3 * sum(torso_operations(model, len(text) + 1) for text in texts) / elapsed
    our_rate, peak = len(texts) / elapsed, product_rate()
    print(f"attribution: {our_rate:.1f} texts a second against {their_rate:.3f}", end=", ")
    print(f"{our_rate / their_rate:.0f} times; {useful / peak:.0%} of {peak / 1e9:.0f} GFLOP/s")


def compare_restoration(reference: Reference, model: Model, texts: list[str]) -> None:
    """Both sides also explain the letters of their best reading."""
    typed = [
        text[:12] + gap + text[12 + len(gap) :] for text, gap in zip(texts, GAPS, strict=False)
    ]
    questions = [read_notation(text) for text in typed]

    def ours(search: Search) -> None:
        for question, (best, *_) in zip(questions, restore(model, questions, search), strict=True):
            order = [question.gaps[0].start + index for index in best.order]
            saliency.for_restored_letters(model, question.restored(best), order)

    for text in typed:  # the reference compiles each of its operations for each new length
        reference.restore(text.replace("?", "a", text.count("?") - 2), beam_width=100)
    searches = {"beam 100": Search(exhaustive=True), "default": Search()}
    for search in searches.values():
        ours(search)
    theirs = seconds(lambda: [reference.restore(text, beam_width=100) for text in typed])
    print(f"restoration in texts of {[len(text) for text in typed]}: {theirs:.1f} s for theirs")
    for name, search in searches.items():
        elapsed = seconds(lambda: ours(search))  # noqa: B023
        print(f"restoration, {name}: {elapsed:.2f} s, {theirs / elapsed:.1f} times")


def main(corpus: str, *parts: str) -> None:
    prepare_jax()
    entries = Corpus.read(Path(corpus)).split("test", ["edh"])
    texts = [entry.characters.replace("#", "-").replace("j", "i") for entry in entries]
    usable = [text for text in texts if len(text) < 768 and "w" not in text]
    sample = random.Random(0).sample(usable, OUR_TEXTS)
    print(f"{len(sample)} texts of {sum(map(len, sample)) / len(sample):.0f} characters on average")
    reference = Reference.random(FULL_SIZE)
    model = read_model(reference.checkpoint)
    steps = {
        "agreement": compare_numbers,
        "attribution": lambda: compare_attribution(reference, model, sample),
        "restoration": lambda: compare_restoration(reference, model, sample),
    }
    for part in parts or steps:
        steps[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
