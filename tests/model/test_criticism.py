import pytest

from aeneas_model.criticism import _same_words


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("parth fil", "parthici f", True),
        ("i fr", "in f", True),
        ("vivus", "uiuus", True),
        ("filia", "filiae", False),
        ("cos ii", "cos iiii", False),
        ("cos v", "cos vi", False),
        ("pius aug", "aug pius", False),
        ("aug", "aug n", False),
    ],
)
def test_only_an_abbreviation_is_the_same_reading(one, other, same):
    assert _same_words(one, other) == _same_words(other, one) == same
