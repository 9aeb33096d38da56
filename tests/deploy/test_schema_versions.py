from alembic import command

from aeneas_db.store import migrating
from servers import connected, sql

COMMANDS = (
    *(
        "status",
        "show A1",
        "parallels A1",
        "export all.csv",
        "import .",
        "attach t --id a --text b",
    ),
    *("serve --port 0", "retry", "refresh", "model list", "user list", "role list"),
    *("worker", "dispatcher"),
)


def complaints(run, url, commands, monkeypatch):
    monkeypatch.setattr("aeneas_db.logs.for_a_service", lambda: None)  # would oust pytest's own
    return {run(url, each) for each in commands}


def test_an_older_schema_is_refused_with_the_command_that_mends_it(database_url, run, monkeypatch):
    with connected(database_url) as engine:
        command.upgrade(migrating.alembic_config(engine), "0006")
    (complaint,) = complaints(run, database_url, COMMANDS, monkeypatch)
    assert "(0006) is older" in complaint
    run(database_url, complaint.split("`")[1].removeprefix("aeneas-db "))
    assert '"running":true' in run(database_url, "status --json")


def test_a_newer_schema_is_refused_with_the_command_too(engine, migrated_url, run, monkeypatch):
    sql(engine, "UPDATE aeneas.alembic_version SET version_num = '9999'")
    (complaint,) = complaints(run, migrated_url, (*COMMANDS, "migrate", "up", "run"), monkeypatch)
    assert "(9999) is newer" in complaint
    assert "`pip install --upgrade .`" in complaint
