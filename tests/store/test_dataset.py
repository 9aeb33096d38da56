import base64
import io
import json
from collections import Counter

import PIL.Image
import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.sources.records import Image, Record, Verdict
from aeneas_db.store.dataset import write_dataset
from aeneas_db.store.importer import import_items
from aeneas_db.store.splits import split_of

ALTAR = "I(ovi) O(ptimo) M(aximo) / Marcus Ulpius Verecundus / veteranus"
EPITAPH = "D(is) M(anibus) / Flaviae Tertullae / vixit annos XXII"
MILESTONE = "Imp(eratori) Caesari Nervae Traiano / m(ilia) p(assuum) XII"


@pytest.fixture
def written(engine, tmp_path):
    def written(*records, **options):
        import_items(engine, records, pytest.fail)
        counts = write_dataset(engine, tmp_path / "corpus.jsonl", **options)
        header, *lines = map(json.loads, (tmp_path / "corpus.jsonl").read_text().splitlines())
        assert len(header.pop("provinces")) == 62
        written.names = header.pop("names")
        conjectures = options.get("conjectures", True)
        assert header == {"format": "aeneas-corpus", "version": 1, "conjectures": conjectures}
        assert counts == Counter(line["split"] for line in lines)
        return {line.pop("id"): line for line in lines}

    return written


def column(examples, name):
    return {id: example[name] for id, example in examples.items()}


@pytest.mark.parametrize(
    ("identifier", "tm_id", "split"),
    [
        ("HD000001", 123, "test"),
        ("HD000003", 124, "validation"),
        ("HD000003", 125, "train"),
        ("HD000003", None, "test"),
        ("IRT 14a", None, "validation"),
        ("33-10", None, "train"),
    ],
)
def test_the_last_digit_gives_the_split(identifier, tm_id, split):
    assert split_of(identifier, tm_id) == split


def test_identifiers_without_digits_are_spread_over_the_splits():
    splits = Counter(split_of("x" * length, None) for length in range(1, 1001))
    assert 60 < splits["test"] < 140
    assert 60 < splits["validation"] < 140


def test_names_are_the_words_that_editors_capitalise(written):
    written(*(Record("a", str(number), EPITAPH) for number in range(6)), Record("a", "x", ALTAR))
    assert written.names == ["flaviae", "tertullae"]


def test_texts_with_and_without_conjectures(written):
    records = [
        Record("a", "1", "D M / Iul[ia]e [Secundae 3] [1] vixit annos [2] mater filiae fecit"),
        Record("a", "2", "[Imperatori Caesari Nervae] Traiano"),
        Record("a", "5", "Marcus Ulpius Vere[cundus / Μᾶρκος] Οὔλπιος / veteranus posuit"),
        Record("a", "6", "Μᾶρκος Οὔλπιος Οὐερηκοῦνδος ἀνέθηκεν"),
        Record("a", "7", "[3] Iovi [3] sacrum [3] ex voto [2] [3] p [3] s [3]"),
    ]
    assert column(written(*records), "text") == {
        "a/1": "d m iul[ia]e [secundae] # - vixit annos -- mater filiae fecit",
        "a/2": "[imperatori caesari nervae] traiano",
        "a/5": "marcus ulpius vere[cundus] veteranus posuit",
    }
    assert column(written(conjectures=False), "text") == {
        "a/1": "d m iul#e # vixit annos -- mater filiae fecit",
        "a/5": "marcus ulpius vere# veteranus posuit",
    }


def test_a_row_from_plain_sql_has_its_facts(written, store):
    store.sql(
        """INSERT INTO aeneas.inscription (source, identifier, leiden, province, not_after)
        VALUES ('a', '1', :altar, 'Aquitani(c)a', -27), ('a', '2', :epitaph, 'Atlantis', NULL)""",
        altar=ALTAR,
        epitaph=EPITAPH,
    )
    examples = written()
    assert column(examples, "province") == {"a/1": "Aquitania", "a/2": None}
    assert (examples["a/1"]["not_before"], examples["a/1"]["not_after"]) == (None, -27)


def test_a_group_and_a_monument_share_the_split_of_edh(written):
    examples = written(
        Record("edh", "HD000001", ALTAR, tm_id=13),
        Record("edh", "HD000002", EPITAPH, tm_id=13),
        Record("b", "twin 1", ALTAR + " [fecit]"),
        Record("b", "other face 1", MILESTONE, tm_id=11, cross_references=("HD000002",)),
    )
    assert column(examples, "split") == dict.fromkeys(
        ["b/other face 1", "edh/HD000001", "edh/HD000002"], "test"
    )
    assert column(written(sources=["b"]), "split") == {"b/other face 1": "test", "b/twin 1": "test"}


def test_the_same_words_never_stand_in_two_splits(written):
    records = [Record("a", str(number), MILESTONE) for number in (1, 2, 3, 4)]
    records += [Record("a", "5", ALTAR), Record("a", "14", ALTAR.replace("Ver", "[Uer]"))]
    assert column(written(*records), "split") == {"a/14": "validation", "a/3": "test"}


def test_a_duplicate_lends_its_photograph(written):
    png = io.BytesIO()
    PIL.Image.new("RGB", (300, 300), "white").save(png, "PNG")
    photograph = Image("x.png", png.getvalue(), "image/png", 300, 300, Verdict.PHOTOGRAPH)
    examples = written(Record("a", "1", ALTAR), Record("b", "1", ALTAR, images=(photograph,)))
    view = PIL.Image.open(io.BytesIO(base64.b64decode(examples.pop("a/1")["image"])))
    assert (view.size, view.mode, view.getextrema(), examples) == ((224, 224), "L", (255, 255), {})


def test_the_file_does_not_depend_on_the_order_of_import(written, store, tmp_path):
    records = [Record("b", "2", ALTAR), Record("a", "3", ALTAR), Record("a", "1", EPITAPH)]
    written(*records)
    first = (tmp_path / "corpus.jsonl").read_bytes()
    store.sql("DELETE FROM aeneas.inscription")
    written(*records[::-1])
    assert (tmp_path / "corpus.jsonl").read_bytes() == first


def test_a_mistake_is_explained_and_spoils_no_file(written, engine, tmp_path):
    with pytest.raises(AeneasError, match="no inscriptions"):
        written()
    written(Record("a", "1", ALTAR))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(AeneasError, match='no source "z"; there are: a'):
        written(sources=["z"])
    for path in ("missing/corpus.jsonl", "corpus.jsonl/below", "."):
        with pytest.raises(AeneasError, match="Cannot write"):
            write_dataset(engine, tmp_path / path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
