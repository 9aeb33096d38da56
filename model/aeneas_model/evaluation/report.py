"""Results as one HTML file, plots included."""

import base64
import io
from collections import Counter
from collections.abc import Iterator

import jinja2
import numpy as np
from matplotlib.figure import Figure as Plot

from aeneas_model.evaluation.examination import Point, Results
from aeneas_model.evaluation.figures import Figure, Reliability
from aeneas_model.evaluation.tables import tables

_FEWEST_TEXTS = 5  # for a province or a decade to be plotted
_COLOURED_PROVINCES = 9


def html_report(results: Results, title: str) -> str:
    loader = jinja2.PackageLoader("aeneas_model.evaluation", ".")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("report.html")
    plots = [(caption, _as_png(plot)) for caption, plot in _plots(results)]
    return template.render(title=title, results=results, tables=tables(results), plots=plots)


def _plots(results: Results) -> Iterator[tuple[str, Plot]]:
    curves = {
        f"restoration, length {'known' if row.length_known else 'unknown'}": row.reliability
        for row in results.restoration.get("product", [])
    }
    if province := results.province.get("product"):
        curves["province"] = province.reliability
        yield "The first province, by catalogued province", _provinces(province.top_1_by_province)
    if date := results.date.get("product"):
        yield "The error of the date, by catalogued decade", _decades(date.years_by_decade)
    if curves:
        yield "Reliability: how often a first answer is right", _reliability(curves)
    if results.points:
        yield "Embeddings by date and by place, on two principal axes", _embeddings(results.points)


def _provinces(figures: dict[str, Figure]) -> Plot:
    shown = sorted((f.value, name, f) for name, f in figures.items() if f.cases >= _FEWEST_TEXTS)
    plot = Plot((8, 1 + len(shown) * 0.2), layout="constrained")
    axes = plot.subplots()
    labels = [f"{name} ({figure.cases})".replace("$", r"\$") for _, name, figure in shown]
    axes.barh(labels, [f.value for *_, f in shown], xerr=[f.high - f.value for *_, f in shown])
    axes.set(xlim=(0, 1), xlabel="share placed rightly", ymargin=0.01)
    return plot


def _decades(figures: dict[int, Figure]) -> Plot:
    shown = {year + 5: figure for year, figure in figures.items() if figure.cases >= _FEWEST_TEXTS}
    plot = Plot((8, 3.5), layout="constrained")
    axes, margins = plot.subplots(), [figure.high - figure.value for figure in shown.values()]
    axes.bar(list(shown), [figure.value for figure in shown.values()], 8, yerr=margins)
    axes.set(xlabel="middle of the catalogued range", ylabel="years", ylim=(0, None))
    return plot


def _reliability(curves: dict[str, Reliability]) -> Plot:
    plot = Plot((5, 5), layout="constrained")
    axes = plot.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for label, curve in curves.items():
        axes.plot(curve.probability, curve.accuracy, "o-", label=label)
    axes.set(xlabel="stated probability", ylabel="share right")
    axes.legend()
    return plot


def _embeddings(points: list[Point]) -> Plot:
    plot = Plot((11, 5), layout="constrained")
    by_date, by_place = plot.subplots(1, 2, subplot_kw={"xticks": [], "yticks": []})
    if dated := [(p.x, p.y, p.year) for p in points if p.year is not None]:
        x, y, years = np.transpose(dated)
        earliest, latest = np.percentile(years, [2, 98])
        plot.colorbar(by_date.scatter(x, y, 8, years, vmin=earliest, vmax=latest), label="year")
    by_place.scatter([p.x for p in points], [p.y for p in points], 8, "lightgrey")
    commonest = Counter(p.province for p in points if p.province).most_common(_COLOURED_PROVINCES)
    for province, _ in commonest:
        x, y = np.transpose([(p.x, p.y) for p in points if p.province == province])
        by_place.scatter(x, y, 8, label=province.replace("$", r"\$"))
    if commonest:
        plot.legend(loc="outside right center")
    return plot


def _as_png(plot: Plot) -> str:
    png = io.BytesIO()
    plot.savefig(png, format="png", dpi=110)
    return base64.b64encode(png.getvalue()).decode()
