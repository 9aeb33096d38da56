import json
import tarfile
from itertools import islice

import pytest

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.sources.publishers import leiden_from_led, split_edcs_notes
from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Record, Refusal
from sources.samples import Read, epidoc


@pytest.mark.parametrize(
    ("document", "source"),
    [
        (epidoc(authority="Epigraphische Datenbank Heidelberg"), "edh"),
        (epidoc(authority="Epigraphic Database Roma"), "edr"),
        (epidoc("IRT0001", authority="A university"), "irt"),
        (epidoc(authority="Stones of the Lower Rhine"), "stones-of-the-lower-rhine"),
    ],
)
def test_a_document_is_named_after_its_publisher(write, document, source):
    assert Read(write("a.xml", document)).record.source == source


def test_irts_files_are_known_by_their_names(write):
    paths = [write(f"{stem}.xml", epidoc("IRT 900")) for stem in ("IRT0900a", "IRT0900b")]
    assert Read(*paths).identifiers == ["IRT0900a", "IRT0900b"]


def test_edhs_csv(write):
    table = "hd_nr,provinz,dat_jahr_a,dat_jahr_e,datum,tm_nr,atext\nHD900001,LaC,71,,2014-04-07,5,a"
    record = Read(write("export.csv", table)).record
    assert (record.source, record.identifier, record.tm_id) == ("edh", "HD900001", 5)
    assert (record.province, record.not_before, record.not_after) == ("Latium et Campania", 71, 71)
    assert (record.cross_references, record.metadata) == ((), {"datum": "2014-04-07"})


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("dating", "a: 276 to 276; b: 276 to 282"),
        ("dating_from\tdating_to\tdate_not_before\tdate_not_after", "276\t276\t276\t282"),
    ],
)
def test_both_edcs_layouts(write, names, cells):
    link = "http://example.org/partner.php?param=N900002;HD900001;P300982;ko1234567"
    photo = "http://example.org/bilder.php?bild=a.jpg;b.jpg"
    table = f'EDCS-ID\tinscription\tpartner_link\tphoto\t{names}\nEDCS-90000001\tIovi // "gr"'
    record = Read(write("Dacia.tsv", f"{table}\t{link}\t{photo}\t{cells}")).record
    assert (record.source, record.leiden) == ("edcs", "Iovi")
    assert (record.not_before, record.not_after) == (276, 282)
    assert record.cross_references == ("EDR900002", "HD900001")
    assert record.metadata["notes_in_text"] == ['"gr"']
    assert record.metadata["image_links"] == [photo]


@pytest.mark.parametrize(
    ("column", "edition"),
    [
        ("a: 276 to 276; b: 276 to 282 Iovi sacrum", "Iovi sacrum"),
        ("Iovi sacrum\n\ncomment DOI: 10.1000/1", "Iovi sacrum"),
        ("Iovi sacrum https://example.org/a", "Iovi sacrum"),
        ("Read by the finder || 1 IOVI lap. || 2 erased", ""),
        *(
            (text, text)
            for text in ("a / comment(ariis) / [3 to]tius", "Gen(io) ||(centuriarum) /")
        ),
    ],
)
def test_notes_in_edcss_text_column_are_not_text(column, edition):
    assert split_edcs_notes(column)[0] == edition


def test_a_table_that_only_cites_a_publisher_is_not_the_publishers(write):
    record = Read(write("mine.csv", "id,inscription,EDCS-ID,EDH\n1,a,EDCS-90000001,77")).record
    assert (record.source, record.cross_references) == ("mine", ("EDCS-90000001", "HD000077"))


@pytest.mark.parametrize(
    "text", ["iul[ia]e se--ndae", "mo[numentum] # [vi]olaverit", "d m ---", "a - b", "# iovi #"]
)
def test_leds_text_is_its_own_normal_text(text):
    assert read_leiden(leiden_from_led(text)).normal == text


def test_leds_losses_inside_a_supplement():
    assert read_leiden(leiden_from_led("iu[l-a # ma]t[--]")).normal == "iu[l]-[a] # [ma]t--"


def test_leds_numerals_are_neither_problems_nor_losses():
    text = read_leiden(leiden_from_led("vixit annos 0 m[enses 0] dies [0]. 0-"))
    assert (text.normal, text.problems) == ("vixit annos m[enses] dies -", ())


def test_led(write):
    entry = {
        "id": 7,
        "text": "iovi sa--um",
        "region_sub": "Sicilia, Melita",
        "date_min": "-30",
        "date_max": 14,
        "ids_alt": {"tm": 12, "edh": "HD900001", "edr_id": 2, "edcs": None},
        "record_number": "EDCS-90000001",
    }
    record = Read(write("copy.json", json.dumps([entry]))).record
    assert (record.source, record.identifier, record.leiden) == ("led", "7", "iovi sa[..]um")
    assert (record.province, record.not_before, record.tm_id) == ("Sicilia, Melita", -30, 12)
    assert set(record.cross_references) == {"HD900001", "EDR000002", "EDCS-90000001"}


def test_the_real_samples(corpora):
    read = Read(corpora / "samples")
    assert {record.source for record in read.records} == {"edh", "edr"}
    assert all(record.province and record.leiden for record in read.records)
    assert "XML" in read.cause


@pytest.mark.parametrize("name", ["edh", "edcs"])
def test_the_start_of_a_real_archive(corpora, name):
    items = list(islice(read_paths([corpora / f"{name}.tar.xz"]), 300))
    assert not any(isinstance(item, Refusal) for item in items)
    assert {item.source for item in items if isinstance(item, Record)} == {name}


def test_irts_documents(corpora, tmp_path):
    with tarfile.open(corpora / "irt.tar.xz", "r|xz") as archive:
        for member in islice((member for member in archive if member.name.endswith(".xml")), 20):
            archive.extract(member, tmp_path, filter="data")
    places = [(record.source, record.province) for record in Read(tmp_path).records]
    assert places == [("irt", "Africa Proconsularis")] * 20
