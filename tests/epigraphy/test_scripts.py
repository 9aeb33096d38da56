import pytest

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.scripts import latin_positions, main_script


@pytest.mark.parametrize(
    ("edition", "latin"),
    [
        ("[3] vixit [2]", "# vixit --"),
        ("vixit // χαῖρε // annos", "vixit annos"),
        ("χαῖρε [3] φίλε vixit", "vixit"),
        ("[3] χαῖρε [3] vixit [2]", "# vixit --"),
        ("vixit [2]ρε [3] φίλε[3]", "vixit"),
        ("vixit an[ // ]ρε annos", "vixit an annos"),
        ("vi[3]+[3]it שלום", "vi#-#it"),
        ("[3] χαῖρε", ""),
    ],
)
def test_the_latin_of_a_text(edition, latin):
    text = read_leiden(edition)
    assert "".join(text.characters[at] for at in latin_positions(text)) == latin


@pytest.mark.parametrize(
    ("edition", "script"),
    [
        ("vixit annos ζ", "Latin"),
        ("χαῖρε et", "Greek"),
        ("שלום [3]", "Hebrew"),
        ("𐌀𐌅𐌋𐌄", "Old Italic"),
        ("[3] ++", None),
        ("", None),
    ],
)
def test_main_script(edition, script):
    assert main_script(read_leiden(edition)) == script
