import pytest

import reviewed
from aeneas_db.store import search


@pytest.fixture
def store(store):
    reviewed.insert(store.engine)
    reviewed.annotate(store.engine)
    return store


def test_words_are_found_however_the_edition_writes_them(store):
    expected = {
        "SACRUM silvano": ["A1", "A2"],
        "silvano aurelius": ["A2"],
        "Rufina": ["A1"],  # across a line
        "dis manibus": ["B1"],
        "d m": ["B1"],
        "D(is) M(anibus)": ["B1"],
        "Juliae uixit": ["B1"],
        "secund*": ["B1"],
        "secund": [],
        "' & !\\ :* | <->": [],
        "": [],
    }
    found = {
        words: sorted(match.identifier for match in store.call(search.by_words, words, 10))
        for words in expected
    }
    assert found == expected


def test_pages_of_matches_do_not_overlap(store):
    pages = [store.call(search.by_words, "silvano", 1, offset) for offset in range(3)]
    assert sorted(match.identifier for page in pages for match in page) == ["A1", "A2"]


def test_identifiers_and_sources(store):
    store.insert("A1", source="other")
    assert [each.source for each in store.call(search.by_identifier, " a1")] == ["other", "stones"]
    assert store.call(search.sources) == ["notes", "other", "stones"]


def test_the_index_takes_any_text(store):
    store.sql("""
        INSERT INTO aeneas.inscription (source, identifier, leiden, text)
        SELECT 'test', 'long', 'primum ' || repeat('a', 5000) || words, words
        FROM (SELECT string_agg(md5(n::text), ' ') FROM generate_series(1, 40000) n) made (words)
    """)
    assert [match.identifier for match in store.call(search.by_words, "primum", 10)] == ["long"]
