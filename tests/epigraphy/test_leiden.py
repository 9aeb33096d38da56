from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aeneas_db.epigraphy.leiden import MAX_EDITION_LENGTH, read_leiden
from aeneas_db.epigraphy.scripts import plain_letters
from aeneas_db.epigraphy.text import LacunaKind, Place
from aeneas_db.errors import AeneasError

READINGS = [
    ("", ""),
    ("D(is) M(anibus) / Iul[ia]e Se/cundae [3]", "d m iul[ia]e secundae #"),
    ("co(n)s(ul) b(ene)f(iciarius)", "cos bf"),
    ("Aug(- - -) M() f(3) (H)ermes", "aug m f ermes"),
    ("caussa(!) annis (sic) Titus(?)", "caussa annis titus"),
    ("IVLIVS Julius", "ivlivs julius"),
    # Corrections, omissions and surplus letters
    ("<v=B>ixit an{n}nos Cas<s>ianus", "bixit annnos casianus"),
    ("<E = F>t <fe=[R]E>cit", "ft [r]ecit"),
    ("<f=S>ilius#<f>ilius#SILIUS eius", "silius eius"),
    ("Se/<c=G>(- - -)#Se/<c>(- - -)#SEG eius", "seg eius"),
    ("Cas〈s〉ianus Cas⟨s〉ianus Cas‹s›ianus", "casianus casianus casianus"),
    ("macerie (:maceria) ⌜f⌝ecit", "macerie fecit"),
    # Erasures
    ("[[Getae]] Caes(ari)", "getae caes"),
    ("⟦Getae⟧ 〚et〛 «Pio» <<Aug>> 〈〈n〉〉", "getae et pio aug n"),
    ("[[[Getae]]] [[Ge[tae]]] [[[Ge]tae]]", "[getae] ge[tae] [ge]tae"),
    ("et [[3]] et [[- -]]ae", "et # et --ae"),
    ("]] / Pio / [[", "# pio #"),
    ("Pio [[Getae", "pio getae #"),
    ("[Marco [Opellio]] Pio", "[marco opellio] pio"),
    # Symbols, labels and punctuation
    ("|(centuria) Urbici @(obito) ((:crux)) ☧ ((mulieris)) l(iberta)", "urbici l"),
    ("〈:in latere〉 / D.M. · sacrum, vac. hic (vac.) vacat est;", "d m sacrum hic est"),
    ("vacca [vacat] Circa", "vacca circa"),
    # Lines
    ("Se=/cundae Se- / cundae Se-\ncundae Se/cundae", "secundae secundae secundae secundae"),
    ("Iuliae\r\nSecundae", "iuliae secundae"),
    ("Se|cundae | matri || pater", "secundae matri pater"),
    ("[Se-]\n[cun]dae", "[secun]dae"),
    ("matri//pater", "matri pater"),
    # Supplements
    ("mo[numentum 3 vi]/olaverit", "mo[numentum] # [vi]olaverit"),
    ("[ab]/[cd] e [ab] / [cd]", "[abcd] e [ab cd]"),
    ("[ab] [cd] // [ef]", "[ab] [cd] [ef]"),
    ("a[b ]c[ d]", "a[b] c [d]"),
    ("f[(ilio)] [Aug. n.]", "f [aug n]"),
    ("[ca 3]", "[ca] #"),
    # Losses
    ("iul[3] / [3]us", "iul#us"),
    ("[- - -]+[- - -]", "#-#"),
    ("[- Va]lerius", "- [va]lerius"),
    ("vixit] an(nos)", "# [vixit] an"),
    ("vixit an[nos", "vixit an[nos] #"),
    ("]us vi[", "#us vi#"),
    ("$ pro se] et su[is &", "# [pro se] et su[is] #"),
    ("3 pro] se [et 3", "# [pro] se [et] #"),
    ("]ab[ / ]cd[", "#ab#cd#"),
    ("ab / ]cd / ef[ / gh", "ab #cd ef# gh"),
    ("vi[xit / an[nos] X", "vi[xit] # an[nos] x"),
    # Slips that leave no letter in doubt
    ("a [[3] b [c] d", "a # b [c] d"),
    ("[a] b[3]] c", "[a] b# c"),
    ("ab / ]3]cd", "ab #cd"),
    ("Ster[tinius] 3] et", "ster[tinius] # et"),
    ("ab[ [3]cd", "ab #cd"),
    ("[3] in alis 3 et", "# in alis # et"),
    # Letters
    ("Ἀγαθῇ τύχῃ θεοῖϲ ιβʹ", "αγαθη τυχη θεοισ ιβ"),
    ("ṃạter Cæsar Međđic Ⅻ", "mater caesar meddic xii"),
    ("\ufeffma\u00adter\u00a0pia", "mater pia"),
]


@pytest.mark.parametrize(("edition", "normal"), READINGS)
def test_normal_text(edition, normal):
    text = read_leiden(edition)
    assert (text.normal, text.problems) == (normal, ())


@pytest.mark.parametrize(
    ("kind", "length", "marks"),
    [
        ("unknown", None, "[3]|[---]|[- - -]|[– – –]|[—]|[3?]|[]|[?]|[…]|[ca.?]|[- ca.? -]|---"),
        ("unknown", None, "[+101+]|[ca. 99999999999999999999]|[3] [- - -]"),
        ("lines", None, "[6]|[- - - - - -]|[& // $]|[ // ]|[3] / [6] / [3]|/ - - - - - - /"),
        ("counted", 1, "[1]|[-]|[.]|+|[+]|․"),
        ("counted", 2, "[2]|[- -]|[--]|++|[.]+|[. .]|+/+"),
        ("counted", 5, "[5]|[+5+]|+5+|[.....]|[..5..]|[- 5 -]|....."),
        ("estimated", 5, "[ca. 5]|[c.5]|[ca 5]|[+5?+]|[4-6]|[c. 3–7]|[- - ca. 5 - -]|[±5]"),
    ],
)
def test_a_loss_inside_the_text(kind, length, marks):
    for mark in marks.split("|"):
        text = read_leiden(f"ab {mark} cd")
        assert [(gap.kind, gap.length) for gap in text.lacunae] == [(kind, length)], mark
        assert text.characters == f"ab {'-' * length if length else '#'} cd", mark


@pytest.mark.parametrize(
    ("edition", "kinds"),
    [
        ("[3]us [- - -]", "unknown unknown"),
        ("$]us [&", "start end"),
        ("] / [3]us [3] / [", "start end"),
        ("- - - - - -] / us / [- - - - - -", "start end"),
        ("[6] / us / [6]", "start end"),
        ("3]us // ]us", "start lines"),
        ("us [ // us [3", "lines end"),
        ("[6]", "start"),
    ],
)
def test_losses_at_the_edges(edition, kinds):
    assert [gap.kind for gap in read_leiden(edition).lacunae] == kinds.split()


@pytest.mark.parametrize(
    ("edition", "doubts"),
    [
        ("[Iul?]ia [Iul(?)]ia [?Iul]ia Iul[ia](?) [f(ilia?)]", [True] * 5),
        ("[Iul]ia(?) et [- - -? Iul]ia", [False, False]),
        ("[Iulia? 3 Sec]unda", [True, False]),
    ],
)
def test_doubt_belongs_to_one_supplement(edition, doubts):
    assert [supplement.doubtful for supplement in read_leiden(edition).supplements] == doubts


def test_places_are_the_editors_own_marks():
    edition = "D(is) M(anibus) / mo[numentum 3 vi]/ol[2] // [f(ecit)] / ab[3] / [3]cd"
    text = read_leiden(edition)

    def quoted(stretches):
        return [(s.place.line, edition[s.place.start : s.place.end]) for s in stretches]

    assert quoted(text.lacunae) == [(2, "3"), (3, "[2]"), (5, "[3] / [3]")]
    assert quoted(text.supplements) == [(2, "[numentum"), (2, "vi]"), (4, "[f(ecit)]")]


@pytest.mark.parametrize(
    ("edition", "normal", "message", "place"),
    [
        ("a / b * c", "a b c", "'*' is not understood", Place(2, 6, 7)),
        ("anno 1604", "anno", "'1604' is not understood", Place(1, 5, 9)),
        ("[21] qui", "qui", "'[21]' is not understood", Place(1, 0, 4)),
        ("ab - cd", "ab cd", "'-' is not understood", Place(1, 3, 4)),
        ("ab # cd", "ab cd", "'#' is not understood", Place(1, 3, 4)),
        ("ab & cd", "ab cd", "'&' is not understood", Place(1, 3, 4)),
        ("f(ilio", "filio", "'(' is not understood", Place(1, 1, 2)),
        ("a\ufffdb", "ab", "'\ufffd' is not understood", Place(1, 1, 2)),
        ("ab https://a.org/b", "ab", "'https://a.org/b' is not understood", Place(1, 3, 18)),
        ("[a] b] c", "[a] [b] c", "']' has no partner", Place(1, 5, 6)),
        ("[a [b] c", "[a] [b] c", "'[' has no partner", Place(1, 0, 1)),
        ("a[b / cd", "a[b cd] #", "'[' has no partner", Place(1, 1, 2)),
        ("a [[b] c", "a [b] c", "'[[' has no partner", Place(1, 2, 4)),
        ("a [b]] c", "a [b] c", "']]' has no partner", Place(1, 4, 6)),
        ("[3[ab / [c]", "#[ab] # [c]", "'[' has no partner", Place(1, 0, 1)),
        ("annos 3", "annos", "'3' is not understood", Place(1, 6, 7)),
    ],
)
def test_what_is_not_understood_is_reported(edition, normal, message, place):
    text = read_leiden(edition)
    assert text.normal == normal
    assert [(problem.message, problem.place) for problem in text.problems] == [(message, place)]


@pytest.mark.parametrize(
    ("edition", "normal"),
    [
        ("b(ene)f(iciarius) co(n)s(ularis)", "bficiarius cosularis"),
        ("co(n)/s(ul?) [co(n)s(ul)] co(n)s(- - -)", "cosul [cosul] cos"),
        ("a(b)[3](c)[3] |(centuria)", "a#"),
    ],
)
def test_later_expansions(edition, normal):
    assert read_leiden(edition, later_expansions=True).normal == normal


def test_an_edition_past_the_limit_is_refused():
    assert len(read_leiden("a" * MAX_EDITION_LENGTH).characters) == MAX_EDITION_LENGTH
    with pytest.raises(AeneasError, match="limit is 200,000"):
        read_leiden("a" * (MAX_EDITION_LENGTH + 1))


MARKS = [
    *"[][]()<>{}/|-+.?!=#$&@:36⟦⟧«»…ạᾳﬁİ\n  ",
    *("ab", "Cd", "[[", "]]", " / ", " // ", "- - -", "(ef)", "[3]", "ca. 5", "<a=B>", "vac."),
]
editions = st.lists(st.sampled_from(MARKS), max_size=25).map("".join) | st.text(max_size=30)


@settings(max_examples=500)
@given(editions, st.booleans())
def test_any_edition_gives_a_text_that_maps_back(edition, later_expansions):
    text = read_leiden(edition, later_expansions=later_expansions)
    characters = text.characters
    assert characters == " ".join(characters.split())
    assert list(text.origins) == sorted(text.origins)
    for character, origin in zip(characters, text.origins, strict=True):
        assert 0 <= origin < len(edition)
        assert character in " -#" or character in plain_letters(edition[origin])

    lost = [at for gap in text.lacunae for at in range(gap.start, gap.end)]
    assert lost == [at for at, character in enumerate(characters) if character in "-#"]
    for gap in text.lacunae:
        assert characters[gap.start : gap.end] == ("-" * gap.length if gap.length else "#")
        assert (gap.length is None) != (gap.kind in (LacunaKind.COUNTED, LacunaKind.ESTIMATED))
    for supplement in text.supplements:
        assert all(map(str.isalpha, characters[supplement.start : supplement.end].split(" ")))

    stretches = sorted((*text.lacunae, *text.supplements), key=lambda stretch: stretch.start)
    assert all(one.end <= other.start for one, other in pairwise(stretches))
    for stretch in stretches:
        origins = text.origins[stretch.start : stretch.end]
        assert stretch.place.start <= origins[0] <= origins[-1] < stretch.place.end <= len(edition)
    assert all(0 <= p.place.start < p.place.end <= len(edition) for p in text.problems)


@settings(max_examples=300)
@given(editions)
@example("a(b)c[(d) 3]")
def test_both_renderings_have_the_same_lacunae(edition):
    plain, spelled = read_leiden(edition), read_leiden(edition, later_expansions=True)
    assert [(gap.kind, gap.length, gap.place) for gap in plain.lacunae] == [
        (gap.kind, gap.length, gap.place) for gap in spelled.lacunae
    ]
