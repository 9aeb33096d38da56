"""Each duty's work, and its limits. test_compose.py runs the worker and the site as theirs."""

from datetime import timedelta
from uuid import uuid4

import psycopg
import pytest
from alembic import command
from sqlalchemy import make_url
from sqlalchemy.exc import ProgrammingError

import reviewed
from aeneas_db.store import accounts, migrating, models, queue, results, roles, search_index
from aeneas_db.store.duties import Duty
from aeneas_db.store.findings import Findings, State
from servers import connected, sql

WRITABLE = {
    Duty.READER: set(),
    Duty.EDITOR: {"decision", "session"},
    Duty.WORKER: {
        *("worker", "inscription", "inbox", "unread_row"),
        *("unlinked", "fingerprint", "like_pair"),
    },
}
FORBIDDEN_TO_ALL = [
    "CREATE TABLE aeneas.extra ()",
    "UPDATE aeneas.model SET content = ''",
    "UPDATE aeneas.threshold SET score = 1",
    "UPDATE aeneas.grantee SET duty = 'worker'",
    "INSERT INTO aeneas.account VALUES ('intruder', '')",
    "DELETE FROM aeneas.decision",
    "DELETE FROM aeneas.annotation",
    "TRUNCATE aeneas.inscription CASCADE",
    "SELECT aeneas.add_model('other', '', 2, '{}')",
    "SELECT aeneas.activate_model('first')",
    "DELETE FROM aeneas.model",
    "SELECT aeneas.refresh()",
    "SELECT aeneas.renew_rights()",
]
RESERVED = {
    "SELECT * FROM aeneas.account": Duty.EDITOR,
    "SELECT * FROM aeneas.session": Duty.EDITOR,
    "INSERT INTO aeneas.decision (turn) SELECT 1 WHERE false": Duty.EDITOR,
    "DELETE FROM aeneas.inscription WHERE false": Duty.WORKER,
    "SELECT aeneas.claim_batch(gen_random_uuid(), 1, '1 s')": Duty.WORKER,
    "SELECT aeneas.build_search_index()": Duty.WORKER,
    "SELECT aeneas.write_results(gen_random_uuid(), '{}', '[]')": Duty.WORKER,
}


@pytest.fixture
def url_of(engine, migrated_url, new_login):
    """The address of an annotated database, for a new role with a duty."""
    reviewed.insert(engine)
    reviewed.annotate(engine)

    def url_of(duty):
        with engine.begin() as db:
            roles.grant(db, (login := new_login()).name, duty)
        return login.at(migrated_url)

    return url_of


def is_allowed(engine, statement):
    try:
        sql(engine, statement)
    except ProgrammingError as error:
        if isinstance(error.orig, psycopg.errors.InsufficientPrivilege):
            return False
        raise
    return True


def test_a_reader_reads_everything_but_the_accounts(url_of, run, tmp_path):
    url = url_of(Duty.READER)
    with connected(url) as reader:
        relations = sql(
            reader,
            """SELECT relname FROM pg_class
            WHERE relnamespace = 'aeneas'::regnamespace AND relkind IN ('r', 'v')""",
        )
        hidden = {name for (name,) in relations if not is_allowed(reader, f"TABLE aeneas.{name}")}
        assert hidden == {"account", "session"}
        assert sql(reader, "SELECT identifier FROM aeneas.parallels('A1')") == [("A2",), ("B1",)]
    assert "libens" in run(url, "show A1")
    assert "A2" in run(url, "parallels A1 --province Noricum")
    assert '"done":3' in run(url, "status --json")
    for output in ("all.csv", "all.jsonl", "epidoc"):
        run(url, f"export {output}")
    assert "B1" in (tmp_path / "all.csv").read_text()
    assert "B1" in (tmp_path / "all.jsonl").read_text()
    assert len(list(tmp_path.glob("epidoc/**/*.xml"))) == 3
    assert run(url, "retry").startswith("The database refused: permission denied")


def test_an_editor_signs_in_and_out(url_of, engine):
    with engine.begin() as db:
        accounts.add(db, "editor", "sit tibi terra levis")
    with connected(url_of(Duty.EDITOR)) as editor, editor.begin() as db:
        assert accounts.verify(db, "editor", "sit tibi terra levis")
        token = accounts.open_session(db, "editor")
        assert accounts.session_holder(db, token) == "editor"
        accounts.close_session(db, token)
        assert accounts.session_holder(db, token) is None


def test_a_worker_recovers_a_batch_completes_a_switch_and_indexes(url_of, engine):
    url, lease = url_of(Duty.WORKER), timedelta(hours=1)
    with engine.begin() as db:
        incoming = models.add(db, "second", b"second", 2, {})
        models.activate(db, "second")
    with connected(url) as worker, worker.connect() as db:
        db = db.execution_options(isolation_level="AUTOCOMMIT")
        assert queue.broker_queue_name(db).startswith("aeneas-")
        assert models.fix_embedding_statistics(db, incoming, [0, 0], [1, 1]) == ([0, 0], [1, 1])
        queue.renew(db, queue.claim(db, 10, lease, token := uuid4()), lease)
        queue.abandon(db, token, "it crashed")
        while claim := queue.claim(db, 10, lease):
            found = {(id_, incoming): Findings(State.DONE, embedding=[1, 0]) for id_ in claim.ids}
            results.write(db, claim, found)
        assert models.complete_switch(db)
        assert search_index.build(db)


@pytest.mark.parametrize("duty", Duty)
def test_the_rest_is_refused(url_of, duty):
    with connected(url_of(duty)) as engine:
        allowed = {each for each in (*FORBIDDEN_TO_ALL, *RESERVED) if is_allowed(engine, each)}
        writable = sql(
            engine,
            """SELECT relname FROM pg_class WHERE relnamespace = 'aeneas'::regnamespace
                AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER')""",
        )
    assert allowed == {statement for statement, whose in RESERVED.items() if whose is duty}
    assert {name for (name,) in writable} == WRITABLE[duty]


def test_no_function_lends_the_owners_rights_to_everybody(engine):
    query = """
        SELECT proname FROM pg_proc WHERE pronamespace = 'aeneas'::regnamespace AND prosecdef
            AND has_function_privilege('public', oid, 'EXECUTE')
    """
    assert sql(engine, query) == []


def test_a_migration_extends_the_rights_to_what_it_makes(url_of, engine):
    with connected(url_of(Duty.READER)) as reader:
        sql(engine, "CREATE VIEW aeneas.later AS SELECT 1")
        assert not is_allowed(reader, "TABLE aeneas.later")
        command.upgrade(migrating.alembic_config(engine), "head")
        assert is_allowed(reader, "TABLE aeneas.later")


def test_a_duty_is_granted_changed_and_revoked(url_of, migrated_url, new_login, run):
    login = new_login(create=False)
    grant, own_url = f"role grant {login.name}", login.at(migrated_url)
    assert "No role has a duty" in run(migrated_url, "role list")
    assert "--password creates it" in run(migrated_url, f"{grant} editor")
    assert "at least 12" in run(migrated_url, f"{grant} editor --password", "short\n")

    run(migrated_url, f"{grant} editor --password", f"{login.password}\n")
    assert "no accounts" in run(own_url, "user list")
    assert "permission denied" in run(own_url, f"{grant} worker")
    run(migrated_url, f"{grant} reader")
    assert "permission denied" in run(own_url, "user list")
    assert run(own_url, "role list") == f"role duty {login.name} reader"

    run(migrated_url, f"role revoke {login.name}")
    assert "permission denied" in run(own_url, "show A1")
    assert "has no duty here" in run(migrated_url, f"role revoke {login.name}")


def test_an_owner_who_may_not_create_roles_grants_to_those_that_exist(database_url, new_login, run):
    owner, reader = new_login(), new_login()
    url = owner.at(database_url)
    with connected(database_url) as superuser:
        sql(superuser, f"CREATE EXTENSION vector; CREATE SCHEMA aeneas AUTHORIZATION {owner.name}")
        assert "use another role" in run(url, f"role grant {owner.name} reader")
        assert "have an administrator" in run(url, "role grant x reader --password", 12 * "x")

        database = make_url(url).database
        sql(superuser, f"REVOKE CONNECT ON DATABASE {database} FROM PUBLIC")
        sql(superuser, f"GRANT CONNECT ON DATABASE {database} TO {owner.name}")
        sql(superuser, run(url, f"role grant {reader.name} reader").split("`")[1])
    run(url, f"role grant {reader.name} reader")
    assert '"running":true' in run(reader.at(database_url), "status --json")
