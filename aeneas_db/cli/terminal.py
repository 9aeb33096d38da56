"""Output. Results go to standard output; progress and complaints go to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Annotated

import typer
from rich.console import Console, JustifyMethod, RenderableType
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Editions are full of square brackets, which must not be taken for Rich's markup.
_console = partial(Console, markup=False, emoji=False, highlight=False)
out, err = _console(), _console(stderr=True)

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LOGGED_PROGRESS_SECONDS = 15


def inert(value: object, style: str = "") -> Text:
    """A value as text that can't steer the terminal."""
    return Text(_CONTROL_CHARACTERS.sub(" ", "" if value is None else str(value)), style)


def say(message: str) -> None:
    out.print(inert(message), soft_wrap=True)


def complain(message: str) -> None:
    err.print(inert(message, "red"), soft_wrap=True)


def ask_password() -> str:
    """Never an argument, which would show in the process list."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


def print_json(value: object) -> None:
    from pydantic_core import to_json

    sys.stdout.buffer.write(to_json(value) + b"\n")


def table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> RenderableType:
    """Columns whose heading starts with `>` are aligned to the right."""
    titled = any(heading.lstrip(">") for heading in headings)
    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=titled)
    for heading in headings:
        justify: JustifyMethod = "right" if heading.startswith(">") else "left"
        grid.add_column(heading.lstrip(">"), justify=justify, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else inert(cell) for cell in row))
    return grid


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with how much is done of how much: a bar, or now and then a line."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task, logged_at = bar.add_task(description, total=None), monotonic()

        def update(done: int, total: int) -> None:
            nonlocal logged_at
            bar.update(task, completed=done, total=total or None)
            if bar.disable and total and monotonic() - logged_at > _LOGGED_PROGRESS_SECONDS:
                err.print(f"{description}: {done / total:.0%}")
                logged_at = monotonic()

        yield update
