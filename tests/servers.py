"""Real servers for the tests: an embedded pair, or those that the AENEAS_ variables name."""

import uuid
from contextlib import contextmanager
from functools import partial

import psycopg
import pytest
from psycopg.sql import SQL, Identifier
from sqlalchemy import make_url, text

from aeneas_db.services import addresses
from aeneas_db.settings import Settings


@contextmanager
def new_database(server_url, template="template0"):
    """The URL of a database that lasts as long as the block."""
    name = f"aeneas_test_{uuid.uuid4().hex}"

    def execute(statement):
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(SQL(statement).format(*map(Identifier, (name, template))))

    execute("CREATE DATABASE {0} TEMPLATE {1}")
    try:
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        execute("DROP DATABASE {0} WITH (FORCE)")


def sql(engine, statement, **parameters):
    with engine.begin() as db:
        result = db.execute(text(statement), parameters)
        return result.all() if result.returns_rows else None


@contextmanager
def connected(url):
    from aeneas_db.store.connection import create_engine

    engine = create_engine(url)
    try:
        yield engine
    finally:
        engine.dispose()


@pytest.fixture(scope="session")
def server_settings(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"))
    yield settings
    addresses.stop(settings)


@pytest.fixture(scope="session")
def server_url(server_settings):
    url = addresses.database_url(server_settings)
    if not server_settings.database_url:  # nothing here needs to survive a power cut
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def broker_url(server_settings):
    return addresses.broker_url(server_settings)


@pytest.fixture
def database_url(server_url):
    """A new, empty database."""
    with new_database(server_url) as url:
        yield url


@pytest.fixture(scope="session")
def migrated_template(server_url):
    from aeneas_db.store.migrating import migrate

    with new_database(server_url) as url:
        with connected(url) as engine:
            migrate(engine)
        yield make_url(url).database


@pytest.fixture
def migrated_url(server_url, migrated_template):
    """The address of the database behind `engine`."""
    with new_database(server_url, migrated_template) as url:
        yield url


@pytest.fixture
def engine(migrated_url):
    """A new database with the schema in it."""
    with connected(migrated_url) as engine:
        yield engine


@pytest.fixture(name="sql")
def sql_on_the_engine(engine):
    return partial(sql, engine)
