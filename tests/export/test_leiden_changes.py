from dataclasses import replace

import pytest

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.writing.leiden import revise_leiden
from export.changing import change

CHANGES = [
    ("Iul[ia]e", "ia", "ian", "Iul[ian]e"),
    (
        "[Caesari Aug(usto) Pio]",
        "caesari aug pio",
        "caesari aug felici",
        "[Caesari Aug(usto) Felici]",
    ),
    ("[Aug(usto)] Pio", "aug", "caes", "[Caes] Pio"),
    ("[Aug](usto) Pio", "aug", "caes", "[Caes] Pio"),
    ("[I]mp(eratori)", "i", "e", "[E]mp(eratori)"),
    ("cos XX[VII?] pp", "vii", "iii", "cos XX[III] pp"),
    ("[v(otum) l(ibens)] m", "v l", "v s l", "[v(otum) s l(ibens)] m"),
    ("[v(otum) s(olvit)]", "v s", "v s l m", "[v(otum) s(olvit) l m]"),
    ("v [s(olvit) l(ibens)] m", "s l", "l", "v [l(ibens)] m"),
    ("mo[numentum 3 vi]/olaverit", "numentum", "ntem", "mo[ntem 3 vi]/olaverit"),
    ("Au[gu]/[sti] f", "gusti", "relio", "Au[re]/[lio] f"),
    ("s[ibi] / [et suis]", "ibi et suis", "e vivo fecit", "s[e] / [vivo fecit]"),
    ("a[b] / [c]d", "b c", "xy", "a[x]/[y]d"),
    ("a[b]\n[c]d", "b c", "xy", "a[x]-\n[y]d"),
    ("posuer[u]/nt", "u", "e ", "posuer[e] / nt"),
    ("[[[Getae]]] Caes", "getae", "antonino", "[[[Antonino]]] Caes"),
    ("annos [- - -] h s e", "#", "xxv", "annos [XXV] h s e"),
    ("sibi[- - -]suis", "#", " et ", "sibi [et] suis"),
    ("sibi [- - -?] suis", "#", " et ", "sibi [et] suis"),
    ("Iul[- -]e", "--", "ia", "Iul[ia]e"),
    ("Iul++e", "--", "ia", "Iul[ia]e"),
    ("[qui vixit 3] dies", "#", "annos", "[qui vixit annos] dies"),
    ("Iul[3] / [3]cundae", "#", "iae se", "Iul[iae] / [se]cundae"),
    ("Iul[ / Secundae", "#", "iae", "Iul[iae] / Secundae"),
    ("[[- - -]] Caes", "#", "getae", "[[[getae]]] Caes"),
    ("$]liae Secundae", "#", "iu", "$ iu]liae Secundae"),
    ("]liae Secundae", "#", "iu", "iu]liae Secundae"),
    ("Iuliae Secun[&", "#", "dae", "Iuliae Secun[dae &"),
    ("Iuliae Secun[", "#", "dae", "Iuliae Secun[dae"),
    ("Secun[- - -] / [- - - - - -", "#", "dae", "Secun[dae - - -] / [- - - - - -"),
]


@pytest.mark.parametrize(("leiden", "old", "reading", "expected"), CHANGES)
def test_a_reading_changes_no_more_than_it_must(leiden, old, reading, expected):
    assert revise_leiden(leiden, [change(leiden, old, reading)]) == (expected, [])


def test_changes_side_by_side_all_keep_their_places():
    leiden = "Iul[ia - - - vixit] annos [- - -] h s e"
    changes = [
        change(leiden, "ia", "iana"),
        change(leiden, "#", "quae"),
        change(leiden, "vixit", "tulit"),
        change(leiden, "#", "xx", nth=1),
    ]
    assert revise_leiden(leiden, changes) == ("Iul[iana quae tulit] annos [XX] h s e", [])


def test_an_unreviewed_reading_is_marked_apart_from_the_editors():
    leiden = "[votum - - - merito]"
    revised, _ = revise_leiden(leiden, [change(leiden, "#", "solvit", reviewed=False)])
    assert revised == "[votum] [solvit?(:machine)] [merito]"
    assert [each.doubtful for each in read_leiden(revised).supplements] == [False, True, False]


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ({"start": 4}, "no restoration at its place"),
        ({"reading": "a] <b"}, "plain letters"),
        ({"reading": " "}, "plain letters"),
    ],
)
def test_a_change_that_cannot_be_placed_is_returned_and_the_others_are_made(flaw, cause):
    leiden = "Iul[ia]e Se[cund]ae"
    flawed = replace(change(leiden, "ia", "x"), **flaw)
    revised, [failure] = revise_leiden(leiden, [flawed, change(leiden, "cund", "ver")])
    assert revised == "Iul[ia]e Se[ver]ae"
    assert failure.change == flawed
    assert cause in str(failure.cause)
