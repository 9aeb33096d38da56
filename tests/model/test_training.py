import base64
import io
import json
import random
from dataclasses import replace

import jax
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeneas_model.alphabet import LOST_LETTER, LOST_STRETCH, Alphabet
from aeneas_model.errors import ModelError
from aeneas_model.evaluation.gaps import exercises
from aeneas_model.evaluation.metrics import evaluate
from aeneas_model.network.config import DecoderConfig, NgramConfig
from aeneas_model.restoration.questions import Search
from aeneas_model.training.augmentation import hide
from aeneas_model.training.batches import NO_ANSWER, Batcher
from aeneas_model.training.corpus import Corpus, Entry
from aeneas_model.training.recipes import COMPACT, PAPER
from aeneas_model.training.trainer import Trainer

SIZES = {"window": 32, "width": 32, "layers": 1, "heads": 2, "head_width": 8, "mlp_width": 32}
TINY = replace(
    COMPACT,
    network=replace(
        COMPACT.network,
        **SIZES,
        ngrams=NgramConfig(orders=(3,), buckets=512, width=8),
        decoder=DecoderConfig(width=32, layers=1, mlp_width=32, history=4),
    ),
    steps=160,
    batch_tokens=512,
    learning_rate=0.02,
)
KINDS = [
    ("i o m aelius bassus v s l m", "Dacia", 200),
    ("d m s iulia [felix] vixit h s e", "Numidia", 20),
]


def write_corpus(path, image=None):
    header = {"format": "aeneas-corpus", "version": 1, "conjectures": True}
    lines = [header | {"provinces": ["Dacia", "Numidia", "Roma"]}]
    for number in range(80):
        text, province, year = KINDS[number % 2]
        split = "train" if number < 64 else "validation"
        line = {"id": str(number), "split": split, "text": text, "province": province}
        lines.append(line | {"not_before": year, "not_after": year + 19, "image": image})
    path.write_text("\n".join(map(json.dumps, lines)))
    return Corpus.read(path)


class PowerCutError(Exception):
    pass


def test_a_run_learns_and_resumes_exactly(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl")
    trainer = Trainer(corpus, TINY, seed=0)
    model = trainer.train(tmp_path / "whole", lambda report: None)
    scores = evaluate(model, corpus.split("validation"), gaps_per_length=3, search=Search())
    assert scores.province.top_1 == 1
    assert scores.date.mean_years < 5
    assert scores.restoration[0].top_20 > 0.9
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


def test_the_papers_recipe_trains_the_eye_where_there_are_photographs(tmp_path):
    png = io.BytesIO()
    PIL.Image.radial_gradient("L").resize((224, 224)).save(png, "PNG")
    corpus = write_corpus(tmp_path / "corpus.jsonl", base64.b64encode(png.getvalue()).decode())
    corpus = replace(corpus, entries=corpus.split("train")[:4])
    recipe = replace(PAPER, network=replace(PAPER.network, **SIZES), steps=4, batch_tokens=32)
    trainer = Trainer(corpus, recipe, seed=0)
    before = np.array(trainer._initial_weights["eye"]["stem"]["conv"]["kernel"])
    model = trainer.train(tmp_path / "checkpoint", lambda report: None)
    assert not np.array_equal(model.network.eye.stem.conv.kernel[...], before)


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
