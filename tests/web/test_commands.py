import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from typer.testing import CliRunner

import reviewed
from aeneas_db.cli import reviewing


@pytest.fixture
def run(migrated_url, monkeypatch):
    monkeypatch.setenv("AENEAS_DATABASE_URL", migrated_url)

    def run(command, typed=None):
        result = CliRunner().invoke(reviewing.app, command, input=typed)
        return str(result.exception) if result.exception else " ".join(result.output.split())

    return run


def test_accounts(run):
    assert "user add NAME" in run("serve --host 0.0.0.0")
    assert "user add NAME" in run("serve --accounts")
    assert "at least 12" in run("user add editor", "short\n")
    assert run("user add editor", "sit tibi terra levis\n") == "editor can sign in."
    assert "editor" in run("user list")
    assert "leave out --editor" in run("serve --accounts --editor other")
    run("user remove editor")
    assert "no accounts" in run("user list")


def test_thresholds(run, engine):
    reviewed.insert(engine)
    reviewed.annotate(engine)
    assert "restoration 0.5 2 2" in run("threshold")
    assert "restoration 0.8 1 1 province 0.5 1 1" in run("threshold restoration 0.8")
    assert "from 0 to 1" in run("threshold date 2")


def test_a_port_in_use_is_explained(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in run(f"serve --port {taken.getsockname()[1]}")


def test_the_real_server_loads_the_model_at_first_use(run):
    command = [Path(sys.executable).with_name("aeneas-db"), "serve", "--port=0", "--editor=me"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        requests.Session() as visitor,
    ):
        try:
            visitor.trust_env = False
            address = re.search(r"http://\S+/", server.stdout.readline())[0]
            assert "Deciding as <b>me</b>" in visitor.get(address).text
            assert "jaxlib" not in Path(f"/proc/{server.pid}/maps").read_text()

            text = "dis manibus iuliae secundae vixit ann?s xxx"
            trial = visitor.post(f"{address}api/predict", {"text": text, "notation": True}).json()
            assert len(trial["readings"][0]["letters"]) == 1
            (explanation,) = trial["explanations"]
            assert explanation["restored"] == [text.index("?")]
            assert len(explanation["weights"]) == len(text)
        finally:
            server.terminate()
