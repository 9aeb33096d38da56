"""The database's own records as evidence."""

from datetime import timedelta
from uuid import uuid4

import pytest

from aeneas_db.store import queue, witnesses
from aeneas_workers.job import Job
from aeneas_workers.registration import ensure_active_model

ASKED = "Deae [........] sacrum / Marcus Ulpius Verecundus veteranus / v(otum) s(olvit)"
WITNESSES = {
    "first": "Deae Zyrgonae sacrum / Iulia Prisca pro se et suis / posuit",
    "second": "Deae Zyrgonae sacrum / Titus Flavius Rufus ex visu / l(ibens) m(erito)",
}
HYPOTHESES = """
    SELECT letters, probability, attested_in FROM aeneas.restorations
    WHERE identifier = 'asked' ORDER BY rank
"""


@pytest.fixture
def annotate(engine):
    ensure_active_model(engine)
    job = Job(engine, timedelta(minutes=5))

    def annotate():
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            while not queue.is_empty(db):
                job.run(uuid4())

    return annotate


def cited(sql):
    return {row.letters: row.attested_in for row in sql(HYPOTHESES)}.get("zyrgonae")


def test_new_stones_count_after_a_refresh(engine, sql, insert, annotate):
    insert(asked=ASKED)
    annotate()
    insert(**WITNESSES)
    annotate()
    assert cited(sql) is None
    with engine.begin() as db:
        assert witnesses.refresh(db) == 1
    annotate()
    assert sorted(cited(sql)) == ["first", "second"]


def test_supplements_and_duplicates_attest_nothing(sql, insert, annotate):
    guesses = {name: text.replace("Zyrgonae", "[Zyrgonae]") for name, text in WITNESSES.items()}
    insert(asked=ASKED, **guesses)
    sql(
        "INSERT INTO aeneas.inscription (source, identifier, leiden) VALUES ('b', 'twin', :text)",
        text=ASKED.replace("[........]", "Zyrgonae"),
    )
    annotate()
    assert cited(sql) is None


def test_the_order_of_an_import_changes_nothing(sql, insert, annotate):
    editions, outcomes = {"asked": ASKED, **WITNESSES}, []
    for order in (list, reversed):
        sql("DELETE FROM aeneas.inscription")
        insert(**{name: editions[name] for name in order(editions)})
        annotate()
        outcomes.append((sql(HYPOTHESES), sql("SELECT decades FROM aeneas.dates ORDER BY 1")))
    assert outcomes[0] == outcomes[1]
