import pytest

from commands import Commands


@pytest.fixture
def commands(tmp_path, migrated_url, broker_url):
    with Commands(tmp_path, AENEAS_DATABASE_URL=migrated_url, AENEAS_BROKER_URL=broker_url) as own:
        yield own


@pytest.fixture
def insert(sql):
    def insert(**editions):
        sql(
            """INSERT INTO aeneas.inscription (source, identifier, leiden)
            SELECT 'test', * FROM unnest(CAST(:names AS text[]), CAST(:editions AS text[]))""",
            names=list(editions),
            editions=list(editions.values()),
        )

    return insert
