import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from aeneas_model import decades
from aeneas_model.attribution import attribute
from aeneas_model.evidence.concordance import DEPTH, Concordance, Witness, codes
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.evidence.occurrences import survey
from aeneas_model.judge import weigh
from aeneas_model.restoration.notation import read_notation
from aeneas_model.training.focusing import fit_focus

TEXT = "deae zyrgonae sacrum ulpius verecundus v s l m"
OTHERS = ["d m iuliae secundae vixit annos xx", "i o m aelius bassus pro salute sua"] * 20


def weighed(model, witnesses, excluded=()):
    (found,) = attribute(model, [TEXT], explain=False)
    kinship = Kinship.of(TEXT, Concordance(witnesses), excluded)
    return weigh(model, found, kinship), weigh(model, found, None)


@given(
    st.lists(st.text("ab #", max_size=30), max_size=6), st.text("ab", min_size=1, max_size=DEPTH)
)
def test_the_concordance_finds_every_occurrence_and_no_other(texts, phrase):
    concordance = Concordance([Witness(text) for text in texts])
    first, count = concordance.find(codes(phrase.ljust(DEPTH))[None], np.array([len(phrase)]))
    owners = concordance.owners[first[0] : first[0] + count[0]]
    expected = [
        index for index, text in enumerate(texts) for _ in re.findall(f"(?={phrase})", text)
    ]
    assert sorted(owners) == expected


def test_whatever_is_cited_has_the_reading_on_its_stone():
    rng, words = random.Random(0), ["vixit", "annos", "[annis]", "fecit", "bene", "#", "sibi"]
    texts = [" ".join(rng.choices(words, k=8)) for _ in range(300)]
    question = read_notation("bene vixit # fecit sibi")
    kinship = Kinship.of(question.text, Concordance([Witness(text) for text in texts]), [0, 1, 2])
    supports = survey(question, range(1, 12), ["annos", "annis"], kinship, proposals=10)
    assert supports["annos"].attested_in
    assert "annis" not in supports
    for support in supports.values():
        for witness in support.attested_in:
            assert witness > 2
            assert f" {support.letters} " in f" {texts[witness]} "


def test_relatives_pull_the_province_and_the_date_their_way(bundled):
    relatives = [Witness(f"deae zyrgonae {name}", "Corsica", (301, 350)) for name in "abcdef"]
    others = [Witness(text, "Roma", (1, 100)) for text in OTHERS] * 200
    corsica, late = bundled.description.provinces.index("Corsica"), slice(110, 116)
    heard, alone = weighed(bundled, relatives + others)
    assert heard.provinces[corsica] > 1.5 * alone.provinces[corsica]
    assert heard.decades[late].sum() > alone.decades[late].sum()

    silenced, _ = weighed(bundled, relatives + others, excluded=range(6))
    assert silenced.provinces == pytest.approx(alone.provinces, abs=1e-5)


def test_a_small_corpus_has_a_small_voice(bundled):
    twin, corsica = Witness(TEXT, "Corsica"), bundled.description.provinces.index("Corsica")
    heard, alone = weighed(bundled, [twin, *(Witness(text, "Roma") for text in OTHERS)])
    assert alone.provinces[corsica] < heard.provinces[corsica] < 3 * alone.provinces[corsica]


@pytest.mark.parametrize("texts", [[], [TEXT, *OTHERS]])
def test_an_empty_or_one_province_corpus_says_nothing_of_provinces(bundled, texts):
    heard, alone = weighed(bundled, [Witness(text, "Corsica") for text in texts])
    assert heard.provinces == pytest.approx(alone.provinces, abs=1e-5)


def test_hedged_dates_are_narrowed_until_the_interval_holds_four_years_in_five():
    rng, middles = np.random.default_rng(0), decades.EDGES[:-1] + 5
    hedged = np.tile(softmax(-((middles - 200) ** 2) / (2 * 40**2)), (2000, 1))
    years = rng.normal(200, 34, 2000).round().astype(int)
    focus = fit_focus(hedged, [(year, year) for year in years])
    low, high = decades.interval(focus(hedged[0]))
    assert np.mean((low <= years) & (years <= high)) == pytest.approx(0.8, abs=0.03)
