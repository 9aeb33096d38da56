import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aeneas_db.epigraphy.epidoc import read_epidoc
from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.writing.epidoc import Revision, revise_epidoc
from aeneas_db.epigraphy.writing.leiden import revise_leiden
from aeneas_db.epigraphy.writing.markup import markup_of
from aeneas_db.epigraphy.writing.new_file import Description, new_epidoc
from export.changing import GAP, change, lost

MARKUP = [
    ("[D(is)] M", lost("<expan><abbr>D</abbr><ex>is</ex></expan>") + " M"),
    ("[I]mp(erator?)", f'<expan><abbr>{lost("I")}mp</abbr><ex cert="low">erator</ex></expan>'),
    ("mo[numentum 3 vi]", f"mo{lost('numentum')} {GAP} {lost('vi')}"),
    ("Iul[iae?]", 'Iul<supplied reason="lost" cert="low">iae</supplied>'),
    ("a++", 'a<gap reason="illegible" quantity="2" unit="character"/>'),
    ("[ca. 5]", '<gap reason="lost" quantity="5" unit="character" precision="low"/>'),
    ("[[Getae]] an{n}os", '<del rend="erasure">Getae</del> an<surplus>n</surplus>os'),
    ("<v=B>ixit", "<choice><corr>v</corr><sic>B</sic></choice>ixit"),
    ("Cas<s>ius(!)", 'Cas<supplied reason="omitted">s</supplied>ius<note>sic</note>'),
    ("vọṭum", "v<unclear>ot</unclear>um"),
    ("a & b", "a <note>&amp;</note> b"),
]


@pytest.mark.parametrize(("leiden", "markup"), MARKUP)
def test_leiden_becomes_markup(leiden, markup):
    assert markup_of(leiden, read_leiden(leiden)) == [[f'<lb n="1"/>{markup}']]


def test_a_new_file_reads_back_with_its_lines_and_catalogue():
    leiden = "D(is) M(anibus) / Iul[ia]e Se/cundae // in agro"
    description = Description("my <notes>", "N & 1", 77, "Dacia", (-27, 14), "Augustan")
    [document] = read_epidoc(new_epidoc(leiden, description))
    assert (document.leiden, document.identifier, document.tm_id) == (leiden, "N & 1", 77)
    assert (document.authority, document.places) == ("my <notes>", ("Dacia",))
    assert (document.not_before, document.not_after, document.date_wording) == (-27, 14, "Augustan")


WORDS = [
    *("et", "Aug(usto)", "Se/cundae", "Iul[ia]e", "[sibi et]", "[co(n)s(ul) III?]", "[p]r(aetor)"),
    *(
        "Au[gu]/[sti]",
        "f[ilio] / [pi]o",
        "[- - -]",
        "Val[- -]o",
        "a++",
        "[qui 3 vix]it",
        "[[Geta]]",
    ),
]
editions = st.builds(
    lambda start, words, end: f"{start}D {' '.join(words)} f[e]c{end}",
    st.sampled_from(["", "$]", "]"]),
    st.lists(st.sampled_from([*WORDS, "/ x"]), max_size=6),
    st.sampled_from(["", "[&", "["]),
)
readings = st.lists(st.sampled_from(["a", "et", "iii", "filio", "pio"]), min_size=1, max_size=3)


@settings(max_examples=150)
@given(editions, st.data())
def test_any_changes_read_back_alike_from_leiden_and_from_epidoc(leiden, data):
    text = read_leiden(leiden)
    runs = sorted((*text.supplements, *text.lacunae), key=lambda run: run.start)
    expected, changes = list(text.characters), []
    for run in reversed([run for run in runs if data.draw(st.booleans())]):
        old, reading = text.characters[run.start : run.end], " ".join(data.draw(readings))
        alike = [each for each in runs if text.characters[each.start : each.end] == old]
        reviewed = old[0].isalpha() or data.draw(st.booleans())
        changes.append(change(leiden, old, reading, nth=alike.index(run), reviewed=reviewed))
        form = {"start": "# {}", "end": "{} #"}.get(getattr(run, "kind", ""), "{}")
        expected[run.start : run.end] = form.format(reading)

    revised, failures = revise_leiden(leiden, changes)
    assert (read_leiden(revised).characters, failures) == ("".join(expected), [])
    assert revised.count("/") == leiden.count("/")

    original = new_epidoc(leiden, Description("notes", "N1"))
    content, failures = revise_epidoc(original, {0: Revision(leiden, changes)})
    assert not any(failures.values())
    assert read_leiden(read_epidoc(content)[0].leiden).characters == "".join(expected)
    assert (content.count(b"<lb"), content.count(b"<change ")) == (
        original.count(b"<lb"),
        len(changes),
    )
    changing = re.compile(rb"\s*<revisionDesc>.*</revisionDesc>|<ab>.*</ab>", re.DOTALL)
    assert changing.sub(b"", content) == changing.sub(b"", original)
