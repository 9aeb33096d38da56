from datetime import timedelta

import psycopg
from sqlalchemy import text

from aeneas_db.store import queue, results
from aeneas_db.store.findings import State
from servers import connected

LAPSED = timedelta(0)
HOUR = timedelta(hours=1)


def test_records_wait_for_the_first_model(store):
    store.insert("a")
    assert (store.claim(), store.call(queue.has_claimable)) == (None, False)
    model = store.activate("first")
    assert store.call(queue.has_claimable)
    claimed = queue.ClaimedRecord(1, 1, "D(is) M(anibus)", None, [model], None, None, None, True)
    assert store.claim().records == [claimed]
    assert (store.call(queue.has_claimable), store.call(queue.count_waiting)) == (False, 1)


def test_a_claim_brings_the_photograph(store, model):
    store.insert("a")
    store.sql("INSERT INTO aeneas.image VALUES ('key', 'pixels', 'image/png', 1, 1, 'photograph')")
    store.sql("UPDATE aeneas.inscription SET photograph_digest = 'key'")
    assert store.claim().records[0].photograph == b"pixels"


def test_listeners_hear_of_work_and_of_nothing_else(store, migrated_url):
    with psycopg.connect(migrated_url, autocommit=True) as listener:
        listener.execute(f"LISTEN {queue.CHANNEL}")
        store.insert("a", "b")
        store.sql("UPDATE aeneas.inscription SET tm_id = 1")
        store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi'")
        store.sql(f"NOTIFY {queue.CHANNEL}, 'end'")
        heard = [notice.payload for notice in listener.notifies(timeout=30, stop_after=3)]
    assert heard == ["", "", "end"]


def test_small_statements_go_before_bulk_loads_and_those_before_a_switch(store, model):
    store.insert("annotated")
    store.annotate()
    store.activate("second")
    store.insert(*map(str, range(101)))
    store.insert("new")
    store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi' WHERE id = 50")
    assert store.claim(3).ids == [2, 50, 103]
    assert 1 not in store.claim(99).ids
    assert store.claim().ids == [1]


def test_workers_claim_side_by_side(store, model):
    store.insert("a", "b", "c")
    with store.engine.begin() as db:
        assert queue.claim(db, 2, HOUR).ids == [1, 2]
        assert store.claim().ids == [3]
    assert store.claim() is None


def test_a_record_that_kills_workers_is_isolated_then_failed_then_retried(store, model):
    store.insert("innocent", "poison")
    assert store.claim(lease=LAPSED).ids == [1, 2]
    innocent = store.claim()
    assert innocent.ids == [1]
    store.write(innocent)
    assert [store.claim(lease=LAPSED).ids for _ in range(3)] == [[2], [2], [2]]

    store.insert("later")
    assert store.claim().ids == [3]
    failure = store.call(results.read, 2)
    assert failure.state == State.FAILED
    assert failure.reason == "gave up after 3 attempts on it alone: its worker died or stalled"

    assert store.call(queue.retry_failed) == 1
    assert store.states()["poison"] == "waiting"
    store.annotate()
    assert store.states()["poison"] == "done"
    assert store.call(queue.retry_failed) == 0


def test_giving_up_waits_its_turn_on_a_record_in_use(store, model):
    store.insert("poison")
    for _ in range(4):
        store.claim(lease=LAPSED)
    with store.uncommitted("UPDATE aeneas.inscription SET tm_id = 1"):
        assert store.claim() is None
    store.end_delays()
    assert (store.claim(), store.states()) == (None, {"poison": "failed"})


def test_an_edit_gives_a_suspect_a_fresh_start(store, model):
    store.insert("a", "b")
    store.claim(lease=LAPSED)
    store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi'")
    assert store.claim().ids == [1, 2]


def test_an_abandoned_batch_is_tried_again_at_once_and_its_cause_is_kept(store, model):
    store.insert("poison")
    for _ in range(4):
        store.call(queue.abandon, store.claim().token, "signal 11")
    assert store.claim() is None
    assert store.call(results.read, 1).reason.endswith("alone: signal 11")


def test_a_new_record_is_written_before_the_backfill_in_its_batch(store, model):
    store.insert(*map(str, range(200)))
    store.insert("new")
    urgent, rest = store.claim(10).parts()
    assert (urgent.ids, len(rest.ids)) == ([201], 9)
    assert (store.write(urgent), store.states()["new"]) == (1, "done")
    assert store.write(rest) == 9


def test_renewing_keeps_only_what_is_still_held(store, model):
    store.insert("a", "b")
    lapsed = store.claim(lease=LAPSED)
    taken = store.claim()
    store.call(queue.renew, lapsed, HOUR)
    assert store.claim() is None
    store.call(queue.abandon, lapsed.token, "late")
    assert (taken.ids, store.claim().ids, store.claim()) == ([1], [2], None)


def test_renewing_and_abandoning_pass_over_an_open_edit(store, model):
    store.insert("a", "b")
    claim = store.claim()
    with store.uncommitted("UPDATE aeneas.inscription SET leiden = 'Iovi' WHERE id = 1") as user:
        store.call(queue.renew, claim, HOUR)
        store.call(queue.abandon, claim.token, "crashed")
        assert store.claim().ids == [2]
        user.commit()
    assert store.claim().ids == [1]


def test_each_database_has_its_own_broker_queue(ordinary_role, store, server_url):
    with connected(server_url) as server, server.connect() as other:
        other.execute(text(f"SET ROLE {ordinary_role}"))
        assert queue.broker_queue_name(other) != store.call(queue.broker_queue_name)
    assert store.call(queue.broker_queue_name) == store.call(queue.broker_queue_name)
