import traceback

import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from aeneas_db.errors import AeneasError
from aeneas_db.store.connection import create_engine
from servers import connected

SECRET = "sesame"


@pytest.mark.parametrize(
    "respell",
    [
        str,
        make_conninfo,
        lambda url: make_conninfo(url, application_name="with a space"),
        lambda url: url.replace("postgresql://", "postgres://"),
        lambda url: url.replace("postgresql://", "postgresql+psycopg://"),
    ],
)
def test_every_spelling_of_an_address_connects(server_url, respell):
    with connected(respell(server_url)) as engine, engine.connect() as db:
        assert db.scalar(text("SELECT 'Iulia ⟦Getae⟧'")) == "Iulia ⟦Getae⟧"


@pytest.mark.parametrize("url", [f"mysql://me:{SECRET}@host/db", f"postgresql://me:{SECRET}%@h/db"])
def test_a_malformed_address_is_refused_without_its_password(url):
    with pytest.raises(AeneasError, match="malformed") as refusal:
        create_engine(url)
    assert SECRET not in "".join(traceback.format_exception(refusal.value))
