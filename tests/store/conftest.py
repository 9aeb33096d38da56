from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import make_url, text

from aeneas_db.store import models, queue, results
from aeneas_db.store.findings import Findings, State
from servers import connected, sql


class Store:
    """A database with short ways to do what users and workers do, a transaction for each."""

    def __init__(self, engine):
        self.engine = engine

    def call(self, function, *arguments, **options):
        with self.engine.begin() as db:
            db.execute(text("SET LOCAL lock_timeout = '10s'"))  # so that a wait fails its test
            return function(db, *arguments, **options)

    def sql(self, statement, **parameters):
        return sql(self.engine, statement, **parameters)

    @contextmanager
    def uncommitted(self, statement):
        with self.engine.connect() as db:
            db.execute(text(statement))
            yield db

    def insert(self, *identifiers, source="test"):
        self.sql(
            """INSERT INTO aeneas.inscription (source, identifier, leiden)
            SELECT :source, unnest(CAST(:identifiers AS text[])), 'D(is) M(anibus)'""",
            source=source,
            identifiers=list(identifiers),
        )

    def add_model(self, name, dimensions=2):
        return self.call(models.add, name, name.encode(), dimensions, {})

    def activate(self, name, dimensions=2):
        model_id = self.add_model(name, dimensions)
        self.call(models.activate, name)
        return model_id

    def claim(self, size=100, lease=timedelta(hours=1)):
        return self.call(queue.claim, size, lease)

    def write(self, claim, find=lambda record, model_id: Findings(State.DONE)):
        findings = {
            (record.id, model_id): find(record, model_id)
            for record in claim.records
            for model_id in record.model_ids
        }
        return self.call(results.write, claim, findings)

    def annotate(self, *find):
        while claim := self.claim(500):
            self.write(claim, *find)

    def end_delays(self):
        self.sql("UPDATE aeneas.queue SET available_at = now()")

    def states(self):
        return dict(self.sql("SELECT identifier, state FROM aeneas.annotations"))


@pytest.fixture(scope="session")
def store_of():
    return Store


@pytest.fixture
def store(engine):
    return Store(engine)


@pytest.fixture
def model(store):
    """The id of an active model."""
    return store.activate("first")


@pytest.fixture
def ordinary_role(server_url):
    """A role with no rights. Ask for it before a database, which must be dropped first."""
    name = f"aeneas_test_{uuid4().hex}"
    with connected(server_url) as server:
        Store(server).sql(f"CREATE ROLE {name}")
        yield name
        Store(server).sql(f"DROP ROLE {name}")


@pytest.fixture
def as_role(ordinary_role):
    """Turns a database's address into one that acts as the ordinary role."""

    def address(url):
        url = make_url(url).update_query_dict({"options": f"-crole={ordinary_role}"})
        return url.render_as_string(hide_password=False)

    return address
