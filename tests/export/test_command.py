import csv
import io
import json
from pathlib import Path

import pytest
import typer

from aeneas_db.cli import exporting
from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.errors import AeneasError
from aeneas_db.export import records
from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Record
from aeneas_db.store import decisions
from aeneas_db.store.decisions import Answer, Choice
from aeneas_db.store.importer import import_items
from export.changing import GAP, lost, tei
from reviewed import annotate, insert
from servers import sql

ORIGIN = (
    '<placeName type="province">Noricum</placeName><origDate notBefore="0101" notAfter="0200"/>'
)
ALTAR = f"Silvano vot{lost('am')} solvit {GAP}"
MEMBERS = "".join(tei(ALTAR, identifier=name) for name in ("C1", "C2"))
FILES = {
    "1/altar.xml": tei(ALTAR, identifier="A1", origin=ORIGIN).replace("\n", "\r\n").encode(),
    "2/altar.xml": tei(ALTAR, identifier="A2").encode("utf-16"),
    "corpus.xml": f"<teiCorpus>{MEMBERS}<!--{'large' * 30_000}--></teiCorpus>".encode(),
}


@pytest.fixture
def export(engine, migrated_url, tmp_path, monkeypatch, capfd):
    """Runs the command on an annotated database; gives its status, output and complaints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AENEAS_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("aeneas_db.cli.database.for_reading", lambda: engine)
    monkeypatch.setattr(records, "BATCH", 2)
    for name, content in FILES.items():
        Path("in/stones", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in/stones", name).write_bytes(content)
    import_items(engine, read_paths([Path("in")]), pytest.fail)
    insert(engine, [("notes", "=1+1", "Iuliae / [vixit] annos [3]", "Roma", -30, 30)])
    annotate(engine)

    def export(line):
        command = typer.main.get_command(exporting.app)
        return command.main(line.split(), standalone_mode=False), *capfd.readouterr()

    return export


@pytest.fixture
def decide(engine):
    def decide(identifier, kind, reading=None):
        source = "notes" if identifier == "=1+1" else "stones"
        choice = Choice.TYPED if reading else Choice.KEPT
        with engine.begin() as db:
            [asked] = (q for q in decisions.questions(db, source, identifier) if q.kind == kind)
            answer = Answer(source, identifier, asked.question, asked.turn, choice, reading)
            decisions.decide(db, answer, "reviewer")

    return decide


def tree(folder):
    paths = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def editions(path):
    return [document.leiden for document in read_epidoc(Path(path).read_bytes())]


def test_with_no_decisions_epidoc_is_its_input(export):
    assert export("out") == (0, "", "Records written: 5; accepted changes: 0.\n")
    assert tree("out/stones") == FILES
    assert editions("out/notes/=1+1.xml") == ["Iuliae / [vixit] annos [- - -]"]


def test_accepted_changes_read_back_from_the_files_that_have_them(export, decide):
    decide("A1", "restoration", "um")
    decide("A1", "date", "201 to 250")
    decide("C2", "gap", "laetus")
    decide("=1+1", "gap", "xx")
    decide("A2", "restoration")
    assert export("out --changed")[0] == 0
    assert set(tree("out")) == {"stones/1/altar.xml", "stones/corpus.xml", "notes/=1+1.xml"}
    assert editions("out/stones/1/altar.xml") == ["Silvano vot[um] solvit [- - -]"]
    assert b'notBefore="0201"' in tree("out")["stones/1/altar.xml"]
    assert [leiden[-8:] for leiden in editions("out/stones/corpus.xml")] == [" [- - -]", "[laetus]"]
    assert editions("out/notes/=1+1.xml") == ["Iuliae / [vixit] annos [XX]"]


def test_an_edition_changed_in_sql_is_not_exported_as_its_original(export, engine):
    sql(engine, "UPDATE aeneas.inscription SET leiden = 'Dianae' WHERE identifier IN ('A1', 'C1')")
    status, _, complaints = export("out --id A1 --id A2 --id C2")
    assert status == 1
    assert "stones/A1: not exported: the edition of A1 is no longer" in complaints
    assert "stones/C2: not exported: the edition of C1 is no longer" in complaints
    assert set(tree("out")) == {"stones/2/altar.xml"}
    sql(engine, "UPDATE aeneas.inscription SET original_digest = NULL WHERE identifier = 'A1'")
    assert export("out --id A1")[0] == 0
    assert editions("out/stones/A1.xml") == ["Dianae"]


def test_the_users_own_files_are_replaced_only_on_request(export, decide):
    decide("A1", "restoration", "um")
    status, _, complaints = export("in --source stones")
    assert (status, tree("in/stones")) == (1, FILES)
    assert "stones/A1: not exported" in complaints
    assert export("in --source stones --overwrite")[0] == 0
    assert "vot[um]" in editions("in/stones/1/altar.xml")[0]

    Path("mine.csv").write_text("mine")
    with pytest.raises(AeneasError, match="--overwrite"):
        export("mine.csv")
    assert Path("mine.csv").read_text() == "mine"


def test_unreviewed_readings_come_only_on_request_and_marked(export, decide):
    decide("A2", "gap")
    for output in ("out", "out.csv", "out.jsonl"):
        assert export(output)[0] == 0
    plain = [Path("out.csv").read_bytes(), Path("out.jsonl").read_bytes(), *tree("out").values()]
    assert not any(b"libens" in content for content in plain)

    assert "unreviewed readings: 4" in export("out --unreviewed")[2]
    assert b'resp="#machine-first" cert="low">libens<' in tree("out")["stones/1/altar.xml"]
    assert tree("out")["stones/2/altar.xml"] == FILES["2/altar.xml"]
    [row] = csv.DictReader(io.StringIO(export("- --id A1 --unreviewed")[1]))
    entry = json.loads(export("- --format jsonl --id A1 --unreviewed")[1])
    for each in (row, entry):
        assert each["leiden"].endswith("solvit [- - -]")
        assert each["unreviewed_leiden"].endswith("solvit [libens?(:machine)]")
    assert [each["letters"] for each in entry["unreviewed_gaps"][0]["hypotheses"]] == [
        "libens",
        "merito",
    ]


def test_tables_carry_changes_and_predictions_and_import_again(export, decide):
    decide("A1", "restoration", "um")
    decide("A1", "province", "Raetia")
    decide("A1", "date", "27 BC to AD 14")
    for output in ("out.csv", "out.jsonl"):
        assert export(output)[0] == 0
        items = read_paths([Path(output)], columns={"source": "source"})
        first, *others = (item for item in items if isinstance(item, Record))
        assert (first.source, first.identifier, len(others)) == ("stones", "A1", 4)
        assert first.leiden == "Silvano vot[um] solvit [- - -]"
        assert (first.province, first.not_before, first.not_after) == ("Raetia", -27, 14)

    *_, row = csv.DictReader(io.StringIO(Path("out.csv").read_text()))
    assert (row["identifier"], row["not_before"]) == ("'=1+1", "-30")
    assert (row["predicted_year"], row["predicted_province_2"]) == ("200", "Noricum")
    entry = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert entry["predicted_provinces"][0] == {"province": "Dacia", "probability": 0.75}
    assert len(entry["predicted_date"]["decades"]) == 160
    assert {(each["reading"], each["editor"], each["applied"]) for each in entry["changes"]} == {
        (reading, "reviewer", True) for reading in ("um", "Raetia", "-27 to 14")
    }


def test_a_change_that_cannot_be_written_is_reported_by_record(export, engine, decide):
    Path("edh.xml").write_text(
        tei(
            f"nn vot{lost('am')}",
            identifier="HD1",
            authority="Epigraphische Datenbank Heidelberg",
            comment="<!-- ann vot[am] -->",
        )
    )
    import_items(engine, read_paths([Path("edh.xml")], source="stones"), pytest.fail)
    annotate(engine, "second")
    decide("HD1", "restoration", "um")
    status, _, complaints = export("out --changed")
    assert status == 1
    assert 'stones/HD1: the restoration reading "um" was left out: the markup and' in complaints
    assert tree("out") == {"stones/edh.xml": Path("edh.xml").read_bytes()}


def test_mistakes_are_named_before_anything_is_written(export):
    for line, message in [
        ("out.txt", "names no format"),
        ("- --format epidoc", "to a folder"),
        ("in/stones/corpus.xml --format epidoc", "is a file"),
        ("in --format csv", "not a file"),
        ("out --source rib", 'no source "rib"'),
        ("out --source notes --id A1", 'no inscription "A1" in "notes"'),
    ]:
        with pytest.raises(AeneasError, match=message):
            export(line)
    assert not list(Path().glob("out*"))
