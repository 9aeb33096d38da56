"""Commands that make models. Only `dataset` needs the database."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from aeneas_db.cli.terminal import progress, say
from aeneas_db.errors import AeneasError

if TYPE_CHECKING:
    from aeneas_model.model import Model

app = typer.Typer()

CorpusArgument = Annotated[Path, typer.Argument(help="A file that `dataset` wrote.")]
OutputArgument = Annotated[Path, typer.Argument(help="The model file to write.")]
SourcesOption = Annotated[
    list[str] | None, typer.Option("--source", help="Only this source's texts; may be repeated.")
]


@app.command()
def dataset(
    output: Annotated[Path, typer.Argument(help="The JSON Lines file to write.")],
    sources: SourcesOption = None,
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
    output: OutputArgument,
    preset: Annotated[
        Literal["compact", "paper"], typer.Option(help="The network and the recipe.")
    ] = "compact",
    base: Annotated[
        str | None,
        typer.Option("--from", metavar="NAME|FILE", help="Tune this model further."),
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="By default, the preset's.")] = None,
    batch_tokens: Annotated[int | None, typer.Option(min=64, help="Characters a step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="At its peak.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a model. The same command resumes an interrupted run."""
    from aeneas_db.cli.model_files import find_model, prepare_jax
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
    trainer = Trainer(
        Corpus.read(corpus), recipe, seed=seed, base=find_model(base) if base else None
    )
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
    _write_model(model, output)
    checkpoint.unlink(missing_ok=True)


@app.command()
def calibrate(
    corpus: CorpusArgument,
    model: Annotated[str, typer.Argument(help="A model file, or a stored model's name.")],
    output: OutputArgument,
    sources: SourcesOption = None,
) -> None:
    """Fit a model's probabilities, and the weight of corpus evidence, to validation texts."""
    from aeneas_db.cli.model_files import find_model
    from aeneas_model.training.calibrating import FEWEST_TEXTS, calibrated
    from aeneas_model.training.corpus import Corpus

    with progress("Calibrating"):
        fitted = calibrated(find_model(model), Corpus.read(corpus), sources or ())
    if not fitted.description.calibration:
        raise AeneasError(f"Calibration needs {FEWEST_TEXTS} texts in the validation split.")
    _write_model(fitted, output)


def _write_model(model: "Model", output: Path) -> None:
    from aeneas_model.training.checkpoints import write_whole

    output.parent.mkdir(parents=True, exist_ok=True)
    write_whole(output, model.to_bytes(small=model.description.tolerates_bfloat16))
    say(f"Wrote {output}. `aeneas-db model add {output}` stores it for the workers.")
