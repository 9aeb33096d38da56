"""The services of deploy/compose.yaml as plain processes, on servers that ask for passwords."""

import os
import re
import secrets
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
import requests
import yaml

from aeneas_db.settings import Settings
from commands import PROGRAM, Commands, eventually
from servers import connected, sql
from tcp_servers import TcpPostgreSQL, TcpValkey, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"
COMPOSE = (DEPLOY / "compose.yaml").read_text()
PASSWORDS = {name: secrets.token_hex() for name in re.findall(r"\w+_PASSWORD", COMPOSE)}
ACCOUNT = {"name": "editor", "password": secrets.token_hex()}
ALTAR = "I(ovi) O(ptimo) M(aximo) / Marcus Ulpius Verecundus / v(otum) s(olvit) [l(ibens)] m(erito)"


def interpolated():
    variable = r"\$\{(\w+):(?:\?[^}]*|-([^}]*))\}"
    return yaml.safe_load(re.sub(variable, lambda use: use[2] or PASSWORDS[use[1]], COMPOSE))


class Stack(ExitStack):
    def __init__(self, folder):
        super().__init__()
        settings, compose = Settings(home=folder / "servers"), interpolated()
        self.folder, self.services = folder, compose["services"]
        self.postgres = TcpPostgreSQL(settings)
        self.valkey = TcpValkey(settings, compose["configs"]["valkey"]["content"])
        self.command_lines = set()

    def start_servers(self):
        for server in (self.postgres, self.valkey):
            self.callback(server.stop)
            server.start()
        psql = [self.postgres.program("psql"), self.postgres.url, "-Xqf", DEPLOY / "init.sql"]
        subprocess.run(psql, env=self.services["postgres"]["environment"], check=True)

    def commands_of(self, service):
        """With the service's environment, in which the servers are on loopback."""
        environment = {
            name: value.replace("postgres:5432", f"127.0.0.1:{self.postgres.port}").replace(
                "valkey:6379", f"127.0.0.1:{self.valkey.port}"
            )
            for name, value in self.services[service]["environment"].items()
        }
        environment |= {"AENEAS_HOME": str(self.folder), "AENEAS_CACHE": str(Settings().cache)}
        environment["PATH"] = f"{PROGRAM.parent}:{os.defpath}"
        return self.enter_context(Commands(self.folder, **environment))

    def migrate(self):
        service, commands = self.services["migrate"], self.commands_of("migrate")
        with commands.log.open("a") as log:
            script = [*service["entrypoint"], *service["command"]]
            self.finish(psutil.Popen(script, env=commands.environment, stdout=log, stderr=log))

    def start(self, service, *overrides):
        return self.commands_of(service).start(*self.services[service]["command"], *overrides)

    def finish(self, process):
        self.wait_until(lambda: process.poll() is not None)
        assert process.returncode == 0, self.log()

    def wait_until(self, condition):
        """Notes meanwhile what the process list shows of this test's processes."""

        def look():
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    self.command_lines.add(" ".join(process.cmdline()))
            assert not re.search("permission denied|^Traceback", self.log(), re.MULTILINE)
            return condition()

        eventually(look)

    def has_shown(self, *commands):
        return all(any(each in line for line in self.command_lines) for each in commands)

    def log(self):
        return (self.folder / "log").read_text()


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path) as stack:
        stack.start_servers()
        yield stack


def test_no_password_has_a_default():
    assert set(re.findall(r"\$\{\w+_PASSWORD(..)", COMPOSE)) == {":?"}


def test_the_services_work_in_their_own_roles_and_show_no_password(stack, run):
    stack.migrate()
    admin, port = stack.commands_of("admin"), free_port()
    # Here the password is in the address, from which the command must keep it.
    login = f"aeneas_owner:{admin.environment.pop('PGPASSWORD')}"
    url = admin.environment["AENEAS_DATABASE_URL"].replace("aeneas_owner", login)
    admin.environment["AENEAS_DATABASE_URL"] = url
    run(url, f"user add {ACCOUNT['name']}", ACCOUNT["password"])

    with connected(url) as owner:
        sql(owner, "CREATE TABLE own (number integer, edition text)")
        run(url, "attach own --id number --text edition")
        services = [stack.start("dispatcher"), stack.start("worker")]
        services.append(stack.start("site", "--host=127.0.0.1", f"--port={port}"))
        annotate_an_attached_table(stack, owner)
        decide_on_the_site(stack, f"http://127.0.0.1:{port}")
        assert sql(owner, "SELECT editor FROM aeneas.decision") == [(ACCOUNT["name"],)]

        with owner.begin() as db:  # holds the clients up until they have been seen
            db.exec_driver_sql("LOCK aeneas.image")
            clients = admin.start("sql", "TABLE aeneas.image"), admin.start("backup", "all.dump")
            stack.wait_until(lambda: stack.has_shown("psql --dbname", "pg_dump --dbname"))
        for client in clients:
            stack.finish(client)

    stack.valkey.stop()
    stack.wait_until(lambda: "Cannot connect to redis://:**@127.0.0.1" in stack.log())  # Celery's
    for service in services:
        service.terminate()
    stack.wait_until(lambda: all(service.poll() is not None for service in services))
    assert run(url, "restore all.dump --overwrite").startswith("Restored")

    refusal = run(url.replace(login, f"{login}0"), "status")
    assert "password authentication failed" in refusal
    assert stack.has_shown("aeneas_workers.pool")
    logs = [server.log_file.read_text() for server in (stack.postgres, stack.valkey)]
    for text in (*stack.command_lines, refusal, stack.log(), *logs):
        assert not any(password in text for password in (*PASSWORDS.values(), ACCOUNT["password"]))


def annotate_an_attached_table(stack, owner):
    def has_states(*states):
        return [row.state for row in sql(owner, "TABLE aeneas.annotations")] == list(states)

    add = "INSERT INTO aeneas.inscription (source, identifier, leiden) VALUES ('s', 'A1', :altar)"
    sql(owner, add, altar=ALTAR)
    sql(owner, "INSERT INTO own VALUES (1, 'draft'), (2, 'draft'), (NULL, 'unnamed')")
    sql(owner, "UPDATE own SET edition = :altar", altar=ALTAR)
    stack.wait_until(lambda: has_states("done", "done", "done"))
    sql(owner, "DELETE FROM own WHERE number = 2")
    stack.wait_until(lambda: len(sql(owner, "TABLE aeneas.duplicates")) == 2)
    assert len(sql(owner, "TABLE aeneas.attachment_problems")) == 1
    assert len(sql(owner, "TABLE aeneas.worker")) == 1


def decide_on_the_site(stack, site):
    with requests.Session() as browser:
        browser.trust_env = False

        def is_healthy():
            with suppress(requests.ConnectionError):
                return browser.get(f"{site}/health").ok

        stack.wait_until(is_healthy)
        assert browser.get(f"{site}/api/flags").status_code == 401
        assert browser.post(f"{site}/sign-in", ACCOUNT).ok
        for page in ("", "record?identifier=A1", "search?q=ulpius", "status", "rates", "metrics"):
            assert browser.get(f"{site}/{page}", allow_redirects=False).status_code == 200
        asked = browser.get(f"{site}/api/record?identifier=A1").json()["questions"][0]
        answer = {name: asked[name] for name in ("source", "identifier", "question", "turn")}
        assert browser.post(f"{site}/api/decisions", json=answer | {"decision": "kept"}).ok
        assert browser.post(f"{site}/sign-out").ok
        assert browser.get(f"{site}/api/flags").status_code == 401
