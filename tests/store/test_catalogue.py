import pytest
from sqlalchemy.exc import DBAPIError

from aeneas_db.errors import AeneasError
from aeneas_db.store import queue, results
from aeneas_db.store.findings import Findings, State
from servers import connected


@pytest.fixture
def annotated(store, model):
    store.insert("a")
    store.annotate(lambda *_: Findings(State.DONE, text="d m", embedding=[1, 2]))
    store.sql(
        "INSERT INTO aeneas.image VALUES ('digest', 'bytes', 'image/png', 1, 1, 'photograph')"
    )


@pytest.mark.parametrize(
    ("change", "revision", "normal_text"),
    [
        ("leiden = leiden, text = text, province = NULL", 1, "d m"),
        ("tm_id = 7, metadata = '[]', date_wording = 'late', identifier = 'b'", 1, "d m"),
        ("revision = 9", 1, "d m"),
        ("province = 'Dacia'", 2, "d m"),
        ("not_before = 1", 2, "d m"),
        ("not_after = 1", 2, "d m"),
        ("photograph_digest = 'digest'", 2, "d m"),
        ("leiden = 'Iovi'", 2, None),
        ("leiden = 'Iovi', text = 'iovi'", 2, "iovi"),
        ("text = NULL", 2, None),
    ],
)
def test_only_a_real_change_revises_and_queues(store, annotated, change, revision, normal_text):
    store.sql(f"UPDATE aeneas.inscription SET {change}")
    assert store.sql("SELECT revision, text FROM aeneas.inscription") == [(revision, normal_text)]
    assert store.call(queue.count_waiting) == revision - 1
    assert [*store.states().values()] == ["done" if revision == 1 else "waiting"]


def test_the_normal_text_cannot_be_edited(store, annotated):
    with pytest.raises(DBAPIError, match="update leiden instead"):
        store.sql("UPDATE aeneas.inscription SET text = 'iovi'")


@pytest.mark.parametrize(
    "removal", ["DELETE FROM aeneas.inscription", "TRUNCATE aeneas.inscription CASCADE"]
)
def test_removed_records_leave_nothing_behind(store, annotated, removal):
    store.insert("b")
    store.sql(removal)
    assert store.call(queue.count_waiting) == 0
    assert store.sql("SELECT 1 FROM aeneas.embedding UNION SELECT 1 FROM aeneas.annotation") == []


def test_a_writer_needs_rights_on_inscriptions_only(
    ordinary_role, as_role, migrated_url, store, store_of, annotated
):
    store.sql(f"GRANT USAGE ON SCHEMA aeneas TO {ordinary_role}")
    store.sql(f"GRANT SELECT, INSERT, UPDATE, DELETE ON aeneas.inscription TO {ordinary_role}")
    with connected(as_role(migrated_url)) as engine:
        writer = store_of(engine)
        writer.insert("b")
        writer.sql("UPDATE aeneas.inscription SET leiden = 'Iovi'")
        writer.sql("DELETE FROM aeneas.inscription WHERE identifier = 'a'")
    assert [(record.revision, record.leiden) for record in store.claim().records] == [(2, "Iovi")]


def test_an_identifier_must_name_one_record(store):
    store.insert("a", "b", source="edh")
    store.insert("a", source="edr")
    assert store.call(results.find_inscription, "b").source == "edh"
    assert store.call(results.find_inscription, "a", "edr").source == "edr"
    for arguments, message in [
        (["a"], r"several sources \(edh, edr\)"),
        (["c"], r'^There is no inscription "c"\.$'),
        (["b", "edr"], 'no inscription "b" in "edr"'),
        (["\0"], "NUL"),
    ]:
        with pytest.raises(AeneasError, match=message):
            store.call(results.find_inscription, *arguments)
