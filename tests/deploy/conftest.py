from uuid import uuid4

import pytest
from sqlalchemy import make_url
from typer.testing import CliRunner

from aeneas_db.cli import database
from aeneas_db.cli.main import app
from aeneas_db.cli.mistakes import describe_mistake
from aeneas_db.store.connection import create_engine
from servers import connected, sql

PASSWORD = "sit tibi/terra@levis"


class Login:
    def __init__(self):
        self.name, self.password = f"aeneas_test_{uuid4().hex}", PASSWORD

    def at(self, url):
        url = make_url(url).set(username=self.name, password=self.password)
        return url.render_as_string(hide_password=False).replace(" ", "%20")


@pytest.fixture(scope="session")
def new_login(server_url):
    """Makes a role with no rights. They are dropped after the databases that refer to them."""
    made = []
    with connected(server_url) as server:

        def new_login(*, create=True):
            made.append(login := Login())
            if create:
                sql(server, f"CREATE ROLE {login.name} LOGIN PASSWORD '{login.password}'")
            return login

        yield new_login
        for login in made:
            sql(server, f"DROP ROLE IF EXISTS {login.name}")


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a command in this process, and gives what it printed or its one line of complaint."""
    engines = []

    def remembered(url):
        engines.append(create_engine(url))
        return engines[-1]

    monkeypatch.setattr(database, "create_engine", remembered)
    monkeypatch.chdir(tmp_path)

    def run(url, command, typed=None):
        environment = {"AENEAS_DATABASE_URL": url, "AENEAS_HOME": str(tmp_path / "home")}
        result = CliRunner().invoke(app, command, input=typed, env=environment)
        while engines:
            engines.pop().dispose()
        if result.exception and (mistake := describe_mistake(result.exception)):
            return mistake
        if result.exception:
            raise result.exception
        return " ".join(result.output.split())

    return run
