import io
import tarfile

import pytest

from commands import Commands
from sources.samples import epidoc

ALTAR = "I(ovi) O(ptimo) M(aximo) / Marcus Ulpius Verecundus / v(otum) s(olvit)"


@pytest.fixture
def command(migrated_url, tmp_path):
    """Runs the installed command in the test's folder; gives its status, output and complaints."""
    settings = {"AENEAS_DATABASE_URL": migrated_url, "AENEAS_CACHE": str(tmp_path / "cache")}
    commands = Commands(tmp_path, **settings, no_proxy="127.0.0.1")

    def command(line):
        ran = commands.attempt(*line.split())
        return ran.returncode, ran.stdout, ran.stderr

    return command


def test_an_import_says_what_it_did_and_may_be_repeated(command, sql, tmp_path):
    (tmp_path / "2021.csv").write_text("id,text,province\n1,Iovi,Dacia\n2,Mar*ti,Atlantis\n")
    (tmp_path / "2022.csv").write_text("id,text,image\n1,Iunoni,absent.jpg\n")
    assert command("import 2021.csv 2022.csv --source mine") == (
        0,
        "Imported into mine: 2 added, 1 updated, 0 unchanged, 0 refused.\n"
        'Provinces not mapped, and kept as worded: "Atlantis" (1)\n'
        "Records that a later file replaced: 1\n"
        "  1: 2021.csv, line 2 by 2022.csv, line 2\n"
        "Records that link to images not in the import: 1\n"
        "  1: absent.jpg\n"
        "Records with something that was not understood: 1\n"
        "  2, line 1: '*' is not understood\n",
        "",
    )
    sql("DELETE FROM aeneas.queue")
    _, again, _ = command("import 2021.csv 2022.csv --source mine")
    assert "0 added, 0 updated, 2 unchanged" in again
    assert sql("SELECT text FROM aeneas.inscription ORDER BY 1") == [("iunoni",), ("marti",)]
    assert sql("SELECT * FROM aeneas.queue") == []


def test_a_refusal_fails_the_command_but_the_rest_is_imported_and_linked(command, sql, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,Testo\nA,{ALTAR}\nA,Iovi\n")
    (tmp_path / "b.csv").write_text(f"id,Testo\nB,{ALTAR}\n")
    (tmp_path / "c.xml").write_text("<TEI>")
    status, _, complaints = command("import . --column leiden=Testo")
    assert status == 1
    assert "c.xml: malformed XML" in complaints
    assert "a.csv, line 3: A was already read, with other content" in complaints
    links = sql("SELECT identifier, duplicate_identifier FROM aeneas.duplicates ORDER BY 1")
    assert links == [("A", "B"), ("B", "A")]


def test_fetch_takes_only_the_inscriptions_from_edhs_archive(command, sql, mirror, tmp_path):
    files = {
        "data-master/geography/edhPleiadesGeonames.csv": "edh,pleiades\n1,2\n",
        "data-master/inscriptions/1/1/HD900001.xml": epidoc("HD900001"),
    }
    with tarfile.open(tmp_path / "HEAD.tar.gz", "w:gz") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content.encode()))
    status, _, complaints = command(f"fetch edh --url {mirror}/HEAD.tar.gz")
    assert (status, complaints) == (0, "")
    assert sql("SELECT source, identifier FROM aeneas.inscription") == [("edh", "HD900001")]


def test_a_table_is_attached_and_detached(command, sql):
    sql("""
        CREATE TABLE stones (nr integer, body text, since integer);
        INSERT INTO stones VALUES (1, 'Iovi', 101), (2, '<ab>Marti</p>', NULL)
    """)
    status, said, complaints = command(
        "attach public.stones --id nr --text body --not-before since"
    )
    assert (status, said.split(".")[0]) == (0, "Attached as the source stones")
    assert "Rows not copied: 1." in complaints
    assert "2: malformed XML" in complaints
    assert sql("SELECT identifier, not_before FROM aeneas.inscription") == [("1", 101)]

    assert command("detach stones") == (0, "Detached; 1 records removed.\n", "")
    sql("INSERT INTO stones VALUES (3, 'Soli')")
    assert sql("SELECT FROM aeneas.inscription UNION SELECT FROM aeneas.inbox") == []
    assert sql("SELECT count(*) FROM stones") == [(3,)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import a.csv --column Testo", "write it as FIELD=NAME"),
        ("fetch cil", "the sets are edh, edr, led"),
        ("attach stones --id nr --text body", "There is no table stones"),
    ],
)
def test_a_mistake_is_explained_in_one_line(command, line, cause):
    status, said, complaints = command(line)
    assert (status, said, complaints.count("\n")) == (1, "", 1)
    assert cause in complaints
