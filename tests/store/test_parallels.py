import numpy as np
import pytest
from sqlalchemy import text

from aeneas_db.errors import AeneasError
from aeneas_db.store import models, parallels, search_index
from aeneas_db.store.findings import Findings, State
from servers import connected, new_database

SIZE, INDEXED = 1200, 1000
# By id, which is the identifier too, and rounded as they are stored.
VECTORS = np.random.default_rng(0).normal(size=(SIZE + 1, 8)).astype(np.half).astype(float)


@pytest.fixture(scope="module")
def corpus_url(server_url, migrated_template, store_of):
    with new_database(server_url, migrated_template) as url:
        with connected(url) as engine:
            store = store_of(engine)
            store.activate("first", dimensions=8)
            for first, last in [(1, INDEXED), (INDEXED + 1, SIZE)]:
                store.call(search_index.build)
                store.sql(f"""
                    INSERT INTO aeneas.inscription
                        (source, identifier, leiden, province, not_before, not_after)
                    SELECT 'test', n, 'Iovi',
                        CASE WHEN n % 400 = 0 THEN 'Creta' WHEN n % 10 = 0 THEN 'Dacia' END,
                        n, n + 9
                    FROM generate_series({first}, {last}) n
                """)
                store.annotate(lambda one, _: Findings(State.DONE, embedding=VECTORS[one.id]))
            store.sql("ANALYZE")
        yield url


@pytest.fixture
def db(corpus_url):
    """A new session on the corpus, rolled back afterwards."""
    with connected(corpus_url) as engine, engine.connect() as db:
        yield db


def exact(target, ids, k):
    closeness = VECTORS @ target / np.linalg.norm(VECTORS, axis=1)
    return sorted(ids, key=lambda n: -closeness[n])[:k]


def ids_of(found):
    return [int(parallel.identifier) for parallel in found]


@pytest.mark.parametrize(
    ("k", "filters", "matching"),
    [
        (10, {}, range(2, SIZE + 1)),
        (150, {}, range(2, SIZE + 1)),  # in two rounds of the index
        (1100, {}, range(2, SIZE + 1)),
        (2**31 - 1, {}, range(2, SIZE + 1)),
        (20, {"province": "dACIA"}, [n for n in range(10, SIZE, 10) if n % 400]),
        (10, {"province": "Creta"}, [400, 800, 1200]),
        (10, {"province": "Atlantis"}, []),
        (50, {"not_before": 100, "not_after": 110}, range(91, 111)),
        (10, {"not_before": 600}, range(591, SIZE + 1)),
        (10, {"not_after": 3}, [2, 3]),
        (10, {"province": "Dacia", "not_before": 15, "not_after": 30}, [10, 20, 30]),
    ],
)
def test_the_k_best_come_whenever_k_match(db, k, filters, matching):
    found = parallels.of_record(db, "1", k, **filters)
    assert ids_of(found) == exact(VECTORS[1], matching, k)


def test_a_short_answer_from_the_index_is_made_up_by_an_exact_scan(db):
    others = f"ARRAY(SELECT generate_series(4::bigint, {SIZE}))"
    found = db.execute(
        text(f"SELECT * FROM aeneas.nearest(1, CAST(:target AS real[]), excluded => {others})"),
        {"target": VECTORS[0].tolist()},
    )
    assert ids_of(found) == exact(VECTORS[0], [1, 2, 3], 10)


def test_the_index_spares_a_scan_of_what_it_holds_and_leaves_settings_alone(db):
    db.execute(text("SET hnsw.ef_search = 7; SET enable_seqscan = off"))
    assert len(parallels.of_record(db, "1")) == 10
    read, breadth = db.execute(
        text("""
            SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)),
                current_setting('hnsw.ef_search')
            FROM pg_index WHERE indrelid = 'aeneas.embedding'::regclass
        """)
    ).one()
    assert SIZE - INDEXED < read < INDEXED / 2
    assert breadth == "7"


def test_an_unsaved_embedding_finds_its_neighbours(db):
    found = parallels.of_embedding(db, models.active_id(db), 3 * VECTORS[10], 3)
    assert ids_of(found) == exact(VECTORS[10], range(1, SIZE + 1), 3)
    assert found[0] == parallels.Parallel("test", "10", pytest.approx(1), "Iovi", "Dacia", 10, 19)


def test_duplicates_and_edited_records_are_left_out(db):
    duplicate, edited, *rest = exact(VECTORS[1], range(2, SIZE + 1), 7)
    db.execute(
        text(f"""
            CREATE OR REPLACE FUNCTION aeneas.duplicates_of(inscription_id bigint)
            RETURNS SETOF bigint LANGUAGE sql AS 'VALUES (inscription_id), ({duplicate})';
            UPDATE aeneas.inscription SET leiden = 'Iunoni' WHERE id = {edited}
        """)
    )
    assert ids_of(parallels.of_record(db, "1", 5)) == rest
    assert parallels.of_record(db, str(edited)) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"identifier": "absent"}, "no inscription"),
        ({"identifier": "1", "source": "absent"}, "no inscription"),
        ({"identifier": "1", "k": 0}, "at least 1"),
        ({"identifier": "1", "k": None}, "at least 1"),
        ({"identifier": "1", "k": 10**30}, "out of range"),
        ({"identifier": "1", "not_before": 100, "not_after": 50}, "later than"),
    ],
)
def test_mistakes_are_named(db, arguments, message):
    with pytest.raises(AeneasError, match=message):
        parallels.of_record(db, **arguments)


def test_a_date_open_at_one_end_overlaps_and_no_date_does_not(store, model):
    store.sql("""
        INSERT INTO aeneas.inscription (source, identifier, leiden, not_before, not_after)
        VALUES ('t', 'query', '', 1, 1), ('t', 'undated', '', NULL, NULL),
            ('t', 'after 100', '', 100, NULL), ('t', 'before 100', '', NULL, 100)
    """)
    store.annotate(lambda *_: Findings(State.DONE, embedding=[1, 1]))
    for years, expected in [
        ({"not_before": 200}, ["after 100"]),
        ({"not_after": 50}, ["before 100"]),
        ({"not_before": 90, "not_after": 110}, ["after 100", "before 100"]),
    ]:
        found = store.call(parallels.of_record, "query", **years)
        assert [parallel.identifier for parallel in found] == expected


def test_models_are_never_compared(store, model):
    store.insert("a", "b", "c")
    store.annotate(lambda record, _: Findings(State.DONE, embedding=[1, record.id]))
    store.activate("second", dimensions=3)
    store.annotate(lambda record, _: Findings(State.DONE, embedding=[1, 0, record.id % 2]))
    assert [found.identifier for found in store.call(parallels.of_record, "a")] == ["b", "c"]
    store.call(models.complete_switch)
    assert [found.identifier for found in store.call(parallels.of_record, "a")] == ["c", "b"]


def test_a_read_only_role_can_join_laterally(ordinary_role, db):
    db.execute(
        text(f"""
            GRANT USAGE ON SCHEMA aeneas TO {ordinary_role};
            GRANT SELECT ON ALL TABLES IN SCHEMA aeneas TO {ordinary_role};
            SET ROLE {ordinary_role}; SET TRANSACTION READ ONLY; SET search_path = ''
        """)
    )
    pairs = db.execute(
        text("""
            SELECT i.id, p.identifier::integer
            FROM aeneas.inscription i, LATERAL aeneas.parallels(i.identifier, k => 2) p
            WHERE i.id <= 20 ORDER BY i.id, p.similarity DESC
        """)
    )
    everything = set(range(1, SIZE + 1))
    assert pairs.all() == [
        (n, near) for n in range(1, 21) for near in exact(VECTORS[n], everything - {n}, 2)
    ]
