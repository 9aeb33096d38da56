"""A text's findings, laid out for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from aeneas_db.cli import charts
from aeneas_db.cli.terminal import inert, out, table
from aeneas_db.store.findings import Findings, Gap, State

if TYPE_CHECKING:
    from sqlalchemy import Row

    from aeneas_db.store.parallels import Parallel
    from aeneas_workers.prediction import Explanation, Prediction

_HYPOTHESES_SHOWN, _PROVINCES_SHOWN = 5, 5
_CONTEXT = 24  # characters on each side of a hypothesis
_EDITION_SHOWN = 160  # characters of a parallel

Parts = Iterator[RenderableType]


def catalogue(record: "Row[Any]") -> Parts:
    province = record.province or record.province_wording
    date = _period(record.not_before, record.not_after) or record.date_wording
    facts = (record.source, record.tm_id and f"TM {record.tm_id}", province, date)
    about = " · ".join(fact for fact in facts if fact)
    yield Text.assemble(inert(record.identifier, "bold"), "  ", inert(about, "dim"))
    yield inert(record.leiden)


def findings(found: Findings, nearest: "Sequence[Parallel]") -> Parts:
    if found.state is not State.DONE:
        yield inert(why_none(found), "yellow")
        return
    text = found.text or ""
    for number, gap in enumerate(found.gaps, 1):
        yield from _gap(number, gap, text)
    if date := found.date:
        about = f"mean {_year(date.mean)}, median {_year(date.median)}"
        yield _heading("Date", f"{about}; 80% within {_period(date.low, date.high)}")
        yield charts.histogram(date.decades, out.width)
    yield _heading("Province")
    yield _ranking((inert(p.province), p.probability) for p in found.provinces[:_PROVINCES_SHOWN])
    for task in ("date", "province"):
        yield _heading(f"Saliency for the {task}")
        yield charts.shaded(text, found.saliency[task])
    if grid := found.saliency.get("photograph"):
        yield _heading("Saliency over the photograph")
        yield charts.heat_map(grid)
    if nearest:
        yield _heading("Parallels")
        yield parallels(nearest)


def prediction(predicted: "Prediction", nearest: "Sequence[Parallel]") -> Parts:
    yield inert(predicted.findings.text)
    if predicted.readings:
        yield _heading("Readings")
        yield _ranking(
            (inert(" … ".join(f"[{letters}]" for letters in reading.letters)), reading.probability)
            for reading in predicted.readings
        )
    yield from findings(predicted.findings, nearest)
    if predicted.explanations:
        yield _heading("Saliency for the best readings", "the strongest of their letters' maps")
        yield from map(_explanation, predicted.explanations)


def parallels(nearest: "Sequence[Parallel]") -> RenderableType:
    lines: list[RenderableType] = []
    for parallel in nearest:
        facts = parallel.source, parallel.province, _period(parallel.not_before, parallel.not_after)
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
            (Text.assemble(before, (f"[{h.letters}]", "bold green"), after), h.probability)
            for h in gap.hypotheses[:_HYPOTHESES_SHOWN]
        )


def _explanation(explanation: "Explanation") -> Text:
    weights = map(max, zip(*(letter.weights for letter in explanation.letters), strict=True))
    text = charts.shaded(explanation.text, list(weights))
    for letter in explanation.letters:
        text.stylize("bold underline", letter.position, letter.position + 1)
    return text


def _ranking(rows: Iterable[tuple[Text, float]]) -> RenderableType:
    return table(
        (">", "", ""), ((f"{share:.1%}", label, charts.bar(share)) for label, share in rows)
    )


def _heading(title: str, detail: str = "") -> Text:
    return Text.assemble("\n", (title, "bold"), detail and "  ", inert(detail, "dim"))


def _unbracketed(text: str) -> str:
    return text.replace("[", "").replace("]", "")


def _year(year: int) -> str:
    return f"{-year} BCE" if year < 0 else f"{year} CE"


def _period(first: int | None, last: int | None) -> str:
    match first, last:
        case int(), int():
            return _year(first) if first == last else f"{_year(first)} to {_year(last)}"
        case int(), None:
            return f"{_year(first)} or later"
        case None, int():
            return f"{_year(last)} or earlier"
    return ""
