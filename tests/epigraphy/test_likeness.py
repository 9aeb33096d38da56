import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.likeness import Evidence, Wording, likeness

EPITAPH = "d m l iulio secundo vixit annos xxv aelia prima coniugi bene merenti fecit"
MILESTONE = "imp caes divi traiani f traiano hadriano aug pont max trib pot v cos iii m p xii"


def compare(one, other, evidence=Evidence.TEXT, one_source=False):
    return likeness(Wording(one), Wording(other), evidence, one_source)


@pytest.mark.parametrize(
    "other",
    [
        EPITAPH.replace("v", "u"),
        EPITAPH.replace("secundo", "sec[und]o"),
        EPITAPH.replace("secundo", "sec#"),
        EPITAPH.replace("xxv", "xx[x]"),
        EPITAPH.replace("bene merenti", "benemerenti"),
        EPITAPH.replace("annos", "ann"),
        EPITAPH.replace("coniugi", "coiugi"),
        EPITAPH + " [et sibi et suis libertis libertabusque posterisque eorum]",
    ],
)
def test_editors_may_differ(other):
    assert compare(EPITAPH, other) >= 0.9


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (EPITAPH, EPITAPH.replace("secundo", "felici")),
        (EPITAPH, EPITAPH.replace("xxv", "xxvi")),
        (EPITAPH, EPITAPH.replace(" l ", " c ")),
        (EPITAPH, EPITAPH.replace("prima", "prisca")),
        (MILESTONE, MILESTONE.replace("xii", "xiii")),
        ("d m iuliae secundae vixit annos xx", "d m iuliae secundinae vixit annos xx"),
        ("d m s iulia felix hic sita est", "d m s iulius felix hic situs est"),
        (f"[{MILESTONE[:50]}]{MILESTONE[50:]}", f"{MILESTONE[:25]}[{MILESTONE[25:]}]"),
        ("d m s", "d m s"),
        ("#", "#"),
    ],
)
def test_other_people_numbers_and_stones_are_other_texts(one, other):
    assert compare(one, other) is None


LINED = "D(is) M(anibus) / L(ucio) Iulio Secundo / vixit annos XXV / Aelia Prima / coniugi"


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        (LINED, LINED.replace("XXV", "XXVI"), True),
        (LINED, LINED.replace("XXV", "XXVI").replace(" /", "").replace("Iulio", "Iu/lio"), False),
        (LINED, LINED.replace("Secundo", "Felici"), False),
        (
            "D M / Iuliae Secundae / vixit annos XX",
            "D M / Iuliae Secundae / vixit annos XXX",
            False,
        ),
    ],
)
def test_the_same_layout_excuses_a_misreading_but_not_another_person(one, other, alike):
    wordings = (Wording(read_leiden(edition).normal, edition) for edition in (one, other))
    assert bool(likeness(*wordings, Evidence.TEXT, one_source=False)) is alike


def test_a_scrap_is_known_by_its_letters_and_its_restoration_together():
    scrap = "# [l sempronius ce]ler proc [augusti] #"
    assert compare(scrap, scrap.replace("augusti", "aug")) == 1
    assert not compare(scrap, "# [l sempro]nius cel[er proc augusti] #")
    assert not compare(scrap, "# [tiberius claudius ga]ler proc[ulus fecit] #")
    assert not compare("#ler proc #", "#ler proc #")


def test_a_bilingual_text_is_known_by_its_latin_if_it_has_enough():
    assert compare(EPITAPH, f"{EPITAPH} λ ιουλιω σεκου[νδω αιλ]ια πριμα μνημης χαριν") == 1
    assert not compare("dis manibus ιουλια πριμα", "dis manibus αυρηλιος ερμης")


def test_a_catalogue_makes_up_for_a_misreading_but_not_for_another_text():
    misread = EPITAPH.replace("xxv", "xxx")
    assert compare(EPITAPH, misread, Evidence.TM)
    assert not compare(EPITAPH, misread, Evidence.TM, one_source=True)
    assert not compare(EPITAPH, misread.replace("secundo", "felici"), Evidence.TM)
    assert compare(EPITAPH, EPITAPH[:40] + "#", Evidence.CROSS_REFERENCE)
    assert compare("d m s", "d m [s]", Evidence.CROSS_REFERENCE) == 1
    assert not compare(EPITAPH, MILESTONE, Evidence.CROSS_REFERENCE)


@given(st.text("aeivx []-/3", max_size=60), st.integers(0, 60), st.text("ai []", max_size=3))
def test_the_order_of_two_editions_is_immaterial(edition, place, insertion):
    one = read_leiden(f"dis manibus sacrum // {edition}").normal
    other = read_leiden(
        f"dis manibus sacrum // {edition[:place]}{insertion}{edition[place:]}"
    ).normal
    assert compare(one, one) == 1
    assert compare(one, other) == compare(other, one)
