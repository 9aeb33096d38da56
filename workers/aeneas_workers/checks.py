"""An editor's supplements, date and province, put to the critic."""

from collections.abc import Sequence
from functools import cache

from aeneas_db.epigraphy.provinces import match_province
from aeneas_db.store.findings import Check, CheckKind
from aeneas_model import decades, runtime
from aeneas_model.attribution import Attribution, attribute
from aeneas_model.criticism import (
    Doubt,
    Supplemented,
    doubt_date,
    doubt_province,
    doubt_supplements,
)
from aeneas_model.description import CRITIC
from aeneas_model.evidence.kinship import Kinship
from aeneas_model.judge import weigh
from aeneas_model.model import Model
from aeneas_workers.evidence import Evidence
from aeneas_workers.passages import Passage
from aeneas_workers.stones import Stone

Case = tuple[Stone, Passage, Kinship]


@cache
def _critic() -> Model:
    return runtime.for_inference(Model.from_bytes(CRITIC.read_bytes()))


def check(cases: Sequence[Case], evidence: Evidence) -> list[list[Check]]:
    critic = _critic()
    supplemented = [
        Supplemented(passage.characters, list(passage.supplements.values()), kinship)
        for _, passage, kinship in cases
    ]
    checks = [
        [
            _of_supplement(passage, index, doubt, evidence)
            for index, doubt in zip(passage.supplements, doubts, strict=True)
        ]
        for (_, passage, _), doubts in zip(
            cases, doubt_supplements(critic, supplemented), strict=True
        )
    ]
    catalogued = [
        (own, case)
        for own, case in zip(checks, cases, strict=True)
        if case[0].province or case[0].not_before is not None or case[0].not_after is not None
    ]
    texts = [passage.characters for _, (_, passage, _) in catalogued]
    for (own, (stone, _, kinship)), found in zip(
        catalogued, attribute(critic, texts, explain=False), strict=True
    ):
        weighed, names = weigh(critic, found, kinship), critic.description.provinces
        own += filter(None, (_of_date(stone, weighed), _of_province(stone, weighed, names)))
    return checks


def _of_supplement(passage: Passage, index: int, doubt: Doubt, evidence: Evidence) -> Check:
    supplement, cited = passage.text.supplements[index], evidence.cite(doubt.attested_in)
    printed = passage.text.characters[supplement.start : supplement.end]
    reason = None
    if doubt.rival:
        stones = ", ".join(record.identifier for record in cited[:3])
        reason = (
            f"In this context [{doubt.rival}] has {_percent(doubt.rival_probability)} against "
            f"{_percent(doubt.own_probability)} for [{printed}], "
            + (f"and stands on {stones}." if cited else "though no stone here attests it.")
        )
    start, end = passage.slice_of_normal(supplement)
    return Check(
        CheckKind.RESTORATION,
        doubt.score,
        printed,
        doubt.rival,
        reason,
        cited,
        supplement.place,
        start,
        end,
    )


def _of_date(stone: Stone, found: Attribution) -> Check | None:
    first, last = stone.not_before, stone.not_after
    match first, last:
        case None, None:
            return None
        case None, _:
            catalogued = f"to {last}"
        case _, None:
            catalogued = f"from {first}"
        case _:
            catalogued = f"{first} to {last}"
    doubt = doubt_date(
        found.decades,
        decades.FIRST_YEAR if first is None else first,
        decades.LAST_YEAR if last is None else last,
    )
    reason = (
        f"The wording points to the years {doubt.rival}, and leaves "
        f"{_percent(doubt.own_probability)} for the catalogued date and the fifty years around it."
    )
    return Check(CheckKind.DATE, doubt.score, catalogued, doubt.rival, reason)


def _of_province(stone: Stone, found: Attribution, names: Sequence[str]) -> Check | None:
    if not stone.province or (catalogued := match_province(stone.province)) is None:
        return None
    doubt = doubt_province(found.provinces, names, catalogued)
    reason = (
        f"By its wording {doubt.rival} has {_percent(doubt.rival_probability)} against "
        f"{_percent(doubt.own_probability)} for {catalogued}."
    )
    return Check(CheckKind.PROVINCE, doubt.score, catalogued, doubt.rival, reason)


def _percent(share: float) -> str:
    if share < 0.001:
        return "under 0.1%"
    return "over 99%" if share > 0.99 else f"{share:.{1 if share < 0.1 else 0}%}"
