"""What the default shortcuts cost in accuracy: the pruned search, and bfloat16 products.

    python benchmarks/shortcuts.py CORPUS FOLDER [SPLIT]

Pruning is measured on a small network of the paper's architecture, which is trained on CORPUS and
kept in FOLDER; bfloat16 on the bundled model, the only kind that uses it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from aeneas_db.cli.model_files import find_model, prepare_jax
from aeneas_model import decades
from aeneas_model.attribution import attribute
from aeneas_model.evaluation.gaps import exercises
from aeneas_model.evaluation.restorations import score_restorations
from aeneas_model.model import Model
from aeneas_model.network.products import in_bfloat16
from aeneas_model.restoration.questions import Search
from aeneas_model.restoration.search import restore
from aeneas_model.training.corpus import Corpus, Entry
from aeneas_model.training.recipes import COMPACT, PAPER
from aeneas_model.training.trainer import Trainer

GAPS_PER_LENGTH, LONGEST_GAP = 60, 10
SMALL = replace(
    COMPACT,
    network=replace(
        PAPER.network,
        window=64,
        width=96,
        layers=3,
        heads=3,
        mlp_width=192,
        dropout=0.0,
        vision=False,
    ),
    sketch=None,
    damage=replace(COMPACT.damage, most_hidden=0.4, in_spans=0.6),
    learning_rate=8e-3,
    steps=3000,
    batch_tokens=2048,
)


def small_model(corpus: Corpus, folder: Path) -> Model:
    file = folder / "small.safetensors"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        trainer = Trainer(replace(corpus, entries=corpus.split("train")), SMALL, seed=0)
        file.write_bytes(trainer.train(folder / "checkpoint", lambda report: None).to_bytes())
    return Model.from_bytes(file.read_bytes())


def pruning(model: Model, entries: list[Entry]) -> None:
    drawn = [one for one in exercises(entries, GAPS_PER_LENGTH) if len(one.answer) <= LONGEST_GAP]
    questions = [one.question(counted=True) for one in drawn]
    for name, search in (("beam 100", Search(exhaustive=True)), ("default", Search())):
        scores = score_restorations(drawn, restore(model, questions, search), length_known=True)[0]
        print(f"{name}: top-1 {scores.top_1.value:.1%}, top-20 {scores.top_20.value:.1%}")


def precision(model: Model, entries: list[Entry]) -> None:
    texts = [entry.characters for entry in entries]
    exact, rounded = (
        attribute(one, texts, explain=False)
        for one in (model, replace(model, network=in_bfloat16(model.network)))
    )
    pairs = list(zip(exact, rounded, strict=True))
    same = np.mean([a.provinces.argmax() == b.provinces.argmax() for a, b in pairs])
    shifts = [abs(decades.mean_year(a.decades) - decades.mean_year(b.decades)) for a, b in pairs]
    print(f"bfloat16 on {len(texts):,} texts: the same first province for {same:.2%}", end="; ")
    print(f"the mean date within a year for {np.mean(np.less_equal(shifts, 1)):.2%}", end=", ")
    print(f"and at most {max(shifts):.2f} years away")


def main(path: str, folder: str, split: str = "test") -> None:
    prepare_jax()
    corpus = Corpus.read(Path(path))
    entries = corpus.split(split, ["edh"])
    pruning(small_model(corpus, Path(folder)), entries)
    precision(find_model("compact"), entries)


if __name__ == "__main__":
    main(*sys.argv[1:])
