"""A text's findings, laid out for a terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from aeneas_db.cli import charts
from aeneas_db.cli.terminal import inert, out, table
from aeneas_db.epigraphy.periods import word_period, word_year
from aeneas_db.store.findings import Attestation, Check, Findings, Gap, State

if TYPE_CHECKING:
    from sqlalchemy import Row

    from aeneas_db.store.parallels import Parallel
    from aeneas_workers.prediction import Explanation, Prediction

_HYPOTHESES_SHOWN, _PROVINCES_SHOWN = 5, 5
_ATTESTATIONS_SHOWN = 2
_CONTEXT = 16  # characters on each side of a hypothesis
_EDITION_SHOWN = 160  # characters of a parallel

Parts = Iterator[RenderableType]


def catalogue(record: "Row[Any]") -> Parts:
    province = record.province or record.province_wording
    date = word_period(record.not_before, record.not_after) or record.date_wording
    facts = (record.source, record.tm_id and f"TM {record.tm_id}", province, date)
    about = " · ".join(fact for fact in facts if fact)
    yield Text.assemble(inert(record.identifier, "bold"), "  ", inert(about, "dim"))
    yield inert(record.leiden)


def findings(
    found: Findings,
    nearest: "Sequence[Parallel]",
    thresholds: Mapping[str, float],
) -> Parts:
    if found.state is not State.DONE:
        yield inert(why_none(found), "yellow")
        return
    text = found.text or ""
    if found.in_training:
        yield inert("The model was trained on this text, so it may merely remember it.", "yellow")
    for number, gap in enumerate(found.gaps, 1):
        yield from _gap(number, gap, text)
    for check in found.checks:
        if check.score >= thresholds[check.kind]:
            yield from _flag(check)
    if date := found.date:
        about = f"mean {word_year(date.mean)}, median {word_year(date.median)}"
        yield _heading("Date", f"{about}; 80% within {word_period(date.low, date.high)}")
        yield charts.histogram(date.decades, out.width)
    yield _heading("Province")
    yield _ranking(
        (inert(p.province), p.probability, ()) for p in found.provinces[:_PROVINCES_SHOWN]
    )
    for task in ("date", "province"):
        yield _heading(f"Saliency for the {task}")
        yield charts.shaded(text, found.saliency[task])
    if grid := found.saliency.get("photograph"):
        yield _heading("Saliency over the photograph")
        yield charts.heat_map(grid)
    if nearest:
        yield _heading("Parallels")
        yield parallels(nearest)


def prediction(
    predicted: "Prediction", nearest: "Sequence[Parallel]", thresholds: Mapping[str, float]
) -> Parts:
    yield inert(predicted.findings.text)
    if predicted.readings:
        yield _heading("Readings")
        yield _ranking(
            (inert(" … ".join(f"[{part}]" for part in r.letters)), r.probability, r.attested_in)
            for r in predicted.readings
        )
    yield from findings(predicted.findings, nearest, thresholds)
    if predicted.explanations:
        yield _heading("Saliency for the best readings", "the strongest of their letters' maps")
        yield from map(_explanation, predicted.explanations)


def parallels(nearest: "Sequence[Parallel]") -> RenderableType:
    lines: list[RenderableType] = []
    for parallel in nearest:
        facts = (
            parallel.source,
            parallel.province,
            word_period(parallel.not_before, parallel.not_after),
        )
        name = inert(f"{parallel.similarity:.2f}  {parallel.identifier}  ", "bold")
        edition = inert(" ".join(parallel.leiden.split()))
        edition.truncate(_EDITION_SHOWN, overflow="ellipsis")
        about = inert(" · ".join(fact for fact in facts if fact), "dim")
        lines += [Text.assemble(name, about), Padding(edition, (0, 0, 0, 6), expand=False)]
    return Group(*lines)


def why_none(found: Findings) -> str:
    if found.state is State.WAITING:
        return "Waiting to be annotated; `aeneas-db run` does it now."
    return f"{found.state.capitalize()}: {found.reason}"


def _gap(number: int, gap: Gap, text: str) -> Parts:
    size = {
        "counted": f"{gap.length} letter{'s' * (gap.length != 1)}",
        "estimated": f"about {gap.length} letters",
        "unknown": "length unknown",
    }.get(gap.kind, "the broken word")
    yield _heading(f"Gap {number}", f"line {gap.place.line}, {gap.reason or size}")
    before = _unbracketed(text[: gap.text_start][-2 * _CONTEXT :])[-_CONTEXT:]
    after = _unbracketed(text[gap.text_end :][: 2 * _CONTEXT])[:_CONTEXT]
    if gap.hypotheses:
        yield _ranking(
            (
                Text.assemble(before, (f"[{h.letters}]", "bold green"), after),
                h.probability,
                h.attested_in,
            )
            for h in gap.hypotheses[:_HYPOTHESES_SHOWN]
        )


def _flag(check: Check) -> Parts:
    place = f"line {check.place.line}, " if check.place else ""
    yield _heading(f"Doubtful {check.kind}", f"{place}score {check.score:.2f}")
    yield inert(check.reason, "yellow")


def _explanation(explanation: "Explanation") -> Text:
    weights = map(max, zip(*(letter.weights for letter in explanation.letters), strict=True))
    text = charts.shaded(explanation.text, list(weights))
    for letter in explanation.letters:
        text.stylize("bold underline", letter.position, letter.position + 1)
    return text


def _ranking(rows: Iterable[tuple[Text, float, Sequence[Attestation]]]) -> RenderableType:
    return table(
        (">", "", "", ""),
        ((f"{share:.1%}", label, charts.bar(share), _cite(cited)) for label, share, cited in rows),
    )


def _cite(attestations: Sequence[Attestation]) -> Text:
    names = [attestation.identifier for attestation in attestations[:_ATTESTATIONS_SHOWN]]
    return inert(" ".join(names + ["…"] * (len(attestations) > len(names))), "dim")


def _heading(title: str, detail: str = "") -> Text:
    return Text.assemble("\n", (title, "bold"), detail and "  ", inert(detail, "dim"))


def _unbracketed(text: str) -> str:
    return text.replace("[", "").replace("]", "")
