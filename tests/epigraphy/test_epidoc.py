import pytest

from aeneas_db.epigraphy.epidoc import Document, is_epidoc, read_epidoc
from aeneas_db.errors import AeneasError

EDITION = '<div type="edition"><ab><lb n="1"/>Iuliæ</ab></div>'
EDH = "<authority>Epigraphische Datenbank Heidelberg</authority>"
EDR = "<authority>Epigraphic Database Roma</authority>"


def tei(body=EDITION, publication="", origin=""):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
        <publicationStmt>{publication}</publicationStmt>
        <sourceDesc><msDesc><history><origin>{origin}</origin></history></msDesc></sourceDesc>
        </fileDesc></teiHeader><text><body>{body}</body></text></TEI>"""


def only(content):
    (document,) = read_epidoc(content)
    return document


def test_a_whole_document():
    assert only(b"""<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="x1"><teiHeader><fileDesc>
        <titleStmt><title>An <rs>altar</rs></title></titleStmt>
        <publicationStmt><authority>A project</authority>
          <idno type="filename">P1.xml</idno><idno type="TM">42</idno><idno type="EDR">2</idno>
          <idno type="EDCS">EDCS-12345678</idno><idno type="URI">urn:p1</idno>
          <availability><licence>CC0</licence></availability></publicationStmt>
        <sourceDesc><msDesc>
          <msIdentifier><region>Lazio</region><idno type="localID">inv. 7</idno></msIdentifier>
          <physDesc><objectType>altar</objectType><material>marble</material></physDesc>
          <history><origin><origPlace><placeName type="ancient">Apulum</placeName>
            <placeName type="modern">Alba Iulia</placeName>
            <placeName type="ancient" subtype="province">Dacia</placeName></origPlace>
            <origDate notBefore="0151" notAfter="0200">later 2nd century</origDate></origin>
          <provenance type="found">In a wall</provenance></history></msDesc></sourceDesc>
        </fileDesc></teiHeader><facsimile><graphic url="p1.jpg"/></facsimile><text><body>
        <div type="edition"><head>Text</head><ab>Iovi</ab></div>
        <div type="translation"><p>To Jupiter</p></div>
        <div type="commentary"><bibl><ref target="edh/HD000009">cf.</ref></bibl></div>
        <div type="bibliography"><bibl><ptr target="EDH"/><ref target="edh/HD000001">1</ref></bibl>
        </div></body></text></TEI>""") == Document(
        identifier="P1",
        authority="A project",
        tm_id=42,
        cross_references=("EDR000002", "EDCS-12345678", "HD000001"),
        leiden="Iovi",
        places=("Dacia", "Apulum"),
        not_before=151,
        not_after=200,
        date_wording="later 2nd century",
        image_links=("p1.jpg",),
        metadata={
            "title": "An altar",
            "object_type": "altar",
            "material": "marble",
            "licence": "CC0",
            "findspot": "In a wall",
            "bibliography": "EDH 1",
            "uri": "urn:p1",
        },
        problems=(),
    )


@pytest.mark.parametrize(
    "content",
    [
        tei().encode(),
        tei().encode("utf-16"),
        ("\n<?xml version='1.0'?>" + tei()).encode("utf-8-sig"),
        ("<?xml version='1.0' encoding='ISO-8859-1'?>" + tei()).encode("latin-1"),
        "<?xml version='1.0' encoding='ISO-8859-1'?>" + tei(),
        f"<TEI.2><text><body>{EDITION}</body></text></TEI.2>",
        '<t:TEI xmlns:t="urn:t"><t:div type="edition"><t:ab>Iuliæ</t:ab></t:div></t:TEI>',
        '<!DOCTYPE TEI [<!ENTITY ae "æ">]>' + tei(EDITION.replace("æ", "&ae;")),
        tei(f'<p xml:id="a"/><p xml:id="a"/>{EDITION}'),
        EDITION,
        EDITION.encode(),
        "<ab>Iuliæ</ab>",
        '<lb n="1"/>Iuli<hi>æ</hi>',
    ],
)
def test_one_text_however_it_is_saved(content):
    assert only(content).leiden == "Iuliæ"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"D(is) M(anibus)", "malformed XML"),
        ("D(is) M(anibus)", "malformed XML"),
        (tei()[:-3], "malformed XML.*line 4"),
        ("<ab>\ud800</ab>", "malformed XML"),
        ("<html><body/></html>", "root element is <html>"),
        ('<div type="translation"><p>To Jupiter</p></div>', "no edition"),
        ("<teiCorpus/>", "no TEI document"),
        ("<ab>" + "<hi>" * 300 + "</hi>" * 300 + "</ab>", "over 256 elements deep"),
        ("<ab>" + "<hi>" * 200 + "</hi>" * 200 + "</ab>", "over 100 elements deep"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(AeneasError, match=cause):
        read_epidoc(content)


@pytest.mark.parametrize("element", ["hi", "surplus", "choice", "expan", "corr"])
def test_a_deep_edition_is_rendered(element):
    leiden = only(f"<ab>{f'<{element}>' * 95}<hi>z</hi>{f'</{element}>' * 95}</ab>").leiden
    assert "z" in leiden


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE TEI [<!ENTITY word SYSTEM "{folder}/word.txt">]>',
        '<!DOCTYPE TEI SYSTEM "{folder}/words.dtd">',
        '<!DOCTYPE TEI [<!ENTITY % all SYSTEM "{folder}/words.dtd"> %all;]>',
        "",
    ],
)
def test_an_entity_from_outside_is_reported_and_not_read(tmp_path, doctype):
    (tmp_path / "word.txt").write_text("secret")
    (tmp_path / "words.dtd").write_text('<!ENTITY word "secret">')
    xml = doctype.format(folder=tmp_path.as_uri()) + tei(EDITION.replace("æ", "&word;"))
    with pytest.raises(AeneasError, match=r"Entity '(word|all)' not defined"):
        read_epidoc(xml)


def test_a_dtd_is_not_opened(tmp_path):
    dtd = tmp_path / "broken.dtd"
    dtd.write_text("<!NOT A DTD")
    assert only(f'<!DOCTYPE TEI SYSTEM "{dtd.as_uri()}">{tei()}').leiden == "Iuliæ"


def test_a_document_without_an_edition_keeps_its_description():
    document = only(tei('<div type="commentary"/>', origin='<origDate when="0211"/>'))
    assert (document.leiden, document.not_before) == (None, 211)
    assert "no edition" in document.problems[0]


def test_a_corpus_keeps_every_member():
    bodies = {"a": EDITION, "b": "", "c": '<div type="edition"><ab/></div>'}
    members = (tei(body, f'<idno type="localID">{name}</idno>') for name, body in bodies.items())
    documents = read_epidoc(f"<teiCorpus><teiHeader/>{''.join(members)}</teiCorpus>")
    assert [(d.identifier, d.leiden) for d in documents] == [("a", "Iuliæ"), ("b", None), ("c", "")]


@pytest.mark.parametrize(
    ("publication", "comment", "leiden"),
    [
        (EDH, "\n  Iul[ia]e\n", "Iul[ia]e"),
        (EDR, "Iul[ia]e", "Iul[ia]e"),
        (EDH, " ", "Iuliæ"),
        ("<authority>A project</authority>", "check this", "Iuliæ"),
    ],
)
def test_only_the_comment_of_edh_and_edr_is_the_text(publication, comment, leiden):
    assert only(tei(f"<!--{comment}-->{EDITION}", publication)).leiden == leiden


@pytest.mark.parametrize(
    ("first", "second", "leiden"),
    [
        ('subtype="diplomatic"', "", "b"),
        ("", 'subtype="reconstruction"', "a"),
        ('subtype="other"', 'subtype="primary"', "b"),
        ('resp="#one"', 'resp="#other"', "a"),
        ('xml:lang="la"', 'xml:lang="grc"', "a // b"),
    ],
)
def test_several_editions(first, second, leiden):
    body = f'<div type="edition" {first}>a</div><div type="edition" {second}>b</div>'
    assert only(tei(body)).leiden == leiden


@pytest.mark.parametrize(
    ("publication", "origin", "years"),
    [
        ("", '<origDate when="-0082-06-10"/>', (-82, -82)),
        ("", '<date notBefore="-0027" notAfter="0014"/>', (-27, 14)),
        ("", '<origDate notBefore-custom="0101" datingMethod="#julian"/>', (101, None)),
        (EDH, '<origDate notBefore-custom="0101"/>', (101, 101)),
        ("", '<origDate when-custom="0012" datingMethod="#regnal"/>', (None, None)),
        ("", '<origDate when="0130"/><origDate from="0100" to="0120"/>', (100, 130)),
        ("", '<origDate><date when="0130"/> or <date when="0145"/></origDate>', (130, 145)),
        ("", '<origDate notBefore="0000" notAfter="0100"/>', (1, 100)),
        ("", '<origDate notBefore="0000" notAfter="0000"/>', (None, None)),
        ("", "<origDate>AD 14-37</origDate>", (14, 37)),
        ("", "<origDate>No indication</origDate>", (None, None)),
    ],
)
def test_dates(publication, origin, years):
    document = only(tei(EDITION, publication, origin))
    assert (document.not_before, document.not_after, document.problems) == (*years, ())


@pytest.mark.parametrize(
    ("attributes", "problem"),
    [
        ('when="Flavian"', "line 3: 'Flavian' is not a date"),
        ('notBefore="0200" notAfter="0100"', "line 3: the date runs from 200 back to 100"),
    ],
)
def test_a_date_that_cannot_be_read_is_reported(attributes, problem):
    document = only(tei(origin=f"<origDate {attributes}/>"))
    assert (document.not_before, document.not_after, document.problems) == (None, None, (problem,))


@pytest.mark.parametrize("value", [tei(), EDITION, "<ab>a</ab>", "D M<lb/>a", '<ab n="1">cut off'])
def test_markup_is_epidoc(value):
    assert is_epidoc(value)


@pytest.mark.parametrize("value", ["", "<ab> urbe", "<p>osuit <f=S>ilius", "<<a>> <a / b> <E = F>"])
def test_leiden_is_not_epidoc(value):
    assert not is_epidoc(value)
