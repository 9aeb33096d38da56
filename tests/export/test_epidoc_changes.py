import re

import pytest
from lxml import etree

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.writing.changes import Change, ChangeKind
from aeneas_db.epigraphy.writing.epidoc import Revision, revise_epidoc
from export.changing import DAY, GAP, accepted, change, lost, tei

EDH = "Epigraphische Datenbank Heidelberg"
LINES = '<gap reason="lost" extent="unknown" unit="line"/>'
AUG = "<expan><abbr>Aug</abbr><ex>usto</ex></expan>"
ENTRY = (
    '<change when="2024-05-06" who="#editor-reviewer">'
    '<name xml:id="editor-reviewer">reviewer</name>: [um] for [am].</change>'
)


def revise(content, *changes, **details):
    """Changes are whole, or (old, reading); gives the bytes and the causes of failure."""
    content = content.encode() if isinstance(content, str) else content
    leiden = read_epidoc(content)[0].leiden
    changes = [c if isinstance(c, Change) else change(leiden, *c, **details) for c in changes]
    revised, failures = revise_epidoc(content, {0: Revision(leiden, changes)})
    return revised, [str(failure.cause) for failure in failures.get(0, [])]


def edition_of(content):
    return re.search("<ab>(?!]])(.*)</ab>", content.decode())[1]


MARKUP = [
    (f"vot{lost('am')}", "am", "um", f"vot{accepted('um')}"),
    ("vot<supplied cert='low' reason='lost'>&#97;m</supplied>", "am", "um",
     "vot<supplied cert=\"high\" reason='lost' resp=\"#editor-reviewer\">um</supplied>"),
    (lost(f"{AUG} <name>Pio</name>"), "aug pio", "aug felici", accepted(f"{AUG} Felici")),
    (lost(f"{AUG} Pio"), "aug pio", "caes pio", accepted("Caes Pio")),
    (lost(AUG), "aug", "divo aug pio", accepted(f"divo {AUG} pio")),
    (f"<w>{lost('et')}</w> <w>{lost('sibi')}</w> x", "et sibi", "sibi",
     f" <w>{accepted('sibi')}</w> x"),
    (f'<num value="7">V{lost("II")}</num>', "ii", "iii", f"<num>V{accepted('III')}</num>"),
    (lost(f"qui {GAP} annos"), "qui", "quae", accepted("quae") + lost(f" {GAP} annos")),
    (lost('Au<lb break="no"/>gusti'), "augusti", "aureli", accepted('Au<lb break="no"/>reli')),
    (f"a{lost('b')} <lb/>{lost('c')}d", "b c", "xy",
     f'a{accepted("x")} <lb break="no"/>{accepted("y")}d'),
    (f"sibi{GAP}suis", "#", " et ", f"sibi {accepted('et')} suis"),
    (f"Iul{lost(GAP)}e", "#", "ia", f"Iul{accepted('ia')}e"),
    (lost(f"qui {GAP} annos"), "#", "vixit", lost("qui ") + accepted("vixit") + lost(" annos")),
    (f"{LINES}<lb/>{GAP}liae", "#", "iu", f"{LINES}<lb/>{GAP} {accepted('iu')}liae"),
    (f"Secun{GAP}<lb/>{LINES}", "#", "dae", f"Secun{accepted('dae')} {GAP}<lb/>{LINES}"),
]  # fmt: skip


@pytest.mark.parametrize(("markup", "old", "reading", "expected"), MARKUP)
def test_a_reading_is_written_into_the_markup(markup, old, reading, expected):
    revised, causes = revise(tei(markup), (old, reading))
    assert (edition_of(revised), causes) == (expected, [])


@pytest.mark.parametrize(
    ("start", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ('\ufeff<?xml version="1.0"?>\n<!-- <ab> -->', "utf-8", "\r\n"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1", "\r"),
        ('\ufeff<?xml version="1.0" encoding="UTF-16"?>', "utf-16-le", "\r\n"),
        ('\ufeff<?xml version="1.0" encoding="UTF-16"?>', "utf-16-be", "\n"),
        ("<!DOCTYPE TEI [<!-- it's ] --><!ENTITY a '<x>]>'>]>", "utf-8", "\n"),
    ],
)
def test_every_other_byte_is_kept(start, encoding, newline):
    def file(supplement, entry):
        revisions = f"<revisionDesc>\n\t{entry}<change>Made</change>\n</revisionDesc>"
        text = start + tei(f"é &amp;\nvot{supplement}", revisions=revisions)
        return text.replace("\n", newline).encode(encoding)

    assert revise(file(lost("am"), ""), ("am", "um")) == (file(accepted("um"), ENTRY + "\n\t"), [])


@pytest.mark.parametrize("revisions", ["", "<revisionDesc/>", "<revisionDesc> </revisionDesc>"])
def test_names_and_comments_stay_text_in_any_encoding(revisions):
    author, comment = 'Ř <b> & "x"', "</change> ]]> -- λ \x01"
    content = '<?xml version="1.0" encoding="ISO-8859-1"?>' + tei(lost("a"), revisions=revisions)
    revised, _ = revise(content.encode("latin-1"), ("a", "b"), author=author, comment=comment)
    root = etree.fromstring(revised)
    [name] = root.find("{*}teiHeader/{*}revisionDesc/{*}change")
    assert (name.text, name.tail) == (author, ": [b] for [a]. </change> ]]> -- λ \ufffd")
    assert root.xpath("id($id)", id=root.find(".//{*}supplied").get("resp")[1:]) == [name]


def test_new_elements_take_the_files_namespace_prefix():
    prefixed = re.sub("<(/?)(?=[a-zT])", r"<\1t:", tei(f"vot{GAP}")).replace("xmlns", "xmlns:t")
    root = etree.fromstring(revise(prefixed, ("#", "um"))[0])
    assert {element.prefix for element in root.iter()} == {"t"}
    assert root.find(".//{*}supplied").text == "um"


def test_only_the_machines_letters_are_marked_as_its_own():
    revised, _ = revise(tei(lost(f"qui {GAP}")), ("#", "vixit"), author="m1", reviewed=False)
    assert edition_of(revised) == (
        lost("qui ") + '<supplied reason="lost" resp="#machine-m1" cert="low">vixit</supplied>'
    )
    assert b"unreviewed machine reading [vixit]" in revised


@pytest.mark.parametrize(
    ("content", "old", "cause"),
    [
        (tei(lost(f"<name>Iul{GAP}</name>")), "#", "not part of it"),
        (tei(f"<div><lb/>a{GAP}</div><div><lb/>{GAP}b</div>"), "#", "one part of the text"),
        ("<!DOCTYPE TEI [<!ENTITY a 'am'>]>" + tei(f"vot{lost('&a;')}"), "am", "cannot be found"),
        (
            "<!DOCTYPE TEI [<!ENTITY a '<lb/>'>]>" + tei(f"&a;{lost('am')}"),
            "am",
            "inside an entity",
        ),
    ],
)
def test_what_cannot_be_placed_leaves_the_file_as_it_is(content, old, cause):
    revised, [reported] = revise(content, (old, "um"))
    assert revised == content.encode()
    assert cause in reported


def test_edh_has_both_its_comment_and_its_markup_changed():
    def file(leiden, markup):
        return tei(markup, authority=EDH, comment=f"<!--\n   $]ia\n  {leiden}\n -->")

    edge = f"{LINES}<lb/>{GAP}ia"
    original = file("vot[am] [- - -]", f"{edge} vot{lost('am')} {GAP}")
    revised, causes = revise(
        original,
        ("am", "um"),
        (
            "#",
            "solvit",
        ),
        nth=-1,
    )
    expected = file("vot[um] [solvit]", f"{edge} vot{accepted('um')} {accepted('solvit')}")
    assert causes == []
    assert revised.decode().partition("<text>")[2] == expected.partition("<text>")[2]


@pytest.mark.parametrize(
    "markup",
    [f"nn vot{lost('am')} s{lost('o')}", f"ann votam s{lost('o')}"],
    ids=["letters", "place"],
)
def test_where_edh_disagrees_with_itself_the_file_is_left(markup):
    original = tei(markup, authority=EDH, comment="<!-- ann vot[am] s[o] -->")
    revised, causes = revise(original, ("am", "um"), ("o", "a"))
    assert revised == original.encode()
    assert ["markup and the Leiden comment" in cause for cause in causes] == [True, True]


def test_leiden_left_in_edhs_markup_hinders_only_a_change_at_its_place():
    markup = f"{lost('f(ilius)')} <lb/>vot{lost('am')}"
    original = tei(markup, authority=EDH, comment="<!-- [f(ilius)] / vot[am] -->")
    revised, causes = revise(original, ("am", "um"))
    assert (read_epidoc(revised)[0].leiden, causes) == ("[f(ilius)] / vot[um]", [])
    assert edition_of(revised) == f"{lost('f(ilius)')} <lb/>vot{accepted('um')}"
    revised, [cause] = revise(original, ("f", "l"))
    assert (revised, "disagree at its place" in cause) == (original.encode(), True)


def test_members_of_a_corpus_change_apart_and_declare_their_editor_once():
    members = [tei(f"vot{lost('am')}", identifier=name) for name in "ABC"]
    corpus = f"<teiCorpus><teiCorpus>{members[0]}</teiCorpus>{members[1]}{members[2]}</teiCorpus>"
    revision = Revision("vot[am]", [change("vot[am]", "am", "um")])
    revised, failures = revise_epidoc(corpus.encode(), {0: revision, 2: revision})
    assert not any(failures.values())
    assert [each.leiden for each in read_epidoc(revised)] == ["vot[um]", "vot[am]", "vot[um]"]
    assert members[1].encode() in revised
    assert (revised.count(b"<change "), revised.count(b"xml:id")) == (2, 1)


DATE = Change(ChangeKind.DATE, "-27 to 14", "101 to 200", "reviewer", DAY)
PROVINCE = Change(ChangeKind.PROVINCE, "Dacia", "Noricum", "reviewer", DAY)


@pytest.mark.parametrize(
    "origin",
    [
        "",
        '<origPlace>Noricum</origPlace><origDate when="0150" evidence="lettering"/>',
        '<origPlace><placeName type="provinceItalicRegion" ref="noricum">Noricum</placeName>'
        '</origPlace><origDate notBefore-custom="0101" notAfter-custom="0200">II</origDate>',
    ],
)
def test_a_date_and_a_province_read_back(origin):
    revised, causes = revise(tei("votum", origin=origin), DATE, PROVINCE)
    [document] = read_epidoc(revised)
    assert (document.not_before, document.not_after, document.places[0]) == (-27, 14, "Dacia")
    assert causes == []
    assert revised.count(b'resp="#editor-reviewer" cert="high"') == 2
    assert b'"-0027"' in revised
    assert not re.search(b"lettering|noricum", revised)


def test_one_of_several_dates_is_not_guessed_at():
    dates = '<origDate when="0101"/><origDate when="0200"/>'
    revised, [cause] = revise(tei(f"vot{lost('am')}", origin=dates), DATE, ("am", "um"))
    assert "several dates" in cause
    assert dates.encode() in revised
    assert read_leiden(read_epidoc(revised)[0].leiden).normal == "vot[um]"
