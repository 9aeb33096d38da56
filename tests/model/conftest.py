from dataclasses import replace

import pytest

from aeneas_db.epigraphy.provinces import match_checkpoint_region
from aeneas_model.deepmind.conversion import convert
from reference import SMALL, Reference


@pytest.fixture(scope="session")
def reference():
    return replace(Reference.random(SMALL), compiled=True)


@pytest.fixture(scope="session")
def converted(reference):
    return convert(reference.checkpoint, match_checkpoint_region)
