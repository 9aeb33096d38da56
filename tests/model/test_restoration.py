import itertools
import random

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeneas_model.alphabet import LOST_LETTER
from aeneas_model.errors import ModelError
from aeneas_model.network.products import in_bfloat16
from aeneas_model.restoration.notation import read_notation
from aeneas_model.restoration.questions import LONGEST_GAP, Gap, Question, Search
from aeneas_model.restoration.search import restore
from aeneas_model.windows import window_around, windows

EPITAPH = "d m iuliae secundae vixit annos xxv maritus bene merenti fecit"


@pytest.fixture(params=["bundled", "converted"])
def model(request):
    """One with a decoder, and one that fills."""
    return request.getfixturevalue(request.param)


def random_questions(count):
    rng = random.Random(0)
    for _ in range(count):
        size = rng.randint(1, 5)
        start = rng.choice([0, len(EPITAPH) - size, rng.randrange(len(EPITAPH) - size)])
        if rng.random() < 0.5:
            mark, gap = "-" * size, Gap(start, start + size, counted=True)
        else:
            shortest = rng.randint(1, 3)
            mark, gap = (
                "#",
                Gap(start, start + 1, False, shortest, shortest + 2, rng.random() < 0.4),
            )
        yield Question(EPITAPH[:start] + mark + EPITAPH[start + size :], (gap,))


def test_readings_fit_their_gaps(model):
    questions = list(random_questions(30))
    for question, readings in zip(questions, restore(model, questions, Search()), strict=True):
        (gap,) = question.gaps
        probabilities = [reading.probability for reading in readings]
        assert len({reading.letters for reading in readings}) == 20
        assert probabilities == sorted(probabilities, reverse=True)
        assert 0 < sum(probabilities) <= 1.0001
        for reading in readings:
            (letters,), text = reading.letters, question.restored(reading)
            assert text.split(" ") == text.split()
            assert letters.replace(" ", "").isalnum() or letters == " "
            assert sorted(reading.order) == list(range(len(letters)))
            assert not (gap.within_word and " " in letters)
            if gap.counted:
                assert len(letters) == gap.end - gap.start
            else:
                assert gap.shortest <= len(letters) <= gap.longest


def test_a_question_gets_the_same_answer_in_any_company(model):
    questions = list(random_questions(10))
    together = restore(model, questions, Search())
    for index in (0, 7):
        (alone,) = restore(model, [questions[index]], Search())
        assert alone[0].letters == together[index][0].letters
        assert alone[0].probability == pytest.approx(together[index][0].probability, rel=1e-3)


def test_the_exhaustive_search_keeps_the_better_path_to_each_reading(converted):
    question, alphabet = read_notation(EPITAPH.replace("secundae", "s?cund?e")), converted.alphabet
    places = [gap.start + 1 for gap in question.gaps]
    letters = alphabet.encode(" " + alphabet.letters)[1:]

    def predict(texts):
        network = converted.network
        return np.asarray(jax.nn.log_softmax(network.letter_head(network(np.stack(texts)))))

    damaged, best = alphabet.encode(question.text), {}
    (opening,) = predict([damaged])
    for first, second in itertools.permutations(places):
        texts = [np.where(np.arange(len(damaged)) == first, token, damaged) for token in letters]
        for text, moves in zip(texts, predict(texts), strict=True):
            for token in letters:
                key = tuple(alphabet.decode(np.where(text == LOST_LETTER, token, text)[places]))
                score = opening[first, text[first]] + moves[second, token]
                best[key] = max(best.get(key, -np.inf), score)

    (readings,) = restore(converted, [question], Search(exhaustive=True))
    assert [r.letters for r in readings] == sorted(best, key=best.get, reverse=True)[:20]
    expected = [best[reading.letters] for reading in readings]
    assert np.log([reading.probability for reading in readings]) == pytest.approx(
        expected, abs=1e-4
    )


def test_a_gap_of_unknown_length_is_scored_alike_in_any_precision(converted, monkeypatch):
    question, found = read_notation(EPITAPH.replace("secundae", "s?cun#")), []
    for quick in (converted.network, in_bfloat16(converted.network)):
        monkeypatch.setitem(vars(converted), "quick_network", quick)
        found += restore(converted, [question], Search(exhaustive=True, longest=3, readings=5))
    exact, rounded = found
    assert [(r.letters, r.order) for r in rounded] == [(r.letters, r.order) for r in exact]
    assert [r.probability for r in rounded] == pytest.approx([r.probability for r in exact], 1e-4)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("d m iuliae secundae ????? annos xxv maritus fecit", ("vixit",)),
        ("d m iuliae secundae vixit annos xxv coniugi # merenti fecit", ("bene",)),
        ("d m iuliae secundae vi?it annos xxv coniugi bene mer??ti fecit", ("x", "en")),
    ],
)
def test_the_bundled_model_knows_the_formulae(bundled, typed, expected):
    assert restore(bundled, [read_notation(typed)], Search())[0][0].letters == expected


def test_u_and_v_are_one_letter_to_the_bundled_model(bundled):
    typed = "flavius severus vivus sibi et suis ?????? fecit"
    questions = [read_notation(typed), read_notation(typed.replace("v", "u"))]
    with_v, with_u = restore(bundled, questions, Search())
    assert [r.letters for r in with_v] == [r.letters for r in with_u]


def test_a_higher_temperature_flattens_the_readings(model):
    question = read_notation(EPITAPH.replace("vixit", "vi??t"))
    cool, warm = (restore(model, [question], Search(temperature=t))[0][0] for t in (1, 3))
    assert warm.probability < cool.probability


@pytest.mark.parametrize("typed", ["d(is) m(anibus) ?", "?" * 31, "θεοις ?"])
def test_what_is_not_notation_is_refused(typed):
    with pytest.raises(ModelError):
        read_notation(typed)


@given(st.integers(1, 5000), st.integers(50, 767))
def test_windows_cover_the_text_and_overlap(length, size):
    views = windows(length, size)
    assert (views[0].start, views[-1].stop) == (0, length)
    assert all(view.stop - view.start <= size for view in views)
    assert all(a.stop - b.start >= size // 3 - 1 for a, b in itertools.pairwise(views))


@given(st.integers(0, 2000), st.integers(1, 200), st.integers(0, 2000), st.integers(200, 767))
def test_a_gap_lies_inside_its_window(before, size_of_gap, after, size):
    view = window_around(before, before + size_of_gap, before + size_of_gap + after, size)
    assert 0 <= view.start <= before < before + size_of_gap <= view.stop <= view.start + size
    if size_of_gap <= LONGEST_GAP:
        assert before - view.start >= min(before, size // 5)
