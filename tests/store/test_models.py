import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from aeneas_db.errors import AeneasError
from aeneas_db.store import models, queue, results, search_index, status
from aeneas_db.store.findings import Findings, State


@pytest.fixture
def annotated(store, model):
    store.insert("a", "b")
    store.annotate(lambda *_: Findings(State.DONE, embedding=[1, 2]))


def shown(store):
    return set(store.sql("SELECT model, state FROM aeneas.annotations"))


def test_a_model_is_stored_once(store):
    content = bytes(range(256))
    model = store.call(models.add, "it's", content, 3, {"layers": 2})
    assert store.call(models.add, "it's", content, 3, {}) == model
    assert store.call(models.list_models) == [
        models.ListedModel(model, "it's", None, 256, {"layers": 2}, 0)
    ]
    assert store.call(models.load, model) == models.StoredModel("it's", content, None, None)
    assert (store.call(models.in_service), store.call(models.active_id)) == ([], None)


def test_mistakes_are_named(store, model):
    for call, message in [
        ((models.add, "first", b"other", 2, {}), 'already named "first"'),
        ((models.add, "wide", b"", 4001, {}), "4001 dimensions"),
        ((models.activate, "absent"), 'no model "absent"'),
        ((models.remove, "absent"), 'no model "absent"'),
        ((models.remove, "first"), "is the active model"),
        ((models.load, 99), "removed"),
        ((models.fix_embedding_statistics, 99, [0], [1]), "removed"),
    ]:
        with pytest.raises(AeneasError, match=message):
            store.call(*call)


def test_the_first_embedding_statistics_stand(store, model):
    fixed = ([0, 0.5], [1, 2])
    assert store.call(models.fix_embedding_statistics, model, *np.float32(fixed)) == fixed
    assert store.call(models.fix_embedding_statistics, model, [7, 7], [9, 9]) == fixed
    assert store.call(models.load, model).embedding_deviation == [1, 2]


def test_the_views_change_over_in_one_step(store, model, annotated):
    second = store.add_model("second", dimensions=3)
    assert store.call(models.activate, "second") is False
    assert store.call(models.in_service) == [model, second]
    for _ in "ab":
        assert store.call(models.complete_switch) is False
        store.write(store.claim(1), lambda *_: Findings(State.DONE, embedding=[1, 2, 3]))
        assert shown(store) == {("first", "done")}
    assert store.call(models.complete_switch) is True
    assert shown(store) == {("second", "done")}
    assert store.call(models.complete_switch) is False
    assert [listed.annotated for listed in store.call(models.list_models)] == [2, 2]

    assert store.call(models.activate, "first") is True  # its results are still current
    assert store.call(models.in_service) == [model]


def test_new_records_get_both_models_and_do_not_hold_a_switch(store, model, annotated):
    second = store.activate("second")
    store.annotate()
    store.insert("c")
    assert store.claim().records[0].model_ids == [model, second]
    assert store.call(models.complete_switch)


def test_activating_the_active_model_cancels_a_switch(store, model, annotated):
    store.activate("second")
    store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi' WHERE id = 2")
    assert store.call(models.activate, "first") is True
    assert [(record.id, record.model_ids) for record in store.claim().records] == [(2, [model])]


def test_a_third_model_replaces_the_incoming_one(store, annotated):
    store.activate("second")
    store.write(store.claim(1))
    third = store.activate("third")
    assert [record.model_ids for record in store.claim().records] == [[third], [third]]


def test_a_failure_of_the_new_model_holds_the_switch_until_it_is_retried(store, annotated):
    store.activate("second")
    store.write(store.claim(1), lambda *_: Findings(State.FAILED, "out of memory"))
    assert store.call(status.summarise).switch.waiting == 1
    store.annotate()
    assert not store.call(models.complete_switch)
    assert store.call(status.summarise).switch == status.Switch(
        "second", done=1, waiting=0, failed=1, failure_reasons=[("out of memory", 1)]
    )

    assert store.call(queue.retry_failed) == 1
    assert not store.call(models.complete_switch)
    assert shown(store) == {("first", "done")}
    store.annotate()
    assert store.call(models.complete_switch)


def test_a_failure_that_both_models_share_does_not_hold_the_switch(store, model):
    store.insert("a")
    store.annotate(lambda *_: Findings(State.FAILED, "unreadable"))
    store.activate("second")
    store.annotate(lambda *_: Findings(State.FAILED, "unreadable"))
    assert store.call(models.complete_switch)


def test_a_record_in_use_at_activation_is_caught_up_later(store, annotated):
    store.add_model("second")
    with store.uncommitted("UPDATE aeneas.inscription SET leiden = 'Iovi' WHERE id = 1"):
        store.call(models.activate, "second")
    store.annotate()
    assert not store.call(models.complete_switch)
    store.annotate()
    assert store.call(models.complete_switch)
    assert shown(store) == {("second", "done")}


def test_roles_cannot_change_under_a_batch_being_written(store, model):
    store.insert("a")
    claim = store.claim()
    with store.engine.begin() as worker, store.engine.connect() as other:
        results.write(worker, claim, {(1, model): Findings(State.DONE)})
        with pytest.raises(OperationalError, match="could not obtain lock"):
            other.execute(text("LOCK aeneas.model IN EXCLUSIVE MODE NOWAIT"))


def test_removing_a_model_frees_its_rows_and_its_index(store, annotated):
    assert store.call(search_index.build)
    store.activate("second")
    store.annotate()
    store.call(models.complete_switch)
    store.call(models.remove, "first")
    assert store.sql("SELECT * FROM aeneas.embedding") == []
    assert store.sql("SELECT * FROM pg_matviews") == []


def test_edits_and_switches_among_running_workers_lose_nothing(store, model):
    store.add_model("second")
    store.insert(*map(str, range(30)))
    chance = random.Random(0)

    def find(record, _):
        return Findings(State.DONE, text=record.leiden, embedding=[1, record.id])

    def work():
        if claim := store.claim(4):
            store.write(claim, find)
        store.call(models.complete_switch)

    def edit(step, ids):
        with store.engine.begin() as db:
            for record in ids:
                db.execute(
                    text(f"UPDATE aeneas.inscription SET leiden = {step} WHERE id = {record}")
                )
            db.execute(text(f"DELETE FROM aeneas.inscription WHERE id = {ids[0]} AND id % 7 = 0"))
        store.insert(f"new {step}")

    with ThreadPoolExecutor(3) as workers, ThreadPoolExecutor(1) as user:
        jobs = []
        for step in range(40):
            jobs.append(user.submit(edit, step, chance.sample(range(1, 31), 3)))
            jobs += [workers.submit(work), workers.submit(work)]
            if step % 4 == 0:
                name = chance.choice(["first", "second"])
                jobs.append(workers.submit(store.call, models.activate, name))
    for job in jobs:
        job.result()

    store.call(models.activate, "second")
    store.end_delays()
    store.annotate(find)
    store.call(models.complete_switch)
    assert shown(store) == {("second", "done")}
    assert store.sql("SELECT id FROM aeneas.inscription WHERE text IS DISTINCT FROM leiden") == []
    assert store.call(queue.count_waiting) == 0


def test_the_sample_of_editions_ignores_the_order_of_import(store):
    samples = []
    for order in ("ASC", "DESC"):
        store.sql("DELETE FROM aeneas.inscription")
        store.sql(f"""
            INSERT INTO aeneas.inscription (source, identifier, leiden)
            SELECT 'test', n, n FROM generate_series(1, 200) n ORDER BY n {order}
        """)
        samples.append([int(edition) for edition in store.call(models.sample_editions, 20)])
    assert samples[0] == samples[1]
    assert len(set(samples[0])) == 20
    assert max(samples[0]) - min(samples[0]) > 100
