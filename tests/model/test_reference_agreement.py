import math
from dataclasses import replace

import pytest

import agreement
from aeneas_db.epigraphy.provinces import PROVINCES, match_checkpoint_region
from aeneas_model.deepmind.conversion import convert
from aeneas_model.restoration.notation import read_notation
from aeneas_model.restoration.questions import Search
from aeneas_model.restoration.search import restore
from reference import SMALL, Reference


def assert_agree(differences):
    assert differences == pytest.approx(dict.fromkeys(differences, 0), abs=1e-4)


def test_without_vision(reference, converted):
    assert_agree(agreement.without_photograph(reference, converted))
    assert_agree(agreement.of_restored_letters(reference, converted))


def test_with_vision_and_the_other_settings():
    settings = {"emb_norm": False, "emb_decoder_type": "no", "activation_fn": "geglu"}
    reference = replace(Reference.random(SMALL, vision=True, **settings), compiled=True)
    model = convert(reference.checkpoint, match_checkpoint_region)
    assert_agree(agreement.without_photograph(reference, model))
    assert_agree(agreement.with_photograph(reference, model))


def test_regions_become_our_provinces(converted):
    assert sorted(converted.description.provinces) == sorted(PROVINCES)


@pytest.mark.parametrize(
    "text",
    [
        "d m iuliae ??cundae vix?t annos xx",
        "d m iuliae # vixit annos xx h s e",
        "d m iul? - se# vixit _ annos xx",
    ],
)
def test_search_finds_the_references_best_reading_or_a_better_one(reference, converted, text):
    def merit(restored, probability):
        letters = len(restored) - len(text) + text.count("?") + text.count("#")
        return math.log(probability) / (1 + 2 * letters - text.count("?"))

    theirs = reference.restore(text, beam_width=8, unk_restoration_max_len=3).predictions[0]
    question = read_notation(text)
    search = Search(beam_width=8, longest=3, exhaustive=True)
    ours = restore(converted, [question], search)[0][0]
    our_text = question.restored(ours).replace("#", "_")
    assert merit(our_text, ours.probability) >= merit(theirs.text, theirs.score) - 1e-5
    if our_text == theirs.text:
        assert ours.probability >= theirs.score * (1 - 1e-4)
