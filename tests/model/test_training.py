import base64
import io
import json
import multiprocessing
import os
import random
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import jax
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, Alphabet
from aeneas_model.attribution import attribute
from aeneas_model.errors import ModelError
from aeneas_model.evaluation.examination import Examination
from aeneas_model.evaluation.gaps import exercises
from aeneas_model.model import Model
from aeneas_model.network.config import DecoderConfig, NgramConfig
from aeneas_model.restoration.questions import Search
from aeneas_model.training.augmentation import hide
from aeneas_model.training.batches import NO_ANSWER, Batcher
from aeneas_model.training.corpus import Corpus, Entry
from aeneas_model.training.feeding import feed
from aeneas_model.training.recipes import COMPACT, PAPER
from aeneas_model.training.trainer import Trainer

SIZES = {"window": 32, "width": 32, "layers": 1, "heads": 2, "head_width": 8, "mlp_width": 32}
TINY = replace(
    COMPACT,
    network=replace(
        COMPACT.network,
        **SIZES,
        ngrams=NgramConfig(
            orders=(3, 5), buckets=512, width=8, counters=4096, fewest_texts=2, dropout=0.1
        ),
        decoder=DecoderConfig(width=32, layers=1, mlp_width=32, history=4),
    ),
    lexicon_rows=500,
    steps=160,
    batch_tokens=512,
    learning_rate=0.02,
)
KINDS = [
    ("i o m aelius bassus v s l m", "Dacia", 200),
    ("d m s iulia [felix] vixit h s e", "Numidia", 20),
]


def write_corpus(path, kinds=KINDS, images=(None, None)):
    header = {"format": "aeneas-corpus", "version": 1, "conjectures": True}
    lines = [header | {"provinces": ["Dacia", "Numidia", "Roma"]}]
    for number in range(80):
        (text, province, year), image = kinds[number % 2], images[number % 2]
        split = "train" if number < 64 else "validation"
        line = {"id": str(number), "split": split, "text": text, "province": province}
        lines.append(line | {"not_before": year, "not_after": year + 19, "image": image})
    path.write_text("\n".join(map(json.dumps, lines)))
    return Corpus.read(path)


def examine(model, corpus):
    examination = Examination(model, corpus, "validation")
    examination.attribution(names=())
    examination.restoration(3, Search())
    return examination.results


def ignore(report):
    pass


class PowerCutError(Exception):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    corpus = write_corpus(folder / "corpus.jsonl")
    trainer = Trainer(corpus, TINY, seed=0)
    return corpus, trainer, trainer.train(folder / "checkpoint", ignore)


def test_a_run_learns_and_resumes_exactly(trained, tmp_path):
    corpus, trainer, model = trained
    results = examine(model, corpus)
    assert results.province["network"].top_1.value == 1
    assert results.date["network"].years.value < 5
    assert results.restoration["network"][0].top_20.value > 0.9
    assert model.statistics.mean.shape == (32,)

    def interrupt(report):
        if report.step == 70:
            raise PowerCutError

    with pytest.raises(PowerCutError):
        trainer.train(tmp_path / "parts", interrupt)
    steps = []
    resumed = trainer.train(tmp_path / "parts", lambda report: steps.append(report.step))
    assert steps[0] == 61
    assert jax.tree.all(jax.tree.map(np.array_equal, model.network, resumed.network))

    with pytest.raises(ModelError, match="other settings"):
        Trainer(corpus, TINY, seed=1).train(tmp_path / "parts", interrupt)


def test_the_papers_recipe_learns_from_photographs_that_decide_the_province(tmp_path):
    def png(pixels):
        file = io.BytesIO()
        PIL.Image.fromarray(pixels.astype(np.uint8)).save(file, "PNG")
        return base64.b64encode(file.getvalue()).decode()

    stripes = np.tile(np.arange(224) // 8 % 2 * 200, (224, 1))
    kinds = [("d m s iulia felix vixit h s e", province, 100) for province in ("Dacia", "Numidia")]
    corpus = write_corpus(tmp_path / "corpus.jsonl", kinds, [png(stripes), png(stripes.T)])
    corpus = replace(corpus, entries=corpus.split("train"))
    network = replace(PAPER.network, **SIZES, dropout=0.0)
    recipe = replace(TINY, network=network, sketch=None, learning_rate=0.003)
    recipe = replace(recipe, steps=30, batch_tokens=64)
    model = Trainer(corpus, recipe, seed=0).train(tmp_path / "checkpoint", ignore)
    views = [stripes.astype(np.uint8), stripes.T.astype(np.uint8)]
    found = attribute(model, [kinds[0][0]] * 2, views, explain=False)
    assert [one.provinces.argmax() for one in found] == [0, 1]


def test_the_command_tunes_on_several_devices_without_database_packages(trained, tmp_path):
    *_, base = trained
    corpus = write_corpus(tmp_path / "corpus.jsonl", [("matronis aufaniabus l m", "Roma", 100)] * 2)
    (tmp_path / "base").write_bytes(base.to_bytes())
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['sqlalchemy', 'psycopg', 'celery']));"
        "import jax; assert jax.device_count() == 4;"
        "from aeneas_db.cli.main import main; main()"
    )
    options = "--from=base", "--steps=60", "--batch-tokens=512", "--learning-rate=0.02"
    subprocess.run(
        [sys.executable, "-c", script, "train", "corpus.jsonl", "model", *options],
        cwd=tmp_path,
        env=os.environ | {"JAX_NUM_CPU_DEVICES": "4"},
        check=True,
    )
    model = Model.from_bytes((tmp_path / "model").read_bytes())
    assert examine(base, corpus).province["network"].top_1.value == 0
    assert examine(model, corpus).province["network"].top_1.value == 1
    assert model.has_studied(KINDS[0][0])
    assert model.has_studied("matronis aufaniabus l m")
    assert not (tmp_path / "model.checkpoint").exists()


@given(st.text("ab #-", min_size=1, max_size=80), st.integers(0, 1000))
def test_hidden_letters_put_back_give_the_text(text, seed):
    tokens = Alphabet().encode(text)
    damaged, gaps = hide(tokens, Alphabet(), PAPER.damage, np.random.default_rng(seed))
    mended = damaged.tolist()
    for gap in reversed(gaps):
        marks = [LOST_LETTER] * len(gap.answer) if gap.counted else [LOST_STRETCH]
        assert mended[gap.position : gap.position + len(marks)] == marks
        assert Alphabet().is_restorable(gap.answer).all()
        mended[gap.position : gap.position + len(marks)] = gap.answer.tolist()
    assert mended == tokens.tolist()


def test_every_answer_in_a_batch_stands_at_a_gap(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl")
    for batch in Batcher(corpus.entries, corpus.header.provinces, TINY).epoch(
        np.random.default_rng(0)
    ):
        asked = batch.letters.answer != NO_ANSWER
        marks = np.where(batch.letters.remaining > 0, LOST_LETTER, LOST_STRETCH)
        assert asked.any()
        assert (batch.tokens.ravel()[batch.letters.here] == marks)[asked].all()


def test_other_processes_make_the_same_batches_from_where_a_run_stopped(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl")
    batcher = Batcher(corpus.entries, corpus.header.provinces, TINY)
    here, elsewhere = (list(islice(feed(batcher, 7, 2, 3, count), 20)) for count in (0, 1))
    assert here[0][:2] == (2, 4)
    assert here[-1][0] > 3
    assert jax.tree.all(jax.tree.map(np.array_equal, here, elsewhere))
    assert not multiprocessing.active_children()


def test_exercises_are_frozen_and_keep_clear_of_real_gaps():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abc -#", [20, 20, 20, 9, 1, 1], k=70)) for _ in range(20)]
    entries = [Entry(id=text, split="test", text=text) for text in texts]
    drawn = exercises(entries, 5)
    assert drawn == exercises(entries, 5)
    assert sorted(len(exercise.answer) for exercise in drawn) == sorted([*range(1, 21)] * 5)
    for exercise in drawn:
        around = exercise.entry.text[
            max(exercise.start - 1, 0) : exercise.start + len(exercise.answer) + 1
        ]
        assert not set(around) & set("-#")


@pytest.mark.parametrize("content", ["", "identifier,leiden\n", '{"format": "other"}'])
def test_another_kind_of_file_is_no_corpus(tmp_path, content):
    (tmp_path / "file").write_text(content)
    with pytest.raises(ModelError, match="line 1: not a corpus"):
        Corpus.read(tmp_path / "file")
