import pytest

import reviewed
from aeneas_db.store import accounts, attachments, decisions, search_index
from aeneas_db.store.decisions import Answer, Choice
from servers import connected, sql

ATTACH = "attach own --id number --text edition"
OWN_TABLE = "CREATE TABLE own AS SELECT 1 AS number, text 'D(is) M(anibus)' AS edition"


def contents(url):
    """The rows of every table, and the indexes, triggers and public functions."""
    with connected(url) as engine:
        tables = sql(engine, "SELECT tablename FROM pg_tables WHERE schemaname = 'aeneas'")
        rows = {
            name: sql(engine, f"SELECT t::text FROM aeneas.{name} t ORDER BY 1")
            for (name,) in tables
        }
        definitions = """
            SELECT indexdef FROM pg_indexes WHERE schemaname = 'aeneas'
            UNION ALL SELECT tgname FROM pg_trigger WHERE NOT tgisinternal
            UNION ALL SELECT proname FROM pg_proc WHERE pronamespace::regnamespace::text = 'aeneas'
                AND has_function_privilege('public', oid, 'EXECUTE')
            ORDER BY 1
        """
        return rows | {"definitions": sql(engine, definitions)}


def execute(url, statement):
    with connected(url) as engine:
        return sql(engine, statement)


@pytest.fixture
def url(engine, migrated_url):
    """A database with records, an image, a model, results, a decision and an account."""
    reviewed.insert(engine)
    sql(
        engine,
        """WITH image AS (
            INSERT INTO aeneas.image
            VALUES (sha256(:content), :content, 'image/tiff', 60, 40, 'drawing') RETURNING digest
        )
        INSERT INTO aeneas.inscription_image SELECT 1, digest, 'A1.tif', 0 FROM image""",
        content=reviewed.image_file(),
    )
    reviewed.annotate(engine)
    with engine.begin() as db:
        accounts.add(db, "editor", "sit tibi terra levis")
        asked = decisions.questions(db, "stones", "A1")[0]
        answer = Answer("stones", "A1", asked.question, asked.turn, Choice.KEPT)
        decisions.decide(db, answer, "editor")
        assert search_index.build(db)
    engine.dispose()
    return migrated_url


def test_a_round_trip_to_an_ordinary_role_keeps_everything(url, database_url, new_login, run):
    execute(url, "CREATE TABLE public.not_ours ()")
    assert run(url, "backup all.dump").startswith("Backed up to all.dump")
    owner = new_login()
    execute(
        database_url, f"CREATE EXTENSION vector; CREATE SCHEMA aeneas AUTHORIZATION {owner.name}"
    )
    copy = owner.at(database_url)

    assert run(copy, "restore all.dump") == "Restored all.dump."
    restored = contents(copy)
    assert restored == contents(url)
    assert all(restored[name] for name in ("inscription", "image", "model", "decision", "account"))
    assert execute(copy, "SELECT to_regclass('public.not_ours')") == [(None,)]
    assert run(copy, "parallels A1 --json") == run(url, "parallels A1 --json")
    with connected(copy) as engine:
        with engine.begin() as db:
            assert search_index.build(db)
        reviewed.insert(engine, [("stones", "A3", "D(is) M(anibus)", None, None, None)])
        assert sql(engine, "SELECT inscription_id FROM aeneas.queue") == [(4,)]


def test_a_backup_is_private_and_replaces_no_file_unasked(url, run, tmp_path, new_login):
    (file := tmp_path / "all.dump").write_text("an older one")
    assert "give --overwrite" in run(url, "backup all.dump")
    assert "is not a file" in run(url, "backup . --overwrite")
    assert "no folder" in run(url, "backup nowhere/all.dump")
    run(url, f"role grant {(reader := new_login()).name} reader")
    assert "as the schema's owner" in run(reader.at(url), "backup all.dump --overwrite")
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "an older one"

    run(url, "backup all.dump --overwrite")
    assert file.read_bytes().startswith(b"PGDMP")
    assert file.stat().st_mode & 0o777 == 0o600


def test_overwriting_is_asked_for_and_keeps_the_present_roles(url, run, new_login):
    former, present = new_login(), new_login()
    run(url, f"role grant {former.name} reader")
    run(url, "backup all.dump")
    run(url, f"role revoke {former.name}")
    run(url, f"role grant {present.name} reader")
    execute(url, "DELETE FROM aeneas.inscription WHERE identifier = 'A1'")

    assert "inscription has rows; --overwrite" in run(url, "restore all.dump")
    assert run(url, "restore all.dump --overwrite") == "Restored all.dump."
    assert "libens" in run(present.at(url), "show A1")
    assert "permission denied" in run(former.at(url), "show A1")


def test_a_restore_that_fails_changes_nothing(url, run, tmp_path):
    run(url, "backup all.dump")
    execute(url, "UPDATE aeneas.inscription SET tm_id = 7")
    before = contents(url)
    (tmp_path / "cut.dump").write_bytes((tmp_path / "all.dump").read_bytes()[:-40])
    (tmp_path / "notes.txt").write_text("not an archive")
    assert run(url, "restore cut.dump --overwrite").startswith("Nothing was restored: ")
    assert run(url, "restore notes.txt --overwrite").startswith("Nothing was restored: ")
    assert "no file" in run(url, "restore missing.dump --overwrite")
    with connected(url) as worker, worker.connect():
        assert "Stop the workers" in run(url, "restore all.dump --overwrite")
    assert contents(url) == before


@pytest.mark.parametrize(
    "dependent",
    [
        "CREATE VIEW mine AS SELECT median FROM aeneas.dates",
        "CREATE TABLE mine (id bigint REFERENCES aeneas.inscription)",
        "CREATE TABLE mine (kept aeneas.parallel[])",
    ],
)
def test_a_restore_drops_nothing_of_the_maintainers(url, run, dependent):
    run(url, "backup all.dump")
    execute(url, dependent)
    assert "mine depends on the schema" in run(url, "restore all.dump --overwrite")


def test_an_attached_table_is_to_be_attached_again(url, database_url, run):
    execute(url, OWN_TABLE)
    run(url, ATTACH)
    run(url, "backup all.dump")
    assert "own: the table public.own was dropped" in run(database_url, "restore all.dump")
    assert "Manibus" in run(database_url, "show 1 --json").replace("(", "")

    assert "own: not followed since a restore" in run(url, "restore all.dump --overwrite")
    execute(url, "INSERT INTO own VALUES (2, 'Silvano sacrum')")
    run(url, ATTACH)
    execute(url, "INSERT INTO own VALUES (3, 'Herculi sacrum')")
    with connected(url) as engine:
        attachments.follow(engine)
        assert sql(engine, "SELECT count(*) FROM aeneas.inscription WHERE source = 'own'") == [(3,)]
        assert sql(engine, "TABLE aeneas.attachment_problems") == []


def test_pgvector_may_live_in_our_schema(database_url, run):
    execute(database_url, "DROP SCHEMA public")
    run(database_url, "migrate")
    run(database_url, "backup all.dump")
    assert run(database_url, "restore all.dump") == "Restored all.dump."


def test_a_backup_may_be_older_than_the_code_but_not_newer(migrated_url, database_url, run):
    execute(migrated_url, "UPDATE aeneas.alembic_version SET version_num = '0006'")
    run(migrated_url, "backup older.dump")
    execute(migrated_url, "UPDATE aeneas.alembic_version SET version_num = '9999'")
    run(migrated_url, "backup newer.dump")
    assert "nothing to back up" in run(database_url, "backup none.dump")
    assert "backup's schema (9999) is newer" in run(database_url, "restore newer.dump")
    assert "run `aeneas-db migrate`" in run(database_url, "restore older.dump")
