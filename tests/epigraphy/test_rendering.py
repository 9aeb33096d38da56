from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.scripts import plain_letters

GAP = '<gap reason="lost" extent="unknown" unit="character"/>'
LINES = '<gap reason="lost" extent="unknown" unit="line"/>'
DIS = "<expan><abbr>D</abbr><ex>is</ex></expan>"
MANIBUS = "<expan><abbr>M</abbr><ex>anibus</ex></expan>"


def lost(content, attributes=""):
    return f'<supplied reason="lost" {attributes}>{content}</supplied>'


def rendered(markup):
    (document,) = read_epidoc(f'<div type="edition"><ab>{markup}</ab></div>')
    return document


RENDERINGS = [
    # Abbreviations
    (DIS + MANIBUS, "D(is) M(anibus)", "d m"),
    (f"<w>{DIS}</w><w>{MANIBUS}</w>", "D(is) M(anibus)", "d m"),
    (f"<w>{DIS}{MANIBUS}</w>", "D(is)M(anibus)", "dm"),
    (f"{DIS}<expan>q<ex>ue</ex></expan>", "D(is)q(ue)", "dq"),
    ('<expan><abbr>Aug<am>g</am></abbr><ex cert="low">usti</ex></expan>', "Augg(usti?)", "augg"),
    ("<abbr>Aug</abbr>", "Aug(- - -)", "aug"),
    (
        "<expan><abbr>D</abbr>is</expan> <abbr>M<expan>anibus</expan></abbr>",
        "D(is) M(anibus)",
        "d m",
    ),
    ('<expan>D<supplied reason="abbreviation">is</supplied></expan>', "D(is)", "d"),
    ("<choice><expan>Dis</expan><abbr>D</abbr></choice>", "D(:Dis)", "d"),
    # Symbols and blanks
    ('<expan><am><g type="centuria">7</g></am><ex>centuria</ex></expan> I', "(centuria) I", "i"),
    ('D<g type="hedera">hedera</g>M<g ref="#interpunct"/>S', "D ((hedera)) M · S", "d m s"),
    ('<w>AV<g type="interpunct"/>G</w><space quantity="2"/>N', "AVG (vac.) N", "avg n"),
    # Lines and parts
    ('<lb n="1"/>Se\n <lb break="no"/>\n cundae<lb/>matri', "Se/cundae / matri", "secundae matri"),
    ('Se- <space/> <lb type="worddiv"/>cundae', "Se(vac.)/cundae", "secundae"),
    (
        'Se<cb/><lb break="no"/>cun<milestone unit="block"/>dae<cb/>et',
        "Se/cundae / et",
        "secundae et",
    ),
    ("<lg><l>hic iacet</l><l>ille</l></lg>", "hic iacet / ille", "hic iacet ille"),
    ("<lg><l><lb/>hic</l><l>iacet <lb/>ille</l></lg>", "hic iacet / ille", "hic iacet ille"),
    (
        '<div type="textpart"><head>a</head>ab</div><div type="textpart">cd</div>',
        "ab // cd",
        "ab cd",
    ),
    # Supplements
    (lost(f"ab {GAP} c<lb break='no'/>d") + "e", "[ab - - - c]/[d]e", "[ab] # [cd]e"),
    (f"<w>{lost('ab')}</w> <w>{lost('c')}d</w>", "[ab c]d", "[ab c]d"),
    (lost("ab", 'cert="low"') + " " + lost("cd"), "[ab?] [cd]", "[ab] [cd]"),
    (lost('ab<certainty match=".." locus="value"/>'), "[ab(?)]", "[ab]"),
    (lost(f"ab {GAP}", 'evidence="previouseditor"'), "ab [- - -]", "ab #"),
    ('Cas<supplied reason="omitted">s</supplied>ia', "Cas<s>ia", "casia"),
    ('X <supplied reason="subaudible">annos</supplied>', "X (:scil. annos)", "x"),
    (f"a{lost('.')}b{lost(' ')}c", "a[·]b c", "a b c"),
    # Gaps
    (
        f"{LINES}<lb/>a{GAP} {GAP}b<lb/>{LINES}",
        "[- - - - - -] / a[- - -] [- - -]b / [- - - - - -]",
        "# a#b #",
    ),
    ('a<gap reason="lost" quantity="3" unit="character"/>', "a[...]", "a---"),
    (lost('a<gap reason="lost" extent="1"/>b'), "[a][.][b]", "[a]-[b]"),
    ('a<gap reason="lost" quantity="12" unit="character"/>', "a[+12+]", "a" + "-" * 12),
    ('a<gap reason="illegible" quantity="2" unit="character"/>', "a++", "a--"),
    ('a<gap reason="lost" quantity="3" unit="character" precision="low"/>', "a[ca. 3]", "a---"),
    ('a<gap reason="lost" atLeast="2" atMost="6" unit="character"/>', "a[ca. 2-6]", "a----"),
    ('a<gap reason="lost" atLeast="2" unit="character"/>', "a[- - -]", "a#"),
    ('a<gap reason="lost" quantity="3" unit="cm"><desc>name</desc></gap>', "a[- - -]", "a#"),
    ('a<gap reason="lost" quantity="999999999" unit="character"/>', "a[- - -]", "a#"),
    ('a <gap reason="omitted" extent="unknown"/> b', "a <- - -> b", "a b"),
    # The editor's and the cutter's corrections
    ("<choice><corr>v</corr><sic>b</sic></choice>ixit", "b(:v)ixit", "bixit"),
    (f"<choice><orig>q{lost('e')}</orig><reg>quae</reg></choice>", "q[e](:quae)", "q[e]"),
    ("<choice><corr>f</corr></choice>ecit", "⌜f⌝ecit", "fecit"),
    ("<choice><unclear>e</unclear><unclear>f</unclear></choice>t", "e\u0323t", "et"),
    ("<app><rdg>Caio</rdg><lem>Gaio</lem></app>", "Gaio", "gaio"),
    ("<app><rdg>Caio</rdg><rdg>Gaio</rdg></app>", "Caio", "caio"),
    ("an<surplus>n</surplus>nos <sic>bixit</sic>", "an{n}nos bixit(!)", "annnos bixit"),
    (f'<del rend="erasure">Ge{lost("tae")}</del>', "⟦Ge[tae]⟧", "ge[tae]"),
    ("Pi<subst><del>o</del> <add>i</add></subst>", "Pi(:over o)«i»", "pii"),
    ('vi<add place="above">x</add>it', "vi`x´it", "vixit"),
    # What is not text
    (
        "ab<note>a <hi>long</hi> note</note> cd<!-- ef --><?ef?> <note>sic</note>",
        "ab cd (!)",
        "ab cd",
    ),
    ("<persName><name>Gaius</name></persName> <num value='5'>V</num>", "Gaius V", "gaius v"),
    ("nunc vacat", "nunc va\u2060cat", "nunc vacat"),
]


@pytest.mark.parametrize(("markup", "leiden", "normal"), RENDERINGS)
def test_rendering(markup, leiden, normal):
    document = rendered(markup)
    text = read_leiden(document.leiden)
    assert (document.leiden, text.normal) == (leiden, normal)
    assert document.problems == text.problems == ()


def test_an_unknown_element_is_reported_with_its_line():
    document = rendered("ab\n<blink>cd</blink>")
    assert document.leiden == "ab cd"
    assert document.problems == ("line 2: <blink> is not understood; its text is kept",)


def test_leiden_typed_into_the_xml_is_reported_not_obeyed():
    text = read_leiden(rendered("D(is) [3]").leiden)
    assert (text.normal, len(text.problems)) == ("dis", 5)


LITERALS = [*'[]()<>{}/|-–+.?=#$&@36⟦⟧〈〉…․" ab', "ca. 5", "vac.", '"gr"', "http://a", " ."]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(LITERALS), max_size=6).map("".join), max_size=4))
def test_literal_characters_are_never_taken_for_marks(stretches):
    markup = "".join(lost(escape(s)) if n % 2 else escape(s) for n, s in enumerate(stretches))
    text = read_leiden(rendered(markup).leiden)
    restored = "".join(text.characters[s.start : s.end] for s in text.supplements)
    assert text.characters.replace(" ", "") == "".join(map(plain_letters, "".join(stretches)))
    assert restored.replace(" ", "") == "".join(map(plain_letters, "".join(stretches[1::2])))
