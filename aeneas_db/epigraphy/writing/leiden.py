"""Changes written into a Leiden edition."""

import re
from collections.abc import Iterable

from aeneas_db.epigraphy.leiden import read_leiden
from aeneas_db.epigraphy.text import LacunaKind
from aeneas_db.epigraphy.tokens import Kind, tokenize
from aeneas_db.epigraphy.writing.changes import (
    Change,
    Failure,
    Reading,
    last_first,
    locate,
    noting_failure,
)
from aeneas_db.epigraphy.writing.edits import Edit, apply_edits
from aeneas_db.epigraphy.writing.splices import Break, Plan, Splice
from aeneas_db.errors import AeneasError

MACHINE_MARK = "?(:machine)"  # doubt, and a remark that readers of Leiden pass over

_LINE_BREAK = re.compile(r"[-=]?\s*([/|\n])\s*")
_PAIRED = re.compile(r"[][⟦⟧〚〛{}«»⟪⟫⌜⌝⸢⸣]+|<<|>>")
_TIDYING = (
    (re.compile(r"\[( *)\]"), r"\1"),  # which would read as a loss
    (re.compile(r"\[ +"), " ["),
    (re.compile(r" +\]"), "] "),
    (re.compile("  +"), " "),
)


def revise_leiden(edition: str, changes: Iterable[Change]) -> tuple[str, list[Failure]]:
    """The edition with its supplements and gaps changed, and the changes that could not be made."""
    failures: list[Failure] = []
    text = None
    revised = edition
    for change in last_first(change for change in changes if change.is_textual):
        with noting_failure(change, failures):
            text = text or read_leiden(edition)
            revised = with_reading(revised, locate(change, text), reviewed=change.reviewed)
    return revised, failures


def with_reading(edition: str, reading: Reading, *, reviewed: bool) -> str:
    text = read_leiden(edition)
    plan = Plan(edition, text, reading)
    edits = [_spliced(plan, splice, reviewed) for splice in plan.splices]
    edits += (_rebroken(edition, line_break) for line_break in plan.breaks)
    edits = [*_implied(plan, Kind.OPEN, "["), *edits, *_implied(plan, Kind.CLOSE, "]")]
    revised = _tidied(edition, edits) if edits else edition
    reading.check(text, read_leiden(revised))
    if _count_lines(revised) != _count_lines(edition):
        raise AeneasError("it would remove a line break")
    return revised


def _spliced(plan: Plan, splice: Splice, reviewed: bool) -> Edit:
    start, end, letters = splice
    if not reviewed:
        letters = re.sub(r"(?<=\S)(?= ?$)", MACHINE_MARK, letters)
    opened = sum(kind is Kind.OPEN and last <= start for kind, _, last in plan.tokens)
    closed = sum(kind is Kind.CLOSE and first < start for kind, first, _ in plan.tokens)
    if letters and opened == closed:
        letters = f"[{letters}]"
    elif letters and not reviewed:  # in brackets apart from the editor's
        letters = f"][{letters}]["
    # A bracket among the old letters may have its partner beyond them.
    marks = (plan.edition[first:last] for _, first, last in plan.tokens if start <= first < end)
    return Edit(start, end, letters + "".join(filter(_PAIRED.fullmatch, marks)))


def _rebroken(edition: str, line_break: Break) -> Edit:
    mark = _LINE_BREAK.search(edition, line_break.start, line_break.end)
    if mark is None:
        raise AeneasError("it would join a word across a line break of an unusual form")
    if mark[1] == "\n":
        return Edit(*mark.span(), "-\n" if line_break.in_word else "\n")
    return Edit(*mark.span(), mark[1] if line_break.in_word else f" {mark[1]} ")


def _implied(plan: Plan, kind: Kind, bracket: str) -> list[Edit]:
    """A bracket with no partner implies a loss, so it needs one when that loss is filled."""
    lacuna = plan.reading.lacuna(plan.text)
    if lacuna is None or lacuna.kind in (LacunaKind.START, LacunaKind.END):
        return []
    unwritten = (t.start for t in plan.tokens if t.kind is kind and t.start == t.end)
    return [
        Edit(at, at, bracket) for at in unwritten if lacuna.place.start <= at <= lacuna.place.end
    ]


def _tidied(edition: str, edits: list[Edit]) -> str:
    """The edited edition, with no empty brackets or stray spaces where it changed."""
    before = edition[: min(edit.start for edit in edits)].rstrip("[").removesuffix(" ")
    after = edition[max(edit.end for edit in edits) :].lstrip("]").removeprefix(" ")
    changed = apply_edits(edition, edits).removeprefix(before).removesuffix(after)
    for pattern, replacement in _TIDYING:
        changed = pattern.sub(replacement, changed)
    return (before + changed + after).strip()


def _count_lines(edition: str) -> int:
    return sum(token.kind in (Kind.LINE, Kind.PART) for token in tokenize(edition))
