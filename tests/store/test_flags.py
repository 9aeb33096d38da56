import re
from pathlib import Path

import pytest

import reviewed
from aeneas_db.errors import AeneasError
from aeneas_db.store import decisions, flags
from aeneas_db.store.decisions import Answer, Choice
from aeneas_db.store.flags import Selection

MANUAL = Path(__file__).parents[2] / "docs" / "review.md"


@pytest.fixture
def store(store):
    reviewed.insert(store.engine)
    reviewed.annotate(store.engine)
    return store


def listed(store, **selection):
    return [flag.editor_reading for flag in store.call(flags.select, Selection(**selection))]


def decide(store, choice, reading=None):
    """On the most suspect of the open flags."""
    flag, *_ = store.call(flags.select, Selection())
    answer = Answer(flag.source, flag.identifier, flag.question, flag.turn, choice, reading)
    return store.call(decisions.decide, answer, "editor")


def test_the_queue_is_ordered_and_filtered(store):
    assert listed(store) == ["votam", "-30 to 30", "uet", "Noricum"]
    assert listed(store, kind="restoration") == ["votam", "uet"]
    assert listed(store, source="notes") == ["-30 to 30"]
    assert listed(store, province="noricum") == ["uet", "Noricum"]
    assert listed(store, not_before=30, not_after=101) == ["votam", "-30 to 30"]
    assert [store.call(flags.count, Selection(), most) for most in (3, 10)] == [3, 4]


def test_a_decided_flag_leaves_the_queue(store):
    kept = decide(store, Choice.KEPT)
    decide(store, Choice.DEFERRED)
    assert listed(store) == ["uet", "Noricum"]
    assert listed(store, including=kept.question) == ["votam", "uet", "Noricum"]
    assert listed(store, standing="decided") == ["votam"]
    assert listed(store, standing="deferred") == ["-30 to 30"]


def test_cursors_pass_through_equal_scores(store):
    store.sql("UPDATE aeneas.check_result SET score = 0.7")
    everything = store.call(flags.select, Selection())
    assert len(everything) == 9
    for seen, flag in enumerate(everything, 1):
        assert store.call(flags.select, Selection(after=flag.cursor)) == everything[seen:]


def test_a_threshold_applies_at_once_to_its_own_kind(store):
    store.call(flags.set_threshold, "restoration", 0.95)
    assert listed(store) == ["votam", "-30 to 30", "Noricum"]
    store.call(flags.set_threshold, "restoration", 0)
    assert listed(store, kind="restoration") == ["votam", "uet", "vixit"]
    assert store.sql("SELECT * FROM aeneas.queue") == []
    with pytest.raises(AeneasError, match="from 0 to 1"):
        store.call(flags.set_threshold, "date", float("nan"))


def test_a_changed_record_has_no_flags_until_it_is_annotated(store):
    store.sql("UPDATE aeneas.inscription SET leiden = 'Silvano' WHERE source = 'stones'")
    assert listed(store) == ["-30 to 30"]


def test_rates_by_source_editor_and_publication(store):
    for identifier, metadata in {
        "A1": '{"editor": "X", "bibliography": "CIL 03, 1; AE 1901, 2"}',
        "A2": '{"publication": "CIL 03, 2 = AE 1902, 3"}',
    }.items():
        statement = "UPDATE aeneas.inscription SET metadata = :metadata WHERE identifier = :name"
        store.sql(statement, metadata=metadata, name=identifier)
    decide(store, Choice.ACCEPTED, "votum")

    def supplements(grouping):
        rates = (
            rate for rate in store.call(flags.rates, grouping, 9) if rate.kind == "restoration"
        )
        return [(rate.name, rate.checked, rate.rate, rate.open, rate.accepted) for rate in rates]

    assert supplements("source") == [("stones", 2, 1, 1, 1), ("notes", 1, 0, 0, 0)]
    assert supplements("editor") == [("X", 1, 1, 0, 1)]
    assert supplements("publication") == [("CIL 03", 2, 1, 1, 1)]


def test_the_queries_of_the_manual_run(store):
    decide(store, Choice.ACCEPTED, "votum")
    queries = re.findall(r"```sql\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    still_open, accepted = map(store.sql, queries)
    assert [flag.suggestion for flag in still_open] == ["vit"]
    assert accepted == [("A1", "[votam]", "votum", "editor")]
