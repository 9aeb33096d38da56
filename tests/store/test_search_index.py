import time

import pytest
from sqlalchemy import text

from aeneas_db.store import parallels, search_index
from aeneas_db.store.findings import Findings, State

SIZE = 100


def add(store, *numbers):
    """Records that are the more alike the closer their numbers are."""
    store.insert(*map(str, numbers))
    annotate(store)


def annotate(store):
    numbers = dict(store.sql("SELECT id, identifier::real FROM aeneas.inscription"))
    store.annotate(lambda record, _: Findings(State.DONE, embedding=[SIZE, numbers[record.id]]))


def nearest(db):
    return [parallel.identifier for parallel in parallels.of_record(db, "0", 2)]


def state(store):
    return store.sql("SELECT indexed, unindexed, outdated FROM aeneas.search_indexes")[0]


def copies(store):
    return [name for (name,) in store.sql("SELECT matviewname FROM pg_matviews ORDER BY 1")]


@pytest.fixture
def indexed(store, model):
    add(store, *range(0, 10 * SIZE, 10))
    assert store.call(search_index.build)


def test_an_index_is_built_anew_when_enough_has_been_written(store, indexed):
    add(store, 1, 2)
    assert (state(store), store.call(search_index.build)) == ((SIZE, 2, False), False)
    assert store.call(nearest) == ["1", "2"]
    add(store, 3)
    assert (state(store), store.call(search_index.build)) == ((SIZE, 3, True), True)
    assert (state(store), copies(store)) == ((SIZE + 3, 0, False), ["search_index_103"])
    assert store.call(nearest) == ["1", "2"]


def test_no_index_is_built_while_a_batch_may_be_on_its_way(store, model):
    add(store, 0)
    store.insert("1")
    claim = store.claim()
    assert not store.call(search_index.is_due)
    store.write(claim)
    assert store.call(search_index.is_due)


def test_a_build_makes_no_writer_reader_or_other_build_wait(store, indexed):
    add(store, 1, 2, 3)
    with store.engine.begin() as builder, store.engine.connect() as reader:
        assert nearest(reader) == ["1", "2"]
        assert search_index.build(builder)
        assert not store.call(search_index.build)
        store.call(lambda db: db.execute(text("DELETE FROM aeneas.inscription WHERE id = 101")))
        add(store, -1)
        assert store.call(nearest) == ["-1", "2"]
    assert store.call(nearest) == ["-1", "2"]
    assert copies(store) == ["search_index_100", "search_index_103"]
    add(store, 4, 5)
    assert store.call(search_index.build)
    assert copies(store) == ["search_index_106"]


def test_a_snapshot_that_is_older_than_the_index_misses_nothing(store, indexed):
    add(store, 1, 2, 3)
    with store.engine.connect().execution_options(isolation_level="REPEATABLE READ") as reader:
        reader.execute(text("SELECT 1"))
        assert store.call(search_index.build)
        assert nearest(reader) == ["1", "2"]


def test_a_replaced_embedding_is_found_once_and_in_its_new_place(store, indexed):
    store.sql("UPDATE aeneas.inscription SET identifier = '999' WHERE identifier = '10'")
    store.sql("UPDATE aeneas.inscription SET leiden = 'Iovi' WHERE identifier IN ('999', '20')")
    annotate(store)
    assert store.call(nearest) == ["20", "30"]


def test_a_truncated_catalogue_is_not_taken_for_the_indexed_one(store, indexed):
    store.sql("TRUNCATE aeneas.inscription RESTART IDENTITY CASCADE")
    add(store, *range(SIZE - 1, -1, -1))
    assert store.call(nearest) == ["1", "2"]
    assert store.call(search_index.is_due)


@pytest.mark.parametrize(
    "loss", ["DROP MATERIALIZED VIEW {}", "REFRESH MATERIALIZED VIEW {} WITH NO DATA"]
)
def test_a_lost_index_is_done_without_and_built_again(store, indexed, loss):
    store.sql(loss.format("aeneas.search_index_100"))
    assert (state(store), store.call(nearest)) == ((0, SIZE, True), ["10", "20"])
    assert store.call(search_index.build)
    assert state(store) == (SIZE, 0, False)


def test_readers_of_embeddings_may_use_a_later_index(ordinary_role, store, model):
    store.sql(f"GRANT USAGE ON SCHEMA aeneas TO {ordinary_role}")
    store.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA aeneas TO {ordinary_role}")
    add(store, 0, 10)
    store.call(search_index.build)
    with store.uncommitted(f"SET LOCAL ROLE {ordinary_role}") as reader:
        assert reader.scalar(text("SELECT aeneas.ask_search_index(2, '[1,1]', 5)")) == [2, 1]


def keep_up(store, indexer):
    while store.call(indexer.keep_up):
        time.sleep(0.01)


def test_the_indexer_is_busy_until_the_index_is_up_to_date(store, model):
    add(store, 0, 10)
    keep_up(store, search_index.Indexer(store.engine))
    assert state(store) == (2, 0, False)


def test_the_indexer_reports_a_failure_and_rests(store, model, caplog):
    add(store, 0, 10)
    store.sql("UPDATE aeneas.model SET dimensions = 3")
    keep_up(store, search_index.Indexer(store.engine))
    assert "could not index the embeddings" in caplog.text
    assert state(store) == (0, 2, True)
