import pytest

from aeneas_db.epigraphy.leiden import MAX_EDITION_LENGTH
from aeneas_db.errors import AeneasError
from aeneas_db.sources.rows import record_from_fields
from sources.samples import epidoc


def record(**fields):
    return record_from_fields("mine", {"identifier": "A1", "leiden": "Silvano", **fields})


@pytest.mark.parametrize(
    ("not_before", "not_after", "expected"),
    [
        ("101", "200", (101, 200, None)),
        ("101.0", "2.00E+02", (101, 200, None)),
        ("−27", "14,0", (-27, 14, None)),
        ("101", None, (101, None, None)),
        ("n/a", "200", (None, 200, None)),
        ("NaN", "", (None, None, None)),
        ("0027-01-01 BC", "0211-07-15", (-27, 211, "0027-01-01 BC to 0211-07-15")),
        ("1st century", "2nd century", (1, 200, "1st century to 2nd century")),
        ("200", "100", (None, None, "200 to 100")),
        ("0", "100", (None, None, "0 to 100")),
        ("#REF!", "100", (None, None, "#REF! to 100")),
        ("1.000", None, (None, None, "from 1.000")),
        ("101.5", None, (None, None, "from 101.5")),
    ],
)
def test_years_are_read_or_their_wording_is_left_to_report(not_before, not_after, expected):
    read = record(not_before=not_before, not_after=not_after)
    assert (read.not_before, read.not_after, read.date_wording) == expected


def test_a_date_gives_the_years_unless_they_have_columns():
    assert record(date="AD 14-37").not_after == 37
    read = record(date="under Tiberius", not_before="14", not_after="37")
    assert (read.not_before, read.date_wording) == (14, "under Tiberius")


@pytest.mark.parametrize(
    "cell", ["251193", "251193.0", "TM 251193", "https://www.trismegistos.org/text/251193"]
)
def test_a_tm_number_is_read_as_people_write_it(cell):
    assert record(tm_id=cell).tm_id == 251193


@pytest.mark.parametrize("cell", ["12, 13", "-4", "99999999999"])
def test_a_bad_tm_number_is_kept_aside_with_a_warning(cell):
    read = record(tm_id=cell)
    assert (read.tm_id, read.metadata) == (None, {"tm_id": cell})
    assert "not a TM number" in read.warnings[0]


def test_an_unknown_province_keeps_its_wording():
    read = record(province="Atlantis")
    assert (read.province, read.province_wording) == (None, "Atlantis")


def test_columns_take_precedence_over_an_epidoc_text():
    read = record(leiden=epidoc("other"), province="Dacia")
    assert (read.identifier, read.leiden) == ("A1", "Silvano sacrum")
    assert (read.province, read.not_before) == ("Dacia", 101)


def test_a_row_without_text_is_a_record():
    assert record(leiden=None).leiden == ""


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"identifier": " "}, "no identifier"),
        ({"identifier": "x" * 201}, "limit of 200"),
        ({"leiden": "a" * (MAX_EDITION_LENGTH + 1)}, "limit"),
        ({"leiden": "<ab><lb/>Silvano</div>"}, "XML"),
    ],
)
def test_a_bad_row_names_its_cause(fields, cause):
    with pytest.raises(AeneasError, match=cause):
        record(**fields)
