from dataclasses import replace
from datetime import timedelta

import pytest

from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.errors import AeneasError
from aeneas_db.store import models, queue, results
from aeneas_db.store.findings import Dating, Findings, Gap, Hypothesis, RankedProvince, State

VIEWS = ["dates", "provinces", "gaps", "restorations", "saliency"]
EDITION = "Iu[- -]a / [6]"
READINGS = [Hypothesis("li", 0.5), Hypothesis("ni", 0.25)]
FULL = Findings(
    State.DONE,
    text="iu--a #",
    date=Dating(mean=-12, median=5, low=-40, high=30, decades=[0.00625] * 160),
    provinces=[RankedProvince("Roma", 0.75), RankedProvince("Dacia", 0.25)],
    gaps=[
        Gap(LacunaKind.COUNTED, 2, Place(1, 2, 7), 2, 4, State.DONE, hypotheses=READINGS),
        Gap(LacunaKind.LINES, None, Place(2, 11, 14), 6, 7, State.SKIPPED, "whole lines"),
    ],
    saliency={"date": [0.5] * 7, "province": [0.125] * 7},
    embedding=[0.5, -2.0],
)


@pytest.fixture
def claim(store, model):
    store.insert("a", "b")
    return store.claim()


def test_findings_read_back_as_written(store, claim):
    written = {1: FULL, 2: Findings(State.SKIPPED, "not Latin", "χαῖρε \"'\\")}
    assert store.call(results.read, 1) == Findings(State.WAITING)
    assert store.write(claim, lambda record, _: written[record.id]) == 2
    assert {record: store.call(results.read, record) for record in written} == written
    assert store.call(queue.count_waiting) == 0
    with pytest.raises(AeneasError, match="no inscription"):
        store.call(results.read, 3)


def test_the_views_count_from_one(store, model):
    store.insert("a")
    store.sql("UPDATE aeneas.inscription SET leiden = :edition", edition=EDITION)
    store.annotate(lambda *_: FULL)
    assert store.sql("""
        SELECT gap, line, substr(leiden, edition_start, edition_length),
            substr(text, text_start, text_length)
        FROM aeneas.gaps JOIN aeneas.inscription USING (source, identifier) ORDER BY gap
    """) == [(1, 1, "[- -]", "--"), (2, 2, "[6]", "#")]
    assert store.sql("SELECT gap, rank, letters, attested_in, model FROM aeneas.restorations") == [
        (1, 1, "li", [], "first"),
        (1, 2, "ni", [], "first"),
    ]
    assert store.sql("SELECT province FROM aeneas.provinces WHERE rank = 1") == [("Roma",)]


def test_an_edit_hides_old_results_until_new_ones_replace_them(store, claim):
    store.write(claim, lambda *_: FULL)
    store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi'")
    assert [store.sql(f"SELECT * FROM aeneas.{view}") for view in VIEWS] == [[]] * len(VIEWS)
    assert store.call(results.read, 1) == Findings(State.WAITING)
    shorter = Findings(State.DONE, text="iovi", provinces=[RankedProvince("Raetia", 1)])
    store.annotate(lambda *_: shorter)
    assert store.call(results.read, 1) == shorter


def test_an_imported_text_is_kept(store, claim):
    store.sql("UPDATE aeneas.inscription SET text = 'd m' WHERE id = 1")
    store.write(claim, lambda *_: FULL)
    assert store.sql("SELECT text FROM aeneas.inscription ORDER BY id") == [("d m",), (FULL.text,)]


@pytest.mark.parametrize("unstorable", [float("nan"), float("inf"), 1e5])
def test_extreme_numbers_do_not_fail_the_batch(store, claim, unstorable):
    written = {
        1: replace(FULL, saliency={"date": [1e-300, 1e-44]}, embedding=[1e-9, 0.0]),
        2: replace(FULL, embedding=[unstorable, 1.0]),
    }
    store.write(claim, lambda record, _: written[record.id])
    tiny, broken = store.call(results.read, 1), store.call(results.read, 2)
    assert (tiny.saliency, tiny.embedding) == ({"date": [0, 1e-44]}, None)
    assert (broken.state, broken.date) == (State.FAILED, None)
    assert "not finite" in broken.reason


@pytest.mark.parametrize(
    ("change", "states"),
    [
        ("UPDATE aeneas.inscription SET leiden = 'Iovi'", {"a": "waiting", "b": "done"}),
        ("DELETE FROM aeneas.inscription", {"b": "done"}),
    ],
)
def test_a_record_that_changed_meanwhile_is_not_written(store, claim, change, states):
    store.sql(f"{change} WHERE id = 1")
    assert store.write(claim, lambda *_: FULL) == 1
    assert store.states() == states
    assert store.call(queue.has_claimable) == ("a" in states)


def test_a_claim_that_passed_to_another_worker_writes_nothing(store, model):
    store.insert("a")
    lapsed, taken = store.claim(lease=timedelta(0)), store.claim()
    assert [store.write(lapsed), store.write(taken), store.write(taken)] == [0, 1, 0]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE aeneas.inscription SET tm_id = 1",
        "UPDATE aeneas.inscription SET leiden = 'Iovi'",
        "DELETE FROM aeneas.inscription",
    ],
)
def test_an_open_transaction_is_not_waited_for_and_loses_nothing(store, claim, change):
    with store.uncommitted(f"{change} WHERE id = 1"):
        assert store.write(claim, lambda *_: FULL) == 1
    store.end_delays()
    store.annotate()
    assert store.states() == {"a": "done", "b": "done"}


def test_a_record_in_use_goes_back_with_a_delay_and_no_blame(store, claim):
    with store.uncommitted("UPDATE aeneas.inscription SET tm_id = 1"), store.engine.begin() as db:
        assert results.write(db, claim, {}) == 0
        assert not queue.has_claimable(db)
    assert store.sql("SELECT DISTINCT claim, attempts FROM aeneas.queue") == [(None, 0)]


def test_a_model_that_came_in_during_the_batch_still_gets_its_records(store, claim):
    second = store.activate("second")
    store.write(claim)
    assert [record.model_ids for record in store.claim().records] == [[second], [second]]


def test_findings_of_a_removed_model_are_dropped(store, claim):
    store.write(claim)
    store.activate("second")
    catching_up = store.claim()
    store.call(models.remove, "second")
    assert (store.write(catching_up), store.call(queue.count_waiting)) == (0, 0)


def test_workers_do_not_wait_for_each_other(store, model):
    store.insert("a", "b", "c")
    store.write(store.claim(1), lambda *_: FULL)  # which gives the provinces their codes
    first, second = store.claim(1), store.claim(1)
    with store.engine.begin() as uncommitted:
        results.write(uncommitted, first, {(2, model): FULL})
        assert store.write(second, lambda *_: FULL) == 1


def test_a_lookup_by_identifier_scans_no_large_table(store, model):
    store.insert(*map(str, range(1000)))
    store.annotate(lambda *_: replace(FULL, embedding=None))
    store.sql("ANALYZE")
    for view in ["annotations", *VIEWS]:
        plan = store.sql(f"EXPLAIN SELECT * FROM aeneas.{view} WHERE identifier = '7'")
        scanned = {line.split("Seq Scan on ")[1].split()[0] for (line,) in plan if "Seq S" in line}
        assert scanned <= {"model", "province_name"}, view
