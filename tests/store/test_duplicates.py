import random
from dataclasses import replace

import pytest

from aeneas_db.sources.records import Record
from aeneas_db.store import duplicates
from aeneas_db.store.bulk import Lock, take_turn
from aeneas_db.store.importer import import_items

ALTAR = "I(ovi) O(ptimo) M(aximo) / Marcus Ulpius Verecundus / veteranus / v(otum) s(olvit)"
EPITAPH = "D(is) M(anibus) / Flaviae Tertullae / vixit annos XXII / Flavius Hermes filiae"
STAMP = "Legionis primae Adiutricis piae fidelis"


def add(store, *records):
    import_items(store.engine, records, pytest.fail)
    duplicates.link(store.engine)


def links(store):
    rows = store.sql("SELECT identifier, duplicate_identifier, evidence FROM aeneas.duplicates")
    assert {(other, one, evidence) for one, other, evidence in rows} == set(map(tuple, rows))
    return {f"{one} {other}": evidence for one, other, evidence in rows if one < other}


def stamps(source, count):
    return [Record(source, f"{source}{number}", STAMP) for number in range(count)]


CASES = {
    "text": ({}, {"leiden": ALTAR.replace("Ver", "U[er]")}, "text"),
    "one source": ({}, {"source": "a"}, None),
    "two provinces": ({"province": "Dacia"}, {"province": "Noricum"}, None),
    "one province known": ({"province": "Dacia"}, {}, "text"),
    "two monuments": ({"tm_id": 1}, {"tm_id": 2}, None),
    "tm": ({"tm_id": 1, "province": "Dacia"}, {"tm_id": 1, "province": "Noricum"}, "tm"),
    "tm in one source": ({"tm_id": 1}, {"tm_id": 1, "source": "a"}, "tm"),
    "two texts on a monument": ({"tm_id": 1}, {"tm_id": 1, "leiden": EPITAPH}, None),
    "reference": ({}, {"cross_references": ("A",), "leiden": ALTAR[:50]}, "cross-reference"),
    "shared reference": ({"cross_references": ("Z",)},) * 2 + ("cross-reference",),
    "mistaken reference": ({}, {"cross_references": ("A",), "leiden": EPITAPH}, None),
}


@pytest.mark.parametrize(("one", "other", "evidence"), CASES.values(), ids=CASES)
def test_what_links_two_records(store, one, other, evidence):
    add(store, replace(Record("a", "A", ALTAR), **one), replace(Record("b", "B", ALTAR), **other))
    assert links(store) == ({"A B": evidence} if evidence else {})


def test_only_the_best_match_is_linked_and_a_tie_links_none(store):
    add(store, Record("a", "A", ALTAR), Record("b", "B", ALTAR.replace(" / ", " ")))
    assert links(store) == {"A B": "text"}
    add(store, Record("b", "C", ALTAR))
    assert links(store) == {"A C": "text"}
    add(store, Record("b", "D", ALTAR))
    assert links(store) == {}
    store.sql("DELETE FROM aeneas.inscription WHERE identifier = 'C'")
    assert links(store) == {"A D": "text"}


def test_plain_sql_is_followed(store):
    store.sql(
        """INSERT INTO aeneas.inscription (source, identifier, leiden, province)
        VALUES ('a', 'A', :altar, 'Lugudunensis'), ('b', 'B', :altar, 'Lugdunensis'),
            ('b', 'long', repeat('a', 300000), NULL)""",
        altar=ALTAR,
    )
    assert store.call(duplicates.count_unlinked) == 3
    assert duplicates.link(store.engine) == 3
    assert links(store) == {"A B": "text"}

    store.sql("UPDATE aeneas.inscription SET location = 'moved.csv'")
    assert not store.call(duplicates.has_unlinked)
    store.sql("UPDATE aeneas.inscription SET leiden = :new WHERE identifier = 'A'", new=EPITAPH)
    assert duplicates.link(store.engine) == 1
    assert links(store) == {}

    store.sql("TRUNCATE aeneas.inscription RESTART IDENTITY CASCADE")
    assert store.sql("SELECT * FROM aeneas.fingerprint") == []


def test_duplicates_of_follows_a_chain(store):
    add(
        store,
        Record("a", "A", ALTAR[:50]),
        Record("b", "B", ALTAR, cross_references=("A",)),
        Record("c", "C", ALTAR),
        Record("c", "D", EPITAPH),
    )
    assert set(links(store)) == {"A B", "B C"}
    group = """SELECT string_agg(identifier, '' ORDER BY identifier) FROM aeneas.inscription
        WHERE id IN (SELECT aeneas.duplicates_of(aeneas.find_inscription(:name)))"""
    assert [store.sql(group, name=name)[0][0] for name in "ACD"] == ["ABC", "ABC", "D"]


def test_a_thousand_stamps_make_no_pairs_until_they_are_deleted(store):
    add(store, *stamps("a", 1), *stamps("b", 1))
    assert links(store) == {"a0 b0": "text"}
    add(store, *stamps("a", 500), *stamps("b", 500))
    assert store.sql("SELECT count(*) FROM aeneas.like_pair") == [(0,)]
    store.sql("DELETE FROM aeneas.inscription WHERE identifier NOT IN ('a7', 'b9')")
    duplicates.link(store.engine)
    assert links(store) == {"a7 b9": "text"}


def test_neither_order_nor_batches_change_the_pairs(store, monkeypatch):
    chance = random.Random(1)
    names = ["Iulius", "Flavius", "Aelius", "Victor", "Felix"]
    records = [
        Record(source, f"{source}{n}", f"Dis Manibus {' '.join(chance.sample(names, 2))} fecit")
        for source in "abc"
        for n in range(15)
    ]
    outcomes = []
    for batch in (1000, 7, 2):
        monkeypatch.setattr(duplicates, "BATCH", batch)
        store.sql("DELETE FROM aeneas.inscription")
        add(store, *chance.sample(records, len(records)))
        outcomes.append((links(store), store.sql("SELECT count(*) FROM aeneas.like_pair")))
    assert outcomes[0][0]
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_a_limited_run_gives_way_and_a_writer_never_waits(store):
    store.insert("1", "2", "3")
    with store.uncommitted("DELETE FROM aeneas.unlinked") as linker:
        take_turn(linker, Lock.LINKING)
        assert duplicates.link(store.engine, limit=2) == 0
        store.sql("SET LOCAL lock_timeout = '5s'; UPDATE aeneas.inscription SET tm_id = id")
    counts = []
    assert duplicates.link(store.engine, limit=2, progress=counts.append) == counts[-1] == 2
    assert store.call(duplicates.count_unlinked) == 1
