import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["servers"]

# Started in the background, the tests and all their commands would ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, which the repository does not hold."""
    folder = os.environ.get("AENEAS_CORPORA")
    if not folder:
        pytest.skip("AENEAS_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def compilation_cache():
    from aeneas_db.settings import Settings
    from aeneas_model import runtime

    runtime.prepare(Settings().compilation_cache)


@pytest.fixture(scope="session")
def bundled():
    """As a worker runs it, so that the tests share their compiled functions."""
    from aeneas_model.description import BUNDLED
    from aeneas_model.model import Model
    from aeneas_model.runtime import for_inference

    return for_inference(Model.from_bytes(BUNDLED.read_bytes()))
