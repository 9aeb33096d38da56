"""The command that measures a model."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from aeneas_db.cli.search_options import (
    BeamWidthOption,
    ExhaustiveOption,
    ModelOption,
    TemperatureOption,
)
from aeneas_db.cli.terminal import JsonOption, inert, out, print_json, progress, say, table
from aeneas_db.cli.training import CorpusArgument, SourcesOption

app = typer.Typer()


class Part(StrEnum):
    RESTORATION = "restoration"
    ATTRIBUTION = "attribution"
    PARALLELS = "parallels"
    FLAGS = "flags"


@app.command()
def evaluate(
    corpus: CorpusArgument,
    model: ModelOption = None,
    split: Literal["validation", "test"] = "test",
    sources: SourcesOption = None,
    only: Annotated[list[Part] | None, typer.Option(help="One part; may be repeated.")] = None,
    gaps: Annotated[int, typer.Option(min=1, help="Gaps of each length from 1 to 20.")] = 200,
    names: Annotated[
        Path | None,
        typer.Option(help="Personal names for the onomastics baseline, in place of the corpus's."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="A folder for evaluation.json and evaluation.html.")
    ] = None,
    beam_width: BeamWidthOption = None,
    temperature: TemperatureOption = 1.0,
    exhaustive: ExhaustiveOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure a model, by default the bundled one, with the training texts as its evidence."""
    from pydantic_core import to_json

    from aeneas_db.cli.model_files import find_model
    from aeneas_model.description import BUNDLED, CRITIC
    from aeneas_model.evaluation.examination import Examination
    from aeneas_model.evaluation.tables import tables
    from aeneas_model.restoration.questions import Search
    from aeneas_model.runtime import for_inference
    from aeneas_model.training.corpus import Corpus

    search = Search(beam_width=beam_width, temperature=temperature, exhaustive=exhaustive)
    texts, model = Corpus.read(corpus), model or BUNDLED.stem
    listed = names.read_text(encoding="utf-8-sig").split() if names else texts.header.names
    if report:
        report.mkdir(parents=True, exist_ok=True)
    exam = Examination(for_inference(find_model(model)), texts, split, sources or ())
    parts: dict[Part, Callable[[], None]] = {
        Part.RESTORATION: lambda: exam.restoration(gaps, search),
        Part.ATTRIBUTION: lambda: exam.attribution(listed),
        Part.PARALLELS: exam.parallels,
        Part.FLAGS: lambda: exam.flags(for_inference(find_model(CRITIC.stem))),
    }
    for part in only or Part:
        with progress(part.capitalize()) as exam.progress:
            parts[part]()

    if report:
        from aeneas_model.evaluation.report import html_report

        page = html_report(exam.results, f"{Path(model).stem} on {corpus.name}")
        (report / "evaluation.html").write_text(page, encoding="utf-8")
        (report / "evaluation.json").write_bytes(to_json(exam.results, indent=1))
    if as_json:
        print_json(exam.results)
        return
    say(f"{exam.results.texts:,} {split} texts; after ± stands half the 95% confidence interval.")
    if exam.results.studied:
        say(f"The model was trained on {exam.results.studied:,} of them, which flatters it.")
    for title, (first, *others), rows in tables(exam.results):
        out.print(inert(f"\n{title}", "bold"), table([first, *(f">{h}" for h in others)], rows))
