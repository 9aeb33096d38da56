"""Addresses that could give a password away. test_compose.py reads real logs and process lists."""

import traceback
from pathlib import Path

import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.services import addresses
from aeneas_db.settings import Settings
from aeneas_db.store.clients import Login
from aeneas_db.store.connection import connection_parameters

SECRET = "sesame"


def is_refused_discreetly(call, argument):
    with pytest.raises(AeneasError) as refusal:
        call(argument)
    return SECRET not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize(
    "url",
    [
        f"postgresql://me:{SECRET}@host/db",
        f"postgresql://me@host/db?password={SECRET}",
        f"host=host user=me dbname=db password='{SECRET}'",
    ],
)
def test_a_client_gets_the_password_in_its_environment(url):
    login = Login.at(url)
    assert login.environment["PGPASSWORD"] == SECRET
    assert SECRET not in f"{login} {login.command(Path('psql'))}"


def test_a_secret_that_no_variable_can_carry_is_refused():
    assert is_refused_discreetly(Login.at, f"postgresql://host/db?sslpassword={SECRET}")


@pytest.mark.parametrize("password", [f"a@{SECRET}", f"{SECRET}/a", f"5/{SECRET}", f"a@b/{SECRET}"])
def test_a_password_is_not_taken_for_a_host_port_or_database(password):
    assert is_refused_discreetly(connection_parameters, f"postgresql://me:{password}@host/db")


@pytest.mark.parametrize("url", ["postgresql://me%40x:a%40b@h/db", "postgresql://h/db?user=me@x"])
def test_an_at_sign_may_stand_where_it_is_unambiguous(url):
    assert connection_parameters(url)["user"] == "me@x"


@pytest.mark.parametrize(
    "url",
    [
        f"redis://:{SECRET}/a@host/0",
        f"redis://:5#{SECRET}@host/0",
        f"redis://{SECRET}@host/0",
        f"redis://host/0?password={SECRET}",
        f"valkey://:{SECRET}@host/0",
        f":{SECRET}@host:6379",
    ],
)
def test_a_malformed_broker_address_is_refused_without_its_password(url):
    assert is_refused_discreetly(addresses.broker_url, Settings(broker_url=url))
