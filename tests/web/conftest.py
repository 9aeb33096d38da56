import socket
from contextlib import ExitStack, contextmanager
from threading import Thread
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
import requests
import uvicorn

import reviewed
from aeneas_db.errors import AeneasError
from aeneas_db.web.app import create_app
from aeneas_db.web.site import Site
from aeneas_db.web.trials import Explanation, JointReading, Trial


class Visitor(requests.Session):
    """Takes addresses relative to a site."""

    def __init__(self, address):
        super().__init__()
        self.address, self.trust_env = address, False

    def request(self, method, url, **options):
        return super().request(method, urljoin(self.address, url), timeout=60, **options)


def predict(attempt):
    """Stands in for the model, which test_commands.py runs for real."""
    if attempt.notation and "?" not in attempt.text:
        raise AeneasError("There is nothing to restore.")
    findings = reviewed.findings_of(SimpleNamespace(id=0, leiden=attempt.text, province=None))
    readings = [JointReading(["is"], 0.5)] if attempt.notation else []
    return Trial(findings, readings, [Explanation("dis", [1, 0, 0], [1, 2])], [])


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def servers():
    """Starts one server with accounts and one without; each test lends them its database."""
    with ExitStack() as stack:
        apps = {name: create_app(Site(None, predict, name)) for name in ("editor", None)}
        yield {name: (app, stack.enter_context(serving(app))) for name, app in apps.items()}


@pytest.fixture
def visit(servers, engine):
    reviewed.insert(engine)
    reviewed.annotate(engine)
    with ExitStack() as stack:

        def visit(sole_editor="editor", engine=engine):
            app, address = servers[sole_editor]
            app.state.site = Site(engine, predict, sole_editor)
            return stack.enter_context(Visitor(address))

        yield visit


@pytest.fixture
def site(visit):
    return visit()
