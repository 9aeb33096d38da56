"""The geometry of the charts; templates draw it."""

from collections.abc import Sequence
from math import isqrt, sqrt
from typing import NamedTuple

from aeneas_db.store.findings import Dating, RankedProvince
from aeneas_db.web.geography import CENTRES, project

_FIRST_YEAR, _LAST_YEAR = -800, 800
_MOST_TICKS = 6
_LARGEST_RADIUS = 24  # of a province that has all the probability


class Span(NamedTuple):
    """Percentages of a chart's width."""

    left: float
    width: float


class Decade(NamedTuple):
    span: Span
    year: int
    probability: float
    height: float  # a share of the tallest
    likely: bool  # within the interval that holds 80%


class DateChart(NamedTuple):
    decades: list[Decade]
    ticks: list[tuple[float, int]]  # a percentage and its year
    catalogued: Span | None


class Disc(NamedTuple):
    province: str
    x: float
    y: float
    radius: float
    probability: float


class Cell(NamedTuple):
    x: float
    y: float
    side: float
    weight: float


def date_chart(date: Dating, not_before: int | None, not_after: int | None) -> DateChart:
    """The centuries that hold any probability to speak of, or a catalogued year."""
    peak = max(date.decades) or 1
    by_year = dict(zip(range(_FIRST_YEAR, _LAST_YEAR, 10), date.decades, strict=True))
    catalogued = [year for year in (not_before, not_after) if year is not None]
    years = [date.median, *catalogued, *(y for y, share in by_year.items() if share > peak / 50)]
    first, last = (min(years) - 20) // 100 * 100, (max(years) + 120) // 100 * 100

    def span(start: int, end: int) -> Span:
        scale = 100 / (last - first)
        return Span(round((start - first) * scale, 2), round((end - start) * scale, 2))

    step = next(
        n for n in (50, 100, 200, 500, 1000, last - first) if last - first <= n * _MOST_TICKS
    )
    start = first if not_before is None else not_before
    end = last if not_after is None else not_after + 1
    return DateChart(
        decades=[
            Decade(
                span(year, year + 9), year, share, share / peak, date.low - 10 < year < date.high
            )
            for year, share in by_year.items()
            if first <= year < last and share > peak / 200
        ],
        ticks=[(span(y, y).left, y or 1) for y in range(first - first % step + step, last, step)],
        catalogued=span(min(start, end), max(start, end)) if catalogued else None,
    )


def discs(provinces: Sequence[RankedProvince]) -> list[Disc]:
    """One for every province, its area by its probability, the largest at the bottom."""
    shares = {ranked.province: ranked.probability for ranked in provinces}
    found = [
        Disc(name, *project(*centre), round(max(_LARGEST_RADIUS * sqrt(share), 1.1), 1), share)
        for name, centre in CENTRES.items()
        for share in [shares.get(name, 0)]
    ]
    return sorted(found, key=lambda disc: -disc.radius)


def cells(weights: Sequence[float], width: int, height: int) -> list[Cell]:
    """A grid of saliency over the square on which the model's view centres an image."""
    across, longest = isqrt(len(weights)), max(width, height)
    side, left, top = longest / across, (width - longest) / 2, (height - longest) / 2
    return [
        Cell(left + index % across * side, top + index // across * side, side, weight)
        for index, weight in enumerate(weights)
        if weight > 0.05
    ]
