import pytest

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.periods import word_period
from aeneas_db.epigraphy.provinces import PROVINCES
from aeneas_db.store.findings import Dating
from aeneas_db.web import charts, editions, geography


def joined(runs):
    return "".join(run.text for run in runs)


def marked(runs):
    return [run.text for run in runs if run.style == "shared"]


@pytest.mark.parametrize(
    ("leiden", "lines"),
    [
        ("D(is) M(anibus) / Se/cundae // [.]", ["D(is) M(anibus)", "Se-", "cundae", "[.]"]),
        ("Se-\ncundae\n[.]", ["Se-", "cundae", "[.]"]),
        ("co(n/sul) | [.]", ["co(n-", "sul) | [.]"]),
        ("/[.]", ["", "[.]"]),
    ],
)
def test_lines_are_numbered_as_the_results_number_them(leiden, lines):
    found = editions.lines(leiden, [])
    assert [joined(line.runs) + "-" * line.hyphenated for line in found] == lines
    assert read_leiden(leiden).lacunae[0].place.line == len(lines)


def test_shared_wording_is_a_long_word_or_two_together():
    runs = editions.sharing(
        "Silvano et Iovi v(otum) / s[ol]/uit ex voto", "votum solvit et ex voto"
    )
    assert marked(runs) == ["v(otum) / s[ol]/uit", "ex voto"]


def test_an_excerpt_moves_to_its_first_mark():
    runs = editions.containing("alia " * 200 + "D(is) Manibus" + " alia" * 200, "d manib*")
    assert marked(runs) == ["D(is)", "Manibus"]
    assert (runs[0].text, runs[-1].text, len(joined(runs)) < 400) == ("… ", " …", True)


def test_a_gap_is_shown_between_whole_words():
    normal = "d m iuliae [secundae] coniugi # bene merenti posuit maritus"
    at = normal.index("#")
    assert editions.beside(normal, at, at + 1) == ("secundae coniugi ", " bene merenti posuit")


def test_every_province_is_on_the_map():
    assert set(geography.CENTRES) == set(PROVINCES)
    for disc in charts.discs([]):
        assert 0 < disc.x < geography.WIDTH
        assert 0 < disc.y < geography.HEIGHT


@pytest.mark.parametrize("years", [(101, 200), (-2000, None), (None, 1900), (300, -50)])
def test_the_date_chart_holds_the_catalogued_range(years):
    date = Dating(5, 5, 1, 9, [decade == 80 for decade in range(160)])
    chart = charts.date_chart(date, *years)
    assert 0 <= chart.catalogued.left < sum(chart.catalogued) <= 100.01
    assert [decade.year for decade in chart.decades] == [0]
    assert 0 < len(chart.ticks) <= 6


def test_saliency_lies_on_the_square_that_the_model_saw():
    assert charts.cells([0, 0, 0, 1], 60, 40) == [(30, 20, 30, 1)]


def test_periods():
    ranges = [(101, 200), (-80, -40), (-27, 14), (9, 9), (9, None), (None, -9), (None, None)]
    assert [word_period(*years) for years in ranges] == [
        *("101–200 CE", "80–40 BCE", "27 BCE to 14 CE", "9 CE"),
        *("9 CE or later", "9 BCE or earlier", ""),
    ]
