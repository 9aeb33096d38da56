import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import kombu
import psycopg
import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.services import addresses, programs
from aeneas_db.services.postgresql import PostgreSQL
from aeneas_db.services.valkey import Valkey
from aeneas_db.settings import Settings

START = """
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
print(addresses.database_url(Settings()), addresses.broker_url(Settings()), flush=True)
"""


def embedded(home, **others):
    return Settings(home=home, database_url=None, broker_url=None, **others)


def command(settings, script):
    unset = {"AENEAS_DATABASE_URL": "", "AENEAS_BROKER_URL": ""}
    return subprocess.Popen(
        [sys.executable, "-c", script],
        env=os.environ | unset | {"AENEAS_HOME": str(settings.home), "PGPORT": "1"},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def round_trip(url):
    with kombu.Connection(url) as connection, connection.SimpleQueue("letters") as queue:
        queue.put("salve")
        message = queue.get(timeout=30)
        message.ack()
        return message.payload


@pytest.fixture(scope="module")
def closed_parent(tmp_path_factory):
    parent = tmp_path_factory.mktemp("closed")
    parent.chmod(0o700)
    return parent


@pytest.fixture(scope="module")
def settings(closed_parent):
    """As awkward a home as can be."""
    settings = embedded(closed_parent / ("long " * 30) / 'l\'été, "2" & $more')
    yield settings
    addresses.stop(settings)


def test_racing_commands_share_servers_that_outlive_them(settings):
    racers = [command(settings, START) for _ in range(3)]
    (answer,) = {racer.communicate()[0] for racer in racers}
    database, broker = answer.split()
    assert addresses.running_database_url(settings) == database
    assert ask(database, "SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'") == 1
    assert round_trip(broker) == "salve"


def test_servers_are_private_and_the_parent_stays_closed(settings, closed_parent):
    assert ask(addresses.database_url(settings), "SHOW listen_addresses") == ""
    with kombu.Connection(addresses.broker_url(settings)) as broker:
        assert broker.default_channel.client.config_get("port") == {"port": "0"}
    sockets = [server(settings).socket.parent for server in (PostgreSQL, Valkey)]
    for folder in (closed_parent, PostgreSQL(settings).data, *sockets):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_ctrl_c_leaves_the_servers_running_and_stop_does_not(settings):
    addresses.stop(settings)
    assert addresses.running_database_url(settings) is None
    with command(settings, START + "import signal; signal.pause()") as starter:
        database, broker = starter.stdout.readline().split()
        os.killpg(starter.pid, signal.SIGINT)
    assert ask(database, "SELECT 1") == 1
    assert round_trip(broker) == "salve"


def test_a_hard_kill_loses_no_data(settings):
    url = addresses.database_url(settings)
    addresses.broker_url(settings)
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 'vale' AS word")
    for server in (PostgreSQL(settings), Valkey(settings)):
        os.kill(int(server.pid_file.read_text()), signal.SIGKILL)
        while server.is_running():
            pass
    assert addresses.database_url(settings) == url
    assert ask(url, "SELECT word FROM kept") == "vale"
    assert round_trip(addresses.broker_url(settings)) == "salve"


def test_a_removed_socket_comes_back(settings):
    url = addresses.database_url(settings)
    shutil.rmtree(PostgreSQL(settings).socket.parent)
    assert ask(addresses.database_url(settings), "SELECT 1") == 1
    assert addresses.database_url(settings) == url


def test_a_server_that_cannot_start_says_why(settings):
    addresses.database_url(settings)
    addresses.stop(settings)
    overrides = PostgreSQL(settings).data / "postgresql.auto.conf"
    overrides.write_text("work_mem = plenty\n")
    with pytest.raises(AeneasError, match="work_mem"):
        addresses.database_url(settings)
    overrides.write_text("")


def test_psql_reaches_the_embedded_database(settings):
    psql = [addresses.psql_path(settings), addresses.database_url(settings), "-XAtc", "SELECT 6*7"]
    assert subprocess.check_output(psql, text=True) == "42\n"


def test_a_data_folder_keeps_its_major_version(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "install", lambda cache, name, packages: Path("/", packages[0]))
    monkeypatch.setattr("aeneas_db.services.account.can_reach", lambda folder: True)
    (tmp_path / "postgresql").mkdir()
    (tmp_path / "postgresql" / "PG_VERSION").write_text("17\n")
    assert addresses.psql_path(embedded(tmp_path)) == Path("/postgresql 17.*/psql")


def test_the_users_servers_need_nothing_installed(tmp_path, monkeypatch):
    (tmp_path / "psql").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    settings = Settings(
        home=tmp_path / "home",
        cache=tmp_path / "cache",
        database_url="postgresql+psycopg://me:secret@db.invalid/stones",
        broker_url="redis://:secret@broker.invalid/2",
    )
    assert addresses.database_url(settings) == "postgresql://me:secret@db.invalid/stones"
    assert addresses.running_database_url(settings) == addresses.database_url(settings)
    assert addresses.broker_url(settings) == "redis://:secret@broker.invalid/2"
    assert addresses.psql_path(settings) == tmp_path / "psql"
    addresses.stop(settings)
    assert [path.name for path in tmp_path.iterdir()] == ["psql"]
    assert "secret" not in repr(settings)


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(AeneasError, match="AENEAS_HOME"):
        addresses.database_url(embedded(tmp_path / "home"))


def test_a_relative_home_is_fixed_at_once_and_empty_variables_are_unset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AENEAS_HOME", "here")
    monkeypatch.setenv("AENEAS_DATABASE_URL", "")
    settings = Settings()
    assert (settings.home, settings.database_url) == (tmp_path / "here", None)
