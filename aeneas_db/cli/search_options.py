"""Options that `predict` and `evaluate` share."""

from typing import Annotated

import typer

ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="NAME|FILE", help="A stored model or a model file."),
]
BeamWidthOption = Annotated[int | None, typer.Option(help="Hypotheses kept at each step.")]
TemperatureOption = Annotated[float, typer.Option(help="Above 1, readings are more varied.")]
LongestOption = Annotated[int, typer.Option(help="Most letters in a gap of unknown length.")]
ExhaustiveOption = Annotated[
    bool, typer.Option("--exhaustive", help="The paper's search and ranking, unpruned and slow.")
]
