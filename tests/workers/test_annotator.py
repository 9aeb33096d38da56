from dataclasses import replace

import pytest

from aeneas_db.store.findings import State
from aeneas_workers.annotator import Annotator
from aeneas_workers.evidence import Evidence
from aeneas_workers.passages import Passage
from aeneas_workers.stones import Stone

EPITAPH = "D(is) M(anibus) / Iuliae Secundae / vixit annos XX / coniugi bene merenti fecit"


@pytest.fixture
def annotate(bundled):
    def annotate(*editions, **catalogue):
        stones = [Stone(edition, **catalogue) for edition in editions]
        return Annotator(bundled, Evidence()).annotate(stones)

    return annotate


def test_a_text_longer_than_the_window_is_annotated_whole(annotate):
    (found,) = annotate(" / ".join([EPITAPH.replace("merenti", "me[....]i")] * 12))
    assert len(found.text) > 700
    assert [gap.hypotheses[0].letters for gap in found.gaps] == ["rent"] * 12
    assert len(found.saliency["date"]) == len(found.text)
    assert max(found.saliency["province"][-60:]) > 0


def test_broken_ends_are_completed_and_lost_lines_are_not(annotate):
    (found,) = annotate("]liae Secundae / [------] / vixit annos XX / coniugi bene mere[")
    start, lines, end = found.gaps
    assert (lines.state, lines.reason) == (State.SKIPPED, "whole lines are lost")
    assert end.hypotheses[0].letters == "nti"
    assert not any(" " in one.letters for one in start.hypotheses + end.hypotheses)


def test_a_record_that_raises_does_not_fail_its_batch(annotate, monkeypatch):
    read = Passage.of

    def of(edition, **options):
        return {}[edition] if edition == "bad" else read(edition, **options)

    monkeypatch.setattr(Passage, "of", of)
    found = annotate(EPITAPH, "bad", EPITAPH, "D(is) M(anibus)")
    assert [one.state for one in found] == ["done", "failed", "done", "skipped"]
    assert found[1].reason == "KeyError: 'bad'"


def test_results_do_not_depend_on_the_batch(annotate):
    damaged = EPITAPH.replace("vixit", "[---]")
    assert annotate(damaged)[0] == annotate(EPITAPH + " et sibi", damaged, EPITAPH)[1]


def test_the_catalogue_is_checked_and_never_used_to_predict(annotate):
    edition = "Imp(eratori) Caes(ari) divi Nervae f(ilio) Nervae Traiano Aug(usto) Germ(anico)"
    (right,), (wrong,) = (annotate(edition, not_before=y, not_after=y + 10) for y in (100, 450))
    assert right.checks[0].score < 0.5 < wrong.checks[0].score
    assert replace(right, checks=[]) == replace(wrong, checks=[])


def test_a_rare_name_a_long_supplement_or_an_abbreviation_is_no_cause_for_a_flag(annotate):
    found = annotate(
        EPITAPH.replace("Secundae", "[Zmyrnaethusae]"),
        EPITAPH.replace("vixit annos XX / coniugi bene", "[vixit annos XX / coniugi bene]"),
        EPITAPH.replace("bene merenti fecit", "bene mer[en] fecit"),
        EPITAPH.replace("merenti", "[valenti]"),
    )
    assert [one.checks[0].score >= 0.5 for one in found] == [False, False, False, True]
