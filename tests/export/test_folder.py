import pytest

from aeneas_db.errors import AeneasError
from aeneas_db.export.folder import Folder
from aeneas_db.export.ledger import open_ledger


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deep" / "out"


@pytest.fixture
def write(tmp_path, out):
    def write(names, content, owner="one", **options):
        with open_ledger(tmp_path / "home", **options) as ledger:
            Folder(out, ledger).write(names, owner, content)

    return write


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_name_leaves_the_folder_or_takes_anothers_file(write, out):
    names = ["../x", "/x", "..", "a/b", "a%2Fb", "A", "a", "a", "é" * 200, "é" * 201, "a\\b\n"]
    for _ in range(2):
        for number, name in enumerate(names):
            write(["..", "", f"{name}.xml"], b"%d" % number, owner=str(number))
    written = files(out.parent)
    assert sorted(map(int, written.values())) == list(range(len(names)))
    assert {path.parent.parent for path in written} == {out}
    assert len({path.name.casefold() for path in written}) == len(names)


def test_a_link_does_not_lead_out(write, out, tmp_path):
    out.mkdir(parents=True)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (out / "stones").symlink_to(elsewhere)
    with pytest.raises(AeneasError, match="leads out"):
        write(["stones", "a.xml"], b"x")
    assert files(elsewhere) == {}


def test_an_export_replaces_its_own_file_until_someone_edits_it(write, out):
    write(["a.xml"], b"first")
    write(["a.xml"], b"second")
    assert files(out) == {out / "a.xml": b"second"}
    (out / "a.xml").write_bytes(b"edited")
    with pytest.raises(AeneasError, match="--overwrite"):
        write(["a.xml"], b"third")
    assert files(out) == {out / "a.xml": b"edited"}
    write(["a.xml"], b"third", overwrite=True)
    assert files(out) == {out / "a.xml": b"third"}


def test_a_source_file_is_not_made_the_exports_own_by_being_equal_once(write, out):
    out.mkdir(parents=True)
    (out / "a.xml").write_bytes(b"source")
    write(["a.xml"], b"source")
    with pytest.raises(AeneasError, match="--overwrite"):
        write(["a.xml"], b"changed")
    assert files(out) == {out / "a.xml": b"source"}
