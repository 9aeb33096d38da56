from dataclasses import replace
from uuid import uuid4

import pytest

from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.store import status, workers
from aeneas_db.store.findings import Findings, Gap, State

NOTHING = dict.fromkeys(State, 0)
IDLE = status.Work(queued=0, rate=0, seconds_left=None, workers=[])


def test_an_empty_database(store):
    assert store.call(status.summarise) == status.Status(
        NOTHING, {}, [], [], None, None, 0, 0, IDLE
    )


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
        work=replace(IDLE, queued=1),
    )


def test_the_rate_and_the_time_left(store, model):
    store.insert(*map(str, range(100)))
    store.write(store.claim(30))
    store.sql("UPDATE aeneas.annotation SET annotated_at = now() - interval '40 seconds'")
    store.write(store.claim(20))
    assert store.call(status.summarise).work.seconds_left is None  # no worker is running

    store.call(workers.report, uuid4(), 3)
    work = store.call(status.summarise).work
    assert (work.queued, [worker.processes for worker in work.workers]) == (50, [3])
    assert work.rate == pytest.approx(20 / 40, rel=0.2)
    assert work.seconds_left == round(50 / work.rate)


def test_a_worker_leaves_the_roll_when_it_stops_or_falls_silent(store):
    polite, killed = uuid4(), uuid4()
    for worker in (polite, killed, polite):
        store.call(workers.report, worker, 1)
    store.call(workers.sign_off, polite)
    assert len(store.call(workers.alive)) == 1
    store.sql("UPDATE aeneas.worker SET seen_at = now() - interval '1 minute'")
    assert store.call(workers.alive) == []
