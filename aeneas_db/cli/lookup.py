"""Commands that show one text."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Group

from aeneas_db.cli.search_options import (
    BeamWidthOption,
    ExhaustiveOption,
    LongestOption,
    ModelOption,
    TemperatureOption,
)
from aeneas_db.cli.terminal import JsonOption, out, print_json, say

app = typer.Typer()

WhoseOption = Annotated[str | None, typer.Option(help="Whose identifier is meant.")]

_PARALLELS_SHOWN = 5
_CATALOGUE = (
    *("source", "identifier", "tm_id", "leiden", "province", "province_wording"),
    *("not_before", "not_after", "date_wording", "metadata"),
)


@app.command()
def show(identifier: str, source: WhoseOption = None, as_json: JsonOption = False) -> None:
    """Show a record with its restorations, date, provinces, saliency and parallels."""
    from aeneas_db.cli import database, display
    from aeneas_db.store import flags, parallels, results

    with database.for_reading().connect() as db:
        record = results.find_inscription(db, identifier, source)
        findings = results.read(db, record.id)
        nearest = parallels.of_record(db, identifier, _PARALLELS_SHOWN, record.source)
        thresholds = flags.thresholds(db)
    if as_json:
        catalogue = {name: getattr(record, name) for name in _CATALOGUE}
        print_json({**catalogue, **asdict(findings), "parallels": nearest})
    else:
        parts = *display.catalogue(record), *display.findings(findings, nearest, thresholds)
        out.print(Group(*parts))


@app.command()
def parallels(
    identifier: str,
    k: Annotated[int, typer.Option("-k", "--k", min=1, help="How many.")] = 10,
    source: WhoseOption = None,
    province: Annotated[str | None, typer.Option(help="Only from this province.")] = None,
    not_before: Annotated[int | None, typer.Option(help="Only from this year on.")] = None,
    not_after: Annotated[int | None, typer.Option(help="Only up to this year.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the records most like one."""
    from aeneas_db.cli import database, display
    from aeneas_db.epigraphy.provinces import match_province
    from aeneas_db.store import results
    from aeneas_db.store.parallels import of_record

    province = province and (match_province(province) or province)
    with database.for_reading().connect() as db:
        nearest = of_record(db, identifier, k, source, province, not_before, not_after)
        if as_json:
            print_json(nearest)
        elif nearest:
            out.print(display.parallels(nearest))
        else:
            findings = results.read(db, results.find_inscription(db, identifier, source).id)
            say("No record matches." if findings.embedding else display.why_none(findings))


@app.command(context_settings={"ignore_unknown_options": True})  # an edition may start with -
def predict(
    text: Annotated[str, typer.Argument(help="Leiden or EpiDoc; - reads standard input.")],
    notation: Annotated[
        bool,
        typer.Option(
            "--notation",
            help="The text is in Aeneas notation: ? is a letter to restore, # a gap of unknown "
            "length. All gaps are restored together.",
        ),
    ] = False,
    image: Annotated[Path | None, typer.Option(help="A photograph of the stone.")] = None,
    model: ModelOption = None,
    beam_width: BeamWidthOption = None,
    temperature: TemperatureOption = 1.0,
    longest: LongestOption = 20,
    exhaustive: ExhaustiveOption = False,
    as_json: JsonOption = False,
) -> None:
    """Annotate a text without storing it."""
    from aeneas_db.cli import display
    from aeneas_db.cli.model_choice import choose
    from aeneas_model.restoration.questions import Search

    search = Search(
        beam_width=beam_width, temperature=temperature, longest=longest, exhaustive=exhaustive
    )
    text = sys.stdin.read() if text == "-" else text
    chosen = choose(model)
    photograph = image.read_bytes() if image else None
    prediction = chosen.predict(text, photograph, notation=notation, search=search)
    nearest = chosen.parallels(prediction.findings.embedding, _PARALLELS_SHOWN)
    if as_json:
        parts = asdict(prediction)
        print_json({**parts.pop("findings"), **parts, "parallels": nearest})
    else:
        out.print(Group(*display.prediction(prediction, nearest, chosen.thresholds())))
