import hashlib
import os
import random
import tarfile
from pathlib import Path

import pytest

from aeneas_db.sources import limits, reading
from sources.samples import Read, epidoc

CONTAINERS = ["corpus", "corpus.zip", "corpus.tar", "corpus.tar.gz", "corpus.tar.xz"]
CLUTTER = {
    "README.txt": "identifier,leiden\nx,y",
    ".DS_Store": "x",
    ".git/a.xml": "x",
    "__MACOSX/._a.xml": "x",
    "~$stones.xlsx": "x",
    "schema.rng": "<grammar/>",
    "build.xml": "<project/>",
    "package.json": '{"name": "site"}',
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_records(pack, name):
    files = {"a.XML": epidoc(), "b.xml": "<TEI><text>", "c.xml": "", "t/d.csv": "id,text\n1,Iovi"}
    path = pack(name, CLUTTER | files)
    read = Read(path)
    assert [(r.source, r.identifier, r.leiden, r.location) for r in read.records] == [
        ("corpus", "A1", "Silvano sacrum", f"{path}/a.XML"),
        ("d", "1", "Iovi", f"{path}/t/d.csv, line 2"),
    ]
    assert [refusal.location for refusal in read.refusals] == [f"{path}/b.xml", f"{path}/c.xml"]
    assert [part.content.decode() for part in read.parts] == [files["a.XML"], files["t/d.csv"]]


def test_a_document_gives_its_province_and_date(write):
    record = Read(write("a.xml", epidoc())).record
    assert (record.province, record.province_wording) == ("Germania superior", "Upper Germany")
    assert (record.not_before, record.not_after) == (101, 200)


def test_a_document_without_an_identifier_takes_its_files_name(write):
    corpus = f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{epidoc()}{epidoc("")}</teiCorpus>'
    read = Read(write("all.xml", corpus), write("one.xml", epidoc("")))
    assert read.identifiers == ["A1", "all-2", "one"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xml_declares_its_own_encoding(write, encoding):
    assert Read(write("a.xml", epidoc("Köln 1").encode(encoding))).identifiers == ["Köln 1"]


def test_the_source_does_not_depend_on_how_a_file_is_reached(write, monkeypatch):
    path = write("project/rhine/a.xml", epidoc())
    monkeypatch.chdir(path.parent)
    ways = (path, path.parent.parent, Path(), Path("a.xml"), Path(".."))
    assert {Read(way).record.source for way in ways} == {"rhine"}
    assert Read(path, source="mine").record.source == "mine"


@pytest.mark.parametrize("name", ["corpus", "corpus.tar.gz"])
def test_a_files_bytes_come_in_parts_before_its_records(pack, monkeypatch, name):
    monkeypatch.setattr(reading, "PART_BYTES", 7000)
    table = "id,text\n" + "".join(f"{number},Silvano\n" for number in range(2000))
    read = Read(pack(name, {"t.csv": table}))
    assert read.items == read.parts + read.records
    assert [part.number for part in read.parts] == [0, 1, 2, 3]
    assert b"".join(part.content for part in read.parts) == table.encode()
    digests = {part.digest for part in read.parts} | {r.original_digest for r in read.records}
    assert digests == {hashlib.sha256(table.encode()).digest()}
    assert read.identifiers == [str(number) for number in range(2000)]


def test_a_named_path_that_gives_nothing_is_refused(write, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    causes = {
        tmp_path / "missing.csv": "no such file",
        tmp_path / "pipe.csv": "neither a file nor a folder",
        write("a.pdf", "x"): "not read",
        write("build.xml", "<project/>"): "<project>",
        write("notes/README.md", "x").parent: "nothing to import",
        write("a.zip", "x"): "damaged",
        write("a.tar.gz", "x"): "damaged",
    }
    for path, cause in causes.items():
        assert cause in Read(path).cause


@pytest.mark.parametrize(
    ("name", "kept"),
    [("a.tar", 4096), ("a.tar", 4200), ("a.tar", 5000), ("a.tar.gz", 30_000), ("a.zip", 30_000)],
)
def test_an_archive_cut_short_is_refused_and_stops_nothing_else(pack, write, name, kept):
    noise = random.Random(0).randbytes(60_000)
    path = pack(name, {"a.xml": epidoc().ljust(3584), "noise.bin": noise, "b.xml": epidoc("B")})
    path.write_bytes(path.read_bytes()[:kept])
    read = Read(path, write("c.xml", epidoc("C")))
    assert "cut short" in read.cause
    assert read.identifiers == (["C"] if name == "a.zip" else ["A1", "C"])


def test_a_damaged_zip_member_stops_nothing_else(pack):
    path = pack("a.zip", {"a.xml": epidoc(), "b.xml": epidoc("B")})
    content = bytearray(path.read_bytes())
    content[100] ^= 0xFF
    path.write_bytes(content)
    read = Read(path)
    assert (read.identifiers, read.refusals[0].location) == (["B"], f"{path}/a.xml")


def test_an_archive_is_read_in_a_folder_but_not_in_an_archive(pack):
    inner = pack("inner.zip", {"a.xml": epidoc()}).read_bytes()
    assert Read(pack("folder", {"inner.zip": inner})).identifiers == ["A1"]
    assert "inside an archive" in Read(pack("outer.tar", {"inner.zip": inner})).cause


@pytest.mark.parametrize("name", ["a.zip", "a.tar.xz"])
def test_an_archive_may_expand_only_so_far(pack, monkeypatch, name):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", limits.MB)
    assert "200 times" in Read(pack(name, {"zeros.csv": bytes(2 * limits.MB)})).cause


@pytest.mark.parametrize(
    ("tar_format", "lengths", "cause"),
    [
        (tarfile.PAX_FORMAT, [2 * limits.MB], "a header in it passes the limit"),
        (tarfile.GNU_FORMAT, [2 * limits.MB], "a header in it passes the limit"),
        (tarfile.PAX_FORMAT, [limits.MB // 2] * 3, "200 times"),
    ],
)
def test_a_tars_headers_are_limited_too(tmp_path, monkeypatch, tar_format, lengths, cause):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", limits.MB)
    with tarfile.open(tmp_path / "a.tar.bz2", "w:bz2", format=tar_format) as archive:
        for length in lengths:
            archive.addfile(tarfile.TarInfo("a" * length))
    assert cause in Read(tmp_path / "a.tar.bz2").cause


def test_a_tar_of_nothing_but_extended_headers_is_damaged(write):
    extended = tarfile.TarInfo("a" * 200).tobuf(tarfile.PAX_FORMAT)[: -tarfile.BLOCKSIZE]
    assert "damaged" in Read(write("a.tar", extended * 2000)).cause


def test_a_record_that_waits_for_its_image_keeps_its_files_place(pack):
    records = Read(pack("corpus", {"a.xml": epidoc(image="a.png"), "b.xml": epidoc("B")})).records
    assert [(record.identifier, record.file_number) for record in records] == [("B", 1), ("A1", 0)]


def test_a_file_past_its_limit_is_refused(write):
    path = write("a.xml", "")
    os.truncate(path, limits.MAX_XML_BYTES + 1)
    assert "limit of 64 MB" in Read(path).cause


def test_symbolic_links_neither_loop_nor_leave_the_folder(write):
    folder = write("corpus/a.xml", epidoc()).parent
    (folder / "again").symlink_to(folder)
    (folder / "b.xml").symlink_to(write("outside.xml", epidoc("B")))
    read = Read(folder)
    assert read.identifiers == ["A1"]
    assert "links out of the folder" in read.cause


def test_a_file_name_that_is_not_utf8_is_made_storable(write):
    record = Read(write(os.fsdecode(b"K\xf6ln.csv"), "id,text\n1,a").parent).record
    assert record.source == "K?ln"
    assert record.location.endswith("K?ln.csv, line 2")


def test_progress_rises_to_the_size_of_the_paths(pack, write):
    table = write("t.csv", "id,text\n" + "1,Silvano sacrum\n" * 3000)
    archive = pack("a.zip", {"a.xml": epidoc(), "b.xml": epidoc("B")})
    calls = []
    Read(table, archive, progress=lambda done, total: calls.append((done, total)))
    size = table.stat().st_size + archive.stat().st_size
    assert calls == sorted(calls)
    assert 0 < calls[0][0] < table.stat().st_size
    assert calls[-1] == (size, size)
