"""Each recipe of docs/recipes.md, run as it is printed, on a dozen stones."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.store import duplicates, search_index
from aeneas_db.store.findings import (
    Attestation,
    Check,
    CheckKind,
    Dating,
    Findings,
    Gap,
    Hypothesis,
    State,
)
from servers import connected, new_database

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text("utf-8")
RECIPES = dict(re.findall(r"^## (.*?)\n.*?```sql\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))

EPITAPH = (
    "D(is) M(anibus) Tiberiae Severinae Carantius Primus coniugi posuit et sub ascia dedicavit"
)
# Identifier, edition, province and years. Neighbours in this list are each other's parallels.
STONES = [
    ("EX001", "Iul[- -]e", "Dacia", 150, 200),
    ("late", "Herculi", "Dacia", 230, 260),
    ("overlapping", "Silvano", "Dacia", 190, 220),
    ("abroad", "Libero", "Moesia superior", 150, 160),
    ("vague", "Dianae", "Roma", None, None),
    ("young", "Sub ascia", "Aquitania", None, None),
    ("old", "Vesta[- -]", None, None, None),
    ("epitaph", EPITAPH, "Lugdunensis", 150, 200),
    ("same epitaph", EPITAPH, "Lugdunensis", None, 200),
    ("framed", "[et] sub ascia [dedicavit]", "Lugdunensis", 180, 250),
    ("supplied", "[et sub ascia dedicavit]", "Lugdunensis", 1, 400),
    ("half supplied", "sub as[cia]", "Lugdunensis", 1, 400),
]


def dating(median, spread):
    """Half in the median's decade and half in the next."""
    decade = (median + 800) // 10
    decades = [0.5 * (number in (decade, decade + 1)) for number in range(160)]
    return Dating(median, median, median - spread, median + spread, decades)


def gap(start, letters, witnesses):
    cited = [Attestation(id_, "", "") for id_ in witnesses]
    readings = [Hypothesis(letters, 0.875, cited), Hypothesis("xx", 0.125, cited)]
    return Gap(LacunaKind.COUNTED, 2, Place(1, start, start + 5), 0, 2, State.DONE, None, readings)


DATES = {"late": dating(160, 20), "young": dating(210, 30), "old": dating(-40, 50)}
GAPS = {"EX001": [gap(3, "ia", [3, 2])], "old": [gap(5, "li", [2])]}
CHECKS = {
    "late": [Check(CheckKind.PROVINCE, 0.25, "Dacia", "Roma")],
    "abroad": [Check(CheckKind.PROVINCE, 0.75, "Moesia superior", "Dacia")],
    "vague": [Check(CheckKind.PROVINCE, 0.875, "Roma", "Umbria")],
    "framed": [Check(CheckKind.DATE, 1, "180 to 250", "1 to 50")],
}

EXPECTED = {
    "Parallels within a province and a century": [("overlapping", 0.99, 190, 220, "Silvano")],
    "Undated stones by predicted date": [
        ("old", None, -40, -90, 10, "Vesta[- -]"),
        ("young", "Aquitania", 210, 180, 240, "Sub ascia"),
    ],
    "Provinces in dispute": [
        ("vague", "Roma", "Umbria", 0.875, "Dianae"),
        ("abroad", "Moesia superior", "Dacia", 0.75, "Libero"),
    ],
    "Who attests a formula": [
        ("Lugdunensis", 2, 150, 250, ["epitaph", "framed"]),
        ("Aquitania", 1, None, None, ["young"]),
    ],
    "Restorations that other stones bear out": [
        ("EX001", 1, "[- -]", "ia", 0.875, ["overlapping", "late"])
    ],
    "Provinces that write alike": [("Moesia superior", 3), ("Roma", 1)],
    "The epigraphic habit": [(150, 1), (160, 1.5), (170, 0.5)],
}


@pytest.fixture(scope="module")
def stones(server_url, migrated_template, store_of):
    def find(record, _):
        name = STONES[record.id - 1][0]
        return Findings(
            State.DONE,
            text=read_leiden(record.leiden).normal,
            date=DATES.get(name, dating(150, 60)),
            gaps=GAPS.get(name, []),
            checks=CHECKS.get(name, []),
            embedding=[12, record.id],
        )

    with new_database(server_url, migrated_template) as url, connected(url) as engine:
        store = store_of(engine)
        store.activate("first")
        with engine.begin() as db:
            db.exec_driver_sql(
                """INSERT INTO aeneas.inscription
                    (source, identifier, leiden, province, not_before, not_after)
                VALUES (%s, %s, %s, %s, %s, %s)""",
                [("other" if stone[0] == "same epitaph" else "test", *stone) for stone in STONES],
            )
        store.annotate(find)
        duplicates.link(engine)
        store.call(search_index.build)
        yield store


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_gives_its_rows(stones, heading):
    rows = stones.sql(RECIPES[heading])
    plain = [tuple(float(v) if isinstance(v, Decimal) else v for v in row) for row in rows]
    assert plain == EXPECTED[heading]


def test_no_recipe_is_overlooked():
    assert list(RECIPES) == list(EXPECTED)
