from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import DBAPIError

import reviewed
from aeneas_db.errors import AeneasError
from aeneas_db.store import decisions, models
from aeneas_db.store.decisions import Answer, Choice, ConflictError
from aeneas_db.store.typed_readings import normalise


@pytest.fixture
def store(store):
    reviewed.insert(store.engine)
    reviewed.annotate(store.engine)
    return store


def answer(store, kind, choice, reading=None, comment=None):
    asked = next(q for q in store.call(decisions.questions, "stones", "A1") if q.kind == kind)
    return Answer("stones", "A1", asked.question, asked.turn, Choice(choice), reading, comment)


def decide(store, *arguments):
    return store.call(decisions.decide, answer(store, *arguments), "editor")


def standing(store):
    return store.sql("SELECT decision FROM aeneas.flags WHERE identifier = 'A1'")[0].decision


def changes(store):
    return store.sql("""
        SELECT kind, substr(leiden, edition_start, edition_length), editor_reading, reading
        FROM aeneas.accepted_changes JOIN aeneas.inscription i ON i.id = inscription_id ORDER BY 1
    """)


def test_a_decision_records_who_and_about_what(store):
    made = decide(store, "restoration", "accepted", "votum", " as on A2 ")
    assert (made.editor, made.model, made.comment) == ("editor", "first", "as on A2")
    assert (made.leiden, made.suggestion) == (reviewed.RECORDS[0][2], "votum")
    assert standing(store) == "accepted"


def test_readings_of_every_kind_become_changes(store):
    decide(store, "restoration", "typed", "[Vota]")
    decide(store, "gap", "accepted", "merito")
    decide(store, "date", "typed", "3rd century")
    decide(store, "province", "typed", "Lower Moesia")
    assert changes(store) == [
        ("date", None, "101 to 200", "201 to 300"),
        ("gap", "[- - -]", "#", "merito"),
        ("province", None, "Dacia", "Moesia inferior"),
        ("restoration", "[votam]", "votam", "vota"),
    ]


def test_undo_is_a_new_row_that_reopens_the_flag(store):
    decide(store, "restoration", "accepted", "votum")
    decide(store, "restoration", "undone")
    assert (standing(store), changes(store)) == (None, [])
    with pytest.raises(ConflictError, match="no such decision"):
        decide(store, "restoration", "undone")
    decide(store, "restoration", "kept", "ignored")
    past = store.call(decisions.history, "stones", "A1")
    assert [(each.decision, each.reading, each.stands) for each in past] == [
        ("kept", None, True),
        ("undone", None, False),
        ("accepted", "votum", False),
    ]


def test_the_database_refuses_to_change_decisions(store):
    decide(store, "restoration", "kept")
    for statement in ("UPDATE {} SET editor = 'other'", "DELETE FROM {}", "TRUNCATE {}"):
        with pytest.raises(DBAPIError, match="can only be added"):
            store.sql(statement.format("aeneas.decision"))


def test_decisions_outlive_their_record_and_their_model(store):
    decide(store, "restoration", "accepted", "votum")
    store.sql("TRUNCATE aeneas.inscription CASCADE")
    reviewed.insert(store.engine)
    assert len(changes(store)) == 1  # even before it is annotated again
    reviewed.annotate(store.engine)
    reviewed.annotate(store.engine, "second", {"votam": (0.9, "vota")})
    store.call(models.remove, "first")
    assert store.sql("SELECT model, suggestion, decision, reading FROM aeneas.flags") == [
        ("second", "vota", "accepted", "votum")
    ]


def test_a_flag_comes_back_only_if_what_it_is_about_changed(store):
    decide(store, "restoration", "accepted", "votum")
    decide(store, "date", "typed", "201-300")
    decide(store, "province", "typed", "Noricum")
    store.sql("UPDATE aeneas.inscription SET not_after = 250")
    reviewed.annotate(store.engine)
    assert [change.kind for change in changes(store)] == ["province", "restoration"]
    assert standing(store) == "accepted"

    stale = answer(store, "gap", "kept")
    store.sql("UPDATE aeneas.inscription SET leiden = leiden || ' m(erito)'")
    reviewed.annotate(store.engine)
    assert (standing(store), changes(store)) == (None, [])
    assert all(each.outdated for each in store.call(decisions.history, "stones", "A1"))
    with pytest.raises(ConflictError, match="changed"):
        store.call(decisions.decide, stale, "editor")


def test_of_two_editors_at_once_the_second_is_told_of_the_first(store):
    first, second = answer(store, "restoration", "kept"), answer(store, "restoration", "deferred")
    with ThreadPoolExecutor() as pool:
        with store.engine.begin() as db:
            decisions.decide(db, first, "one")
            racing = pool.submit(store.call, decisions.decide, second, "other")
            while not (racing.done() or store.sql("SELECT FROM pg_locks WHERE NOT granted")):
                store.sql("SELECT pg_sleep(0.01)")
        with pytest.raises(ConflictError, match=r"one answered this question first \(kept\)"):
            racing.result()
    assert store.sql("SELECT editor FROM aeneas.decision") == [("one",)]


def test_only_a_present_suggestion_can_be_accepted(store):
    with pytest.raises(ConflictError, match="does not now suggest"):
        decide(store, "restoration", "accepted", "vota")
    with pytest.raises(AeneasError, match="keep it instead"):
        decide(store, "restoration", "typed", "VOTAM")
    assert standing(store) is None


@pytest.mark.parametrize(
    ("kind", "typed", "reading"),
    [
        ("gap", " V(otum)  s(olvit) ", "v s"),
        ("restoration", "fīliō·suo", "filio suo"),
        ("date", "27 BC to AD 14", "-27 to 14"),
        ("date", "-80 to -40", "-80 to -40"),
        ("date", "212", "212 to 212"),
        ("province", "britain", "Britannia"),
    ],
)
def test_typed_readings_are_normalised(kind, typed, reading):
    assert normalise(kind, typed) == reading


@pytest.mark.parametrize(
    ("kind", "typed", "complaint"),
    [
        ("gap", " ", "Type the reading"),
        ("gap", "vo[- - -]", "no gap"),
        ("gap", "(votum)", "letters that stood"),
        ("restoration", "annos 30", "not understood"),
        ("date", "after 200", "two ends"),
        ("province", "Atlantis", "not one of"),
    ],
)
def test_other_readings_are_refused(kind, typed, complaint):
    with pytest.raises(AeneasError, match=complaint):
        normalise(kind, typed)
