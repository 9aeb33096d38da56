import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from aeneas_db.sources.records import Illustration, Image, OriginalPart, Record, Refusal, Verdict
from aeneas_db.store import importer
from aeneas_db.store.import_summary import Remark

EPITAPH = Record("mine", "A1", "D(is) M(anibus) / Iul[ia]e Se/cundae [3]", location="a.csv, row 2")


@pytest.fixture
def run(engine):
    def run(*items):
        refusals = []
        summary = importer.import_items(engine, items, refusals.append)
        assert summary.refused == len(refusals)
        summary.refusals = refusals
        return summary

    return run


def counts(summary):
    return summary.added, summary.updated, summary.unchanged, summary.refused


def numbered(count):
    return [Record("mine", f"N{number}", f"vixit annos {'I' * number}") for number in range(count)]


def image(name, content=None, verdict=Verdict.PHOTOGRAPH):
    return Image(name, content or name.encode(), "image/png", 1, 1, verdict)


def with_original(content, *records):
    digest = hashlib.sha256(content).digest()
    parts = [OriginalPart(digest, 0, content[:2]), OriginalPart(digest, 1, content[2:])]
    return [*parts, *(replace(record, original_digest=digest) for record in records)]


def shown(store):
    return dict(
        store.sql("""SELECT identifier, content FROM aeneas.inscription
            JOIN aeneas.image ON digest = photograph_digest""")
    )


def stored_images(store):
    return sorted(content for (content,) in store.sql("SELECT content FROM aeneas.image"))


def queued(store):
    names = "SELECT identifier FROM aeneas.inscription JOIN aeneas.queue ON id = inscription_id"
    return {identifier for (identifier,) in store.sql(names)}


def test_every_field_is_stored_and_a_repeat_changes_nothing(run, store):
    full = replace(
        EPITAPH,
        tm_id=7,
        province="Dacia",
        not_before=-27,
        not_after=14,
        cross_references=('a "b", {c}', "NULL"),
        metadata={"note": "tab\tand \\N\nline", "sizes": (1, 2.5)},
    )
    assert counts(run(full)) == (1, 0, 0, 0)
    (row,) = store.sql("SELECT *, xmin::text AS version FROM aeneas.inscription")
    assert (row.text, row.leiden) == ("d m iul[ia]e secundae #", EPITAPH.leiden)
    assert (row.tm_id, row.province, row.not_before, row.not_after) == (7, "Dacia", -27, 14)
    assert row.cross_references == ['a "b", {c}', "NULL"]
    assert row.metadata == {"note": "tab\tand \\N\nline", "sizes": [1, 2.5]}
    assert counts(run(full)) == (0, 0, 1, 0)
    assert store.sql("SELECT xmin::text FROM aeneas.inscription") == [(row.version,)]


@pytest.mark.parametrize(
    ("change", "updated", "requeued", "normal"),
    [
        ({"leiden": "Iovi O(ptimo)"}, 1, True, "iovi o"),
        ({"leiden": "D M Iul[ia]e Secundae [3]"}, 1, True, "d m iul[ia]e secundae #"),
        ({"not_before": 101}, 1, True, "d m iul[ia]e secundae #"),
        ({"metadata": {"stone": "marble"}}, 1, False, "d m iul[ia]e secundae #"),
        ({"location": "moved.csv"}, 0, False, "d m iul[ia]e secundae #"),
    ],
)
def test_a_reimport_queues_only_what_matters(run, store, change, updated, requeued, normal):
    run(EPITAPH, *numbered(2))
    store.sql("DELETE FROM aeneas.queue")
    assert counts(run(replace(EPITAPH, **change), *numbered(2))) == (0, updated, 3 - updated, 0)
    assert queued(store) == ({"A1"} if requeued else set())
    assert store.sql("SELECT text FROM aeneas.inscription WHERE identifier = 'A1'") == [(normal,)]


def test_a_text_that_an_older_reader_left_is_replaced(run, store):
    store.sql("""INSERT INTO aeneas.inscription (source, identifier, leiden, text)
        VALUES ('mine', 'A1', 'Iovi', 'misread')""")
    run(Record("mine", "A1", "Iovi"))
    assert store.sql("SELECT text, revision FROM aeneas.inscription") == [("iovi", 2)]


def test_bad_records_are_refused_and_stop_nothing(run, store):
    faults = {
        "identifier must have 1 to 200": {"identifier": "x" * 5000},
        "source must have": {"source": ""},
        "the limit is": {"leiden": "a" * 300_000},
        "reversed": {"not_before": 200, "not_after": 100},
        "out of range": {"not_after": 10**12},
        "NUL": {"province_wording": "a\0b"},
        "surrogates": {"date_wording": "\udc80"},
        "json": {"metadata": {"height": float("nan")}},
    }
    bad = [
        replace(EPITAPH, **{"identifier": cause, "location": cause, **change})
        for cause, change in faults.items()
    ]
    summary = run(*numbered(5)[:3], *bad, Refusal("empty", "it is empty"), *numbered(5)[3:])
    assert counts(summary) == (5, 0, 0, len(faults) + 1)
    assert all(refusal.location in refusal.cause for refusal in summary.refusals)
    assert len(queued(store)) == 5


@pytest.mark.parametrize("batch_items", [1, 100])
def test_in_one_file_the_first_of_a_name_stands_and_a_rival_is_refused(
    run, store, monkeypatch, batch_items
):
    monkeypatch.setattr(importer, "BATCH_ITEMS", batch_items)
    rival = replace(EPITAPH, leiden="Iovi", location="a.csv, row 9")
    summary = run(EPITAPH, replace(EPITAPH, location="a.csv, row 5"), rival)
    assert counts(summary) == (1, 0, 0, 1)
    assert summary.refusals == [
        Refusal("a.csv, row 9", "A1 was already read, with other content, from a.csv, row 2")
    ]
    assert store.sql("SELECT leiden FROM aeneas.inscription") == [(EPITAPH.leiden,)]


@pytest.mark.parametrize("batch_items", [1, 100])
@pytest.mark.parametrize("order", [list, reversed])
def test_the_later_file_stands_and_a_repeated_import_writes_nothing(
    run, store, monkeypatch, batch_items, order
):
    monkeypatch.setattr(importer, "BATCH_ITEMS", batch_items)
    earlier = replace(EPITAPH, images=(image("old"),))
    later = replace(EPITAPH, leiden="Iovi", images=(image("new"),), file_number=1, location="b.csv")
    summary = run(*order([earlier, later]))
    assert summary.replaced.examples == [Remark("A1", "a.csv, row 2 by b.csv")]
    stored = store.sql("SELECT leiden, xmin::text FROM aeneas.inscription")
    assert (stored[0].leiden, shown(store), summary.refused) == ("Iovi", {"A1": b"new"}, 0)

    store.sql("DELETE FROM aeneas.queue")
    summary = run(*order([earlier, later]))
    assert (counts(summary), summary.replaced.count, queued(store)) == ((0, 0, 1, 0), 1, set())
    assert store.sql("SELECT leiden, xmin::text FROM aeneas.inscription") == stored


def test_a_later_file_that_agrees_replaces_nothing_but_may_contradict_itself(run):
    again = replace(EPITAPH, file_number=1, location="b.csv, row 2")
    summary = run(EPITAPH, again, replace(again, leiden="Iovi", location="b.csv, row 3"))
    assert summary.replaced.count == 0
    assert [refusal.location for refusal in summary.refusals] == ["b.csv, row 3"]


def test_two_imports_at_once_add_each_record_once(run, store, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ITEMS", 7)
    records = [replace(record, images=(image("shared"),)) for record in numbered(30)]
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda r: run(*with_original(b"file", *r)), (records, records[::-1])))
    assert [sum(column) for column in zip(*map(counts, both), strict=True)] == [30, 0, 30, 0]
    assert (len(shown(store)), stored_images(store)) == (30, [b"shared"])


def test_an_interrupted_import_keeps_its_batches_and_frees_its_lock(engine, store, monkeypatch):
    def items():
        yield from numbered(5)
        raise KeyboardInterrupt

    monkeypatch.setattr(importer, "BATCH_ITEMS", 2)
    with pytest.raises(KeyboardInterrupt):
        importer.import_items(engine, items(), print)
    assert counts(importer.import_items(engine, numbered(5), print)) == (1, 0, 4, 0)


def test_an_original_is_kept_while_a_record_comes_from_it(run, store):
    def originals():
        files = (
            "SELECT string_agg(content, '' ORDER BY number) FROM aeneas.original GROUP BY digest"
        )
        return sorted(content for (content,) in store.sql(files))

    first, second = numbered(2)
    run(*with_original(b"both", first, second))
    run(*with_original(b"first", first))
    assert originals() == [b"both", b"first"]
    run(*with_original(b"second", second))
    assert originals() == [b"first", b"second"]


def test_a_file_that_awaits_its_records_is_not_freed_by_another_import(run, store, monkeypatch):
    def items():
        *parts, record = with_original(b"large", EPITAPH)
        yield from parts
        run(*numbered(1))
        yield record

    monkeypatch.setattr(importer, "BATCH_ITEMS", 1)
    importer.import_items(store.engine, items(), print)
    assert store.sql("SELECT count(*) FROM aeneas.original") == [(2,)]


def test_the_first_photograph_represents_a_record(run, store):
    drawing = image("drawing", verdict=Verdict.DRAWING)
    illustrated = replace(EPITAPH, images=(drawing, image("front"), image("back")))
    run(illustrated, replace(EPITAPH, identifier="A2", images=(drawing,)))
    assert shown(store) == {"A1": b"front"}

    store.sql("DELETE FROM aeneas.queue")
    assert counts(run(illustrated)) == counts(run(EPITAPH)) == (0, 0, 1, 0)
    assert (shown(store), queued(store)) == ({"A1": b"front"}, set())

    assert counts(run(replace(EPITAPH, images=(image("back"),)))) == (0, 1, 0, 0)
    assert (shown(store), queued(store)) == ({"A1": b"back"}, {"A1"})
    assert stored_images(store) == [b"back", b"drawing"]


def test_illustrations_go_to_the_records_so_named_and_stay(run, store):
    run(EPITAPH, replace(EPITAPH, identifier="A1_2"))
    summary = run(
        Illustration(("a1_b", "a1"), image("a1_b.png")),
        Illustration(("A1_2", "A1"), image("A1_2.png")),
        Illustration(("logo",), image("logo.png")),
    )
    assert shown(store) == {"A1": b"a1_b.png", "A1_2": b"A1_2.png"}
    assert (summary.images, [refusal.location for refusal in summary.refusals]) == (2, ["logo.png"])

    run(replace(EPITAPH, leiden="Iovi", images=(image("sketch", verdict=Verdict.DRAWING),)))
    run(Illustration(("A1_2",), image("A1_2.png", b"retaken")))
    assert shown(store) == {"A1": b"a1_b.png", "A1_2": b"retaken"}
    assert stored_images(store) == [b"a1_b.png", b"retaken", b"sketch"]


def test_an_illustration_prefers_the_source_that_it_came_with(run, store):
    run(replace(EPITAPH, source="theirs"))
    run(EPITAPH, Illustration(("A1",), image("A1.png")))
    illustrated = "SELECT source FROM aeneas.inscription WHERE photograph_digest IS NOT NULL"
    assert store.sql(illustrated) == [("mine",)]


def test_the_summary_lists_what_was_not_understood(run):
    summary = run(
        Record("mine", "1", "Iovi / sacr%um", province_wording="Atlantis", date_wording="old"),
        Record("mine", "2", "Iovi", province_wording="Atlantis", warnings=("a bad date",)),
        Record("more", "3", "Iovi", province="Dacia", province_wording="Dac", not_before=1),
        Record("more", "4", "Iovi", missing_images=("a.jpg", "b.jpg")),
    )
    assert summary.sources == {"mine": 2, "more": 2}
    assert (summary.unmapped_provinces, summary.unmapped_dates) == ({"Atlantis": 2}, {"old": 1})
    assert summary.not_understood.examples == [
        Remark("1", "'%' is not understood", line=2),
        Remark("2", "a bad date"),
    ]
    assert summary.missing_images.examples == [Remark("4", "a.jpg, b.jpg")]
