import PIL.Image
import pytest

from aeneas_db.sources.records import Verdict
from sources.samples import Read, epidoc, saved


def names(record):
    return [image.name for image in record.images]


@pytest.mark.parametrize("name", ["corpus", "corpus.zip", "corpus.tar.gz"])
@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    "link", ["../img/a 1.png", "..\\img\\A 1.PNG", "../img/a%201.png", "a 1.png"]
)
def test_a_link_finds_its_image_wherever_it_comes(pack, stone, name, order, link):
    files = [("xml/a.xml", epidoc(image=link)), ("img/a 1.png", saved(stone))]
    read = Read(pack(name, dict(order(files))))
    assert [image.content for image in read.record.images] == [saved(stone)]
    assert read.illustrations == []


def test_a_named_file_finds_the_images_beside_it_best_first(write, stone):
    write("photos/blank, 1.png", saved(PIL.Image.new("L", (50, 50))))
    write("photos/stone.png", saved(stone))
    record = Read(
        write("t.csv", 'id,text,image\n1,a,"photos/blank, 1.png; photos/stone.png"')
    ).record
    assert names(record) == ["stone.png", "blank, 1.png"]
    assert record.images[0].verdict is Verdict.PHOTOGRAPH


def test_links_do_not_leave_the_import(write, stone):
    outside = write("outside.png", saved(stone))
    links = ["../outside.png", str(outside), "link.png", "..%2Foutside.png", f"file://{outside}"]
    table = write("corpus/t.csv", f"id,text,image\n1,a,{'|'.join(links)}")
    (table.parent / "link.png").symlink_to(outside)
    for path in (table, table.parent):
        (record,) = Read(path).records
        assert (record.images, record.metadata) == ((), {"image_links": links})
        assert (record.missing_images, record.warnings) == (tuple(links[:4]), ())


def test_a_name_that_two_images_have_is_not_guessed_at(pack, stone):
    files = {"a.xml": epidoc(image="1.png"), "x/1.png": saved(stone), "y/1.png": saved(stone)}
    assert Read(pack("corpus", files)).record.images == ()


def test_a_damaged_image_leaves_its_record_with_a_warning(pack, stone):
    files = {"a.xml": epidoc(image="a.png"), "a.png": saved(stone)[:200]}
    (warning,) = Read(pack("corpus", files)).record.warnings
    assert warning.startswith("image 'a.png': the image is damaged")


@pytest.mark.parametrize(
    ("stem", "identifiers"),
    [
        ("HD900001", ("HD900001",)),
        ("HD900001b", ("HD900001b", "HD900001")),
        ("HD900001_front", ("HD900001_front", "HD900001")),
        ("EDCS-90000001 (2)", ("EDCS-90000001 (2)", "EDCS-90000001", "EDCS")),
    ],
)
def test_unlinked_images_come_last_under_the_names_they_may_stand_for(
    pack, stone, stem, identifiers
):
    read = Read(pack("a.tar", {f"{stem}.png": saved(stone), "bad.jpg": "x", "z.xml": epidoc()}))
    assert read.items[2].identifiers == identifiers
    assert "not an image" in read.cause
