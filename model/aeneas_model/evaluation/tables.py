"""Results as tables of text, for a terminal and for the report."""

from collections.abc import Iterator
from typing import NamedTuple

from aeneas_model.evaluation.examination import Results
from aeneas_model.evaluation.figures import Figure


class Table(NamedTuple):
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def tables(results: Results) -> list[Table]:
    """Figures are followed by half their 95% confidence interval."""
    return [table for table in _tables(results) if table.rows]


def _tables(results: Results) -> Iterator[Table]:
    yield Table(
        "Restoration, %",
        ("system", "length", "up to", "CER", "top-1", "top-20", "calibration error"),
        [
            (
                system,
                "known" if row.length_known else "unknown",
                str(row.up_to),
                *map(_percent, (row.character_error_rate, row.top_1, row.top_20)),
                f"{row.reliability.error:.3f}",
            )
            for system, rows in results.restoration.items()
            for row in rows
        ],
    )
    yield Table(
        "Province, %",
        ("system", "top-1", "top-3", "calibration error"),
        [
            (system, _percent(row.top_1), _percent(row.top_3), f"{row.reliability.error:.3f}")
            for system, row in results.province.items()
        ],
    )
    yield Table(
        "Date, years from the predicted mean to the catalogued range",
        ("system", "mean", "median", "closely dated texts in the 80% interval, %"),
        [
            (system, _spread(row.years), f"{row.median_years:.1f}", _percent(row.inside_interval))
            for system, row in results.date.items()
        ],
    )
    yield Table(
        "The ten nearest parallels",
        ("system", "same province, %", "same period, %", "rare wording shared"),
        [
            (
                system,
                _percent(row.same_province),
                _percent(row.same_period),
                _spread(row.rare_wording, digits=2),
            )
            for system, row in results.parallels.items()
        ],
    )
    yield Table(
        "Flags for planted errors",
        (
            "split",
            "kind",
            "checked",
            "planted",
            "AUROC",
            "planted in top 100",
            "found",
            "others flagged",
        ),
        [
            (
                split,
                kind,
                f"{row.checked:,}",
                f"{row.planted:,}",
                f"{row.auroc:.3f}",
                f"{row.planted_in_top_100:.0%}",
                f"{row.planted_flagged:.0%}",
                f"{row.others_flagged:.1%}",
            )
            for split, scores in results.flags.items()
            for kind, row in (("supplements", scores.supplements), ("dates", scores.dates))
            if row
        ],
    )


def _percent(figure: Figure | None) -> str:
    return _spread(figure, scale=100) if figure else ""


def _spread(figure: Figure, *, scale: float = 1, digits: int = 1) -> str:
    return f"{figure.value * scale:.{digits}f} ± {(figure.high - figure.value) * scale:.{digits}f}"
