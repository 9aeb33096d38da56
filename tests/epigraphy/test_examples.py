import csv
from pathlib import Path

import pytest

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.epigraphy.text import LacunaKind

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def examples():
    with (EXAMPLES / "inscriptions.csv").open(encoding="utf-8", newline="") as table:
        rows = [(r["identifier"], r["leiden"], r["province"]) for r in csv.DictReader(table)]
    for path in EXAMPLES.glob("*.xml"):
        (document,) = read_epidoc(path.read_bytes())
        assert document.problems == ()
        rows.append((document.identifier, document.leiden, document.places[0]))
    return [(identifier, read_leiden(leiden), place) for identifier, leiden, place in rows]


def test_every_example_is_understood(examples):
    assert sorted(row[0] for row in examples) == [f"EX{number:03}" for number in range(1, 38)]
    for identifier, text, province in examples:
        assert text.problems == (), identifier
        assert match_province(province), identifier


def test_the_examples_show_every_kind_of_loss(examples):
    assert {gap.kind for _, text, _ in examples for gap in text.lacunae} == set(LacunaKind)
