"""Pictures made of characters."""

from collections.abc import Sequence
from math import isqrt

from rich.style import Style
from rich.text import Text

from aeneas_db.cli.terminal import inert

_EIGHTHS_UP, _EIGHTHS_ACROSS = " ▁▂▃▄▅▆▇█", " ▏▎▍▌▋▊▉█"
_BAR_WIDTH, _HISTOGRAM_HEIGHT = 12, 4
_FIRST_YEAR = -800


def bar(share: float) -> Text:
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    return Text("█" * whole + _EIGHTHS_ACROSS[eighths].strip(), "cyan")


def histogram(decades: Sequence[float], width: int) -> Text:
    """The centuries that hold any probability to speak of, over an axis."""
    peak = max(decades)
    visible = [index for index, share in enumerate(decades) if share > peak / 50]
    centuries = range(visible[0] // 10, visible[-1] // 10 + 1)
    shown = decades[centuries.start * 10 : centuries.stop * 10]
    # Each decade gets a few columns or, over a wide span, each column gets two decades.
    per_century = next((n for n in (30, 20, 10) if n * len(centuries) <= width), 5)
    columns = [shown[i * 10 // per_century] for i in range(per_century * len(centuries))]
    heights = [round(share / peak * _HISTOGRAM_HEIGHT * 8) for share in columns]
    rows = [
        "".join(_EIGHTHS_UP[min(max(height - 8 * level, 0), 8)] for height in heights).rstrip()
        for level in reversed(range(_HISTOGRAM_HEIGHT))
    ]
    years = (_FIRST_YEAR + 100 * century or 1 for century in centuries)
    axis = "".join(f"╵{year}".ljust(per_century) for year in years).rstrip()
    return Text.assemble(("\n".join(rows), "cyan"), "\n", (axis, "dim"))


def shaded(text: str, weights: Sequence[float]) -> Text:
    """The text on a background that is the warmer the more a character weighs."""
    coloured = inert(text)
    for index, weight in enumerate(weights):
        if weight > 0.15:
            coloured.stylize(Style(color="black", bgcolor=_heat(weight)), index, index + 1)
    return coloured


def heat_map(weights: Sequence[float]) -> Text:
    """A square grid, two of its rows to a line."""
    side, picture = isqrt(len(weights)), Text()
    for top in range(0, len(weights) - side, 2 * side):
        for cell in range(top, top + side):
            picture.append(
                "▀", Style(color=_heat(weights[cell]), bgcolor=_heat(weights[cell + side]))
            )
        picture.append("\n")
    picture.rstrip()
    return picture


def _heat(weight: float) -> str:
    return f"rgb(255,{round(245 - 150 * weight)},{round(215 * (1 - weight))})"
