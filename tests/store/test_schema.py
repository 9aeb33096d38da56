import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import text

from aeneas_db.errors import AeneasError
from aeneas_db.store import migrating, results, schema
from aeneas_db.store.findings import Findings, State
from servers import connected

CHECKOUT = Path(__file__).parents[2]


def test_the_declared_tables_are_the_migrated_ones(engine, capsys):
    config = migrating.alembic_config(engine)
    config.stdout = sys.stdout
    command.check(config)
    assert "No new upgrade operations" in capsys.readouterr().out


def test_the_revisions_files_are_named_in_their_order():
    scripts = ScriptDirectory.from_config(migrating.alembic_config())
    assert [script.revision for script in scripts.walk_revisions()] == schema.REVISIONS[::-1]


def test_every_table_view_and_function_is_described(engine):
    with engine.connect() as db:
        undescribed = db.scalars(
            text("""
                SELECT relname FROM pg_class
                WHERE relnamespace = 'aeneas'::regnamespace AND relkind IN ('r', 'v')
                    AND obj_description(oid, 'pg_class') IS NULL
                UNION ALL
                SELECT proname FROM pg_proc
                WHERE pronamespace = 'aeneas'::regnamespace
                    AND obj_description(oid, 'pg_proc') IS NULL
            """)
        ).all()
    assert undescribed == []


def test_every_public_column_is_described_unless_its_name_says_it_all(engine):
    with engine.connect() as db:
        undescribed = db.scalars(
            text("""
                SELECT attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                WHERE relnamespace = 'aeneas'::regnamespace AND attnum > 0
                    AND relname IN ('inscription', 'model', 'queue', 'annotations', 'dates',
                        'provinces', 'gaps', 'restorations', 'saliency')
                    AND col_description(c.oid, attnum) IS NULL
            """)
        ).all()
    keys = {"id", "inscription_id", "source", "identifier", "name", "model"}
    assert set(undescribed) == keys | {"annotated_at", "province", "probability"}


def test_alembic_and_the_product_can_migrate_at_once(database_url):
    alembic = subprocess.Popen(
        [sys.executable, "-m", "alembic", "upgrade", "head"],
        cwd=CHECKOUT,
        env={**os.environ, "AENEAS_DATABASE_URL": database_url},
    )
    with connected(database_url) as engine, ThreadPoolExecutor() as pool:
        with engine.begin() as first:
            migrating.prepare(first)
            others = [pool.submit(migrating.migrate, engine) for _ in range(2)]
            queued = text(
                "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            )
            while first.scalar(queued) < 2 and alembic.poll() is None:
                first.execute(text("SELECT pg_sleep(0.05)"))
        assert [other.result() for other in others] == [None, None]
        assert alembic.wait() == 0
        schema.require_current(engine)


def test_an_empty_database_is_refused(database_url):
    with connected(database_url) as engine, pytest.raises(AeneasError, match="aeneas-db migrate"):
        schema.require_current(engine)


def test_an_older_schema_is_refused(engine, monkeypatch):
    monkeypatch.setattr(schema, "REVISIONS", [*schema.REVISIONS, "9999"])
    with pytest.raises(AeneasError, match=r"older .* `aeneas-db migrate`"):
        schema.require_current(engine)


@pytest.mark.parametrize("action", [schema.require_current, migrating.migrate])
def test_a_newer_schema_is_refused(engine, action):
    with engine.begin() as db:
        db.execute(text("UPDATE aeneas.alembic_version SET version_num = '9999'"))
    with pytest.raises(AeneasError, match=r"newer .*pip install --upgrade"):
        action(engine)


def test_an_ordinary_role_is_told_what_to_ask_for_and_needs_no_more(
    ordinary_role, as_role, database_url, store_of
):
    with connected(database_url) as superuser, connected(as_role(database_url)) as engine:
        for _ in ("schema", "extension"):
            with pytest.raises(AeneasError, match="have a superuser run `CREATE") as refusal:
                migrating.migrate(engine)
            store_of(superuser).sql(str(refusal.value).split("`")[1])
        migrating.migrate(engine)
        assert parallels_of_a_new_record(store_of(engine)) == [("b",)]


@pytest.mark.parametrize(
    "set_up",
    [
        'CREATE SCHEMA "Odd place"; CREATE EXTENSION vector SCHEMA "Odd place"',
        "DROP SCHEMA public",
    ],
)
def test_pgvector_may_be_off_the_search_path(database_url, store_of, set_up):
    with connected(database_url) as engine:
        store_of(engine).sql(set_up)
        migrating.migrate(engine)
        assert parallels_of_a_new_record(store_of(engine)) == [("b",)]


@pytest.mark.parametrize(
    ("offered", "advice"),
    [("'other', '1.0'", "postgresql-[0-9]+-pgvector"), ("'vector', '0.4.4'", "install a newer")],
)
def test_a_server_without_a_usable_pgvector_says_what_to_install(database_url, offered, advice):
    with connected(database_url) as engine, engine.begin() as db:
        db.execute(
            text(f"""
                CREATE TEMPORARY VIEW pg_available_extensions
                (name, default_version, installed_version) AS SELECT {offered}, NULL
            """)
        )
        with pytest.raises(AeneasError, match=advice):
            migrating.prepare(db)


def parallels_of_a_new_record(store):
    store.activate("first")
    store.insert("a", "b")
    store.annotate(lambda record, _: Findings(State.DONE, embedding=[1.0, record.id]))
    store.engine.dispose()  # a new session has not loaded pgvector
    assert store.call(results.read, 1).embedding == [1, 1]
    return store.sql("SELECT identifier FROM aeneas.parallels('a')")
