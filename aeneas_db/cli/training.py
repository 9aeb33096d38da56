"""Commands that make and measure models. Only `dataset` needs the database."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from aeneas_db.cli.search_options import (
    BeamWidthOption,
    ExhaustiveOption,
    ModelOption,
    TemperatureOption,
)
from aeneas_db.cli.terminal import JsonOption, out, print_json, progress, say, table

app = typer.Typer()

CorpusArgument = Annotated[Path, typer.Argument(help="A file that `dataset` wrote.")]


@app.command()
def dataset(
    output: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    sources: Annotated[
        list[str] | None, typer.Option("--source", help="Only this source; may be repeated.")
    ] = None,
    conjectures: Annotated[
        Literal["keep", "drop"], typer.Option(help="What to do with editors' supplements.")
    ] = "keep",
) -> None:
    """Write a training corpus from the database, split as in the paper."""
    from aeneas_db.cli import database
    from aeneas_db.store.dataset import write_dataset

    engine, keep = database.for_reading(), conjectures == "keep"
    counts = write_dataset(engine, output, sources=sources or (), conjectures=keep)
    splits = ", ".join(f"{counts[split]:,} {split}" for split in ("train", "validation", "test"))
    say(f"Wrote {counts.total():,} texts to {output}: {splits}.")


@app.command()
def train(
    corpus: CorpusArgument,
    output: Annotated[Path, typer.Argument(help="The model file to write.")],
    preset: Annotated[
        Literal["compact", "paper"], typer.Option(help="The network and the recipe.")
    ] = "compact",
    steps: Annotated[int | None, typer.Option(min=1, help="By default, the preset's.")] = None,
    batch_tokens: Annotated[int | None, typer.Option(min=64, help="Characters a step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="At its peak.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a model. The same command resumes an interrupted run."""
    import numpy as np

    from aeneas_db.cli.model_choice import prepare_jax
    from aeneas_model.training.checkpoints import write_whole
    from aeneas_model.training.corpus import Corpus
    from aeneas_model.training.recipes import RECIPES
    from aeneas_model.training.trainer import Report, Trainer

    prepare_jax()
    recipe = RECIPES[preset]
    recipe = replace(
        recipe,
        steps=steps or recipe.steps,
        batch_tokens=batch_tokens or recipe.batch_tokens,
        learning_rate=learning_rate or recipe.learning_rate,
    )
    trainer = Trainer(Corpus.read(corpus), recipe, seed=seed)
    output.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = output.with_name(output.name + ".checkpoint")
    if checkpoint.exists():
        say(f"Resuming from {checkpoint}.")
    with progress("Training") as update:

        def report(news: Report) -> None:
            update(news.step, recipe.steps)
            if news.validation:
                losses = ", ".join(f"{name} {loss:.3f}" for name, loss in news.validation.items())
                say(f"Step {news.step:,} of {recipe.steps:,}. Validation losses: {losses}")

        model = trainer.train(checkpoint, report)
    write_whole(output, model.to_bytes(np.float16))
    checkpoint.unlink(missing_ok=True)
    say(f"Wrote {output}. `aeneas-db model add {output}` stores it for the workers.")


@app.command()
def evaluate(
    corpus: CorpusArgument,
    model: ModelOption = None,
    split: Annotated[Literal["validation", "test"], typer.Option()] = "test",
    gaps: Annotated[int, typer.Option(min=0, help="Gaps of each length from 1 to 20.")] = 200,
    beam_width: BeamWidthOption = None,
    temperature: TemperatureOption = 1.0,
    exhaustive: ExhaustiveOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure a model, by default the bundled one, with the paper's metrics."""
    from aeneas_db.cli.model_choice import choose
    from aeneas_model.description import BUNDLED
    from aeneas_model.evaluation import metrics
    from aeneas_model.restoration.questions import Search
    from aeneas_model.training.corpus import Corpus

    search = Search(beam_width=beam_width, temperature=temperature, exhaustive=exhaustive)
    entries, chosen = Corpus.read(corpus).split(split), choose(model or str(BUNDLED))
    with progress("Evaluating") as update:
        scores = metrics.evaluate(
            chosen.model, entries, gaps_per_length=gaps, search=search, progress=update
        )
    if as_json:
        print_json(scores)
        return
    rows = [
        (
            "known" if row.length_known else "unknown",
            row.up_to,
            f"{row.gaps:,}",
            *(f"{share:.1%}" for share in (row.character_error_rate, row.top_1, row.top_20)),
        )
        for row in scores.restoration
    ]
    out.print(table(("length", ">up to", ">gaps", ">CER", ">top-1", ">top-20"), rows))
    if place := scores.province:
        say(f"Province, {place.texts:,} texts: top-1 {place.top_1:.1%}, top-3 {place.top_3:.1%}")
    if date := scores.date:
        say(
            f"Date, {date.texts:,} texts: {date.mean_years:.1f} years from the catalogued range "
            f"on average, median {date.median_years:.1f}"
        )
