import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeneas_db.epigraphy.dates import read_date

UNDERSTOOD = {
    "101 to 200": (101, 200),
    "-30 to -1": (-30, -1),
    "a: 276 to 276; b: 276 to 282": (276, 282),
    "a:  -5 to 9;   b:  ;   c:  20 to 30": (-5, 30),
    "to 100": (None, 100),
    "after 161 CE": (161, None),
    "from 100 to 150": (100, 150),
    "Not earlier than third century CE (lettering)": (201, None),
    "-27": (-27, -27),
    "−27": (-27, -27),
    "１０１": (101, 101),
    "27 BC": (-27, -27),
    "27 B.C.E.": (-27, -27),
    "27 (BC)": (-27, -27),
    "44 v. Chr.": (-44, -44),
    "44 av. J.-C.": (-44, -44),
    "AD 14-37": (14, 37),
    "A.D. 14 – 37": (14, 37),
    "50-40 BC": (-50, -40),
    "BC 50-40": (-50, -40),
    "120-25 BC": (-120, -25),
    "27 BC - AD 14": (-27, 14),
    "-50--40": (-50, -40),
    "-41 BC - -40 BC": (-41, -40),
    "-50 BC - 1 AD": (-50, 1),
    "157/8 CE (prosopography)": (157, 158),
    "212-17": (212, 217),
    "355-360 or 364-367 CE": (355, 367),
    "c. 150?": (150, 150),
    "ca. 150-200": (150, 200),
    "between 100 and 120": (100, 120),
    "0211-07-15": (211, 211),
    "0211-07-15 00:00:00": (211, 211),
    "-0082-06-10": (-82, -82),
    "0027-01-01 BC": (-27, -27),
    "15.7.211 AD": (211, 211),
    "15 March 44 BC": (-44, -44),
    "Between 10 Dec. CE 200 - 9 Dec. CE 201 (titulature)": (200, 201),
    "2nd century": (101, 200),
    "2nd c. AD": (101, 200),
    "c. 2nd century": (101, 200),
    "1st century BC": (-100, -1),
    "late 1st c. BC - early 1st c. AD": (-30, 30),
    "2nd-1st century BCE": (-200, -1),
    "Second to early third centuries CE (lettering).": (101, 230),
    "Third or fourth century": (201, 400),
    "mid-2nd century": (131, 170),
    "First quarter of the third century": (201, 225),
    "150 - 3rd century": (150, 300),
    "2. Hälfte 1. - Anfang 2. Jh.": (51, 130),
    "II sec. d.C.": (101, 200),
    "I sec. a.C.": (-100, -1),
    "saec. II/III": (101, 300),
    "IIe siècle": (101, 200),
}
NOT_UNDERSTOOD = [
    *("", "?", "unknown", "Late Constantinian", "second", "a:", "9:"),
    *("0", "0 to 100", "200 to 100", "200-50", "27 BC - 14", "0th century"),
    *("40739", "1.234", "(27)", "27-", "1/2/03", "100; soon", "1" * 5000),
]


@pytest.mark.parametrize(("wording", "years"), UNDERSTOOD.items())
def test_a_wording_gives_its_years(wording, years):
    assert read_date(wording) == years


@pytest.mark.parametrize("wording", NOT_UNDERSTOOD, ids=lambda wording: wording[:20])
def test_an_unclear_wording_is_not_guessed_at(wording):
    assert read_date(wording) is None


PIECES = ["0", "1", "27", "150", "2nd", " ", "-", "/", ".", ";", " to ", " or ", "BC", "AD", "c."]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_years_are_in_order_and_never_zero(wording):
    years = [year for year in read_date(wording) or () if year is not None]
    assert 0 not in years
    assert years == sorted(years)
