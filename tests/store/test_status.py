from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.store import status
from aeneas_db.store.findings import Findings, Gap, State

NOTHING = dict.fromkeys(State, 0)


def test_an_empty_database(store):
    assert store.call(status.summarise) == status.Status(NOTHING, {}, [], [], None, None, 0, 0)


def test_counts_and_reasons(store, model):
    gaps = [Gap(LacunaKind.UNKNOWN, None, Place(1, 0, 3), 0, 1, s) for s in ("done", "skipped")]
    found = {
        1: Findings(State.DONE, gaps=gaps),
        2: Findings(State.SKIPPED, "Greek"),
        3: Findings(State.SKIPPED, "too short"),
        4: Findings(State.SKIPPED, "too short"),
        5: Findings(State.FAILED, "unreadable"),
    }
    store.insert("a", "b", "c", source="edh")
    store.insert("a", "b", source="edr")
    store.annotate(lambda record, _: found[record.id])
    store.insert("c", source="edr")
    assert store.call(status.summarise) == status.Status(
        states={State.WAITING: 1, State.DONE: 1, State.SKIPPED: 3, State.FAILED: 1},
        sources={
            "edh": NOTHING | {State.DONE: 1, State.SKIPPED: 2},
            "edr": NOTHING | {State.WAITING: 1, State.SKIPPED: 1, State.FAILED: 1},
        },
        skip_reasons=[("too short", 2), ("Greek", 1)],
        failure_reasons=[("unreadable", 1)],
        active_model="first",
        switch=None,
        gaps=2,
        gaps_restored=1,
    )
