"""The commands that train the default engine's nets."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

Folders = Annotated[list[Path], Argument(help="Folders that each hold a labels.jsonl.")]
Corrections = Annotated[Path | None, Option(help="A CSV file of texts to mend: image,was,text.")]


def train_command(net: str) -> Callable[..., None]:
    def command(
        folders: Folders,
        out: Annotated[Path, Option(help="For weights. A run in it is resumed.")] = Path("runs"),
        steps: Annotated[int, Option(min=1)] = 50_000,
        minutes: Annotated[float | None, Option(min=0.01, help="Fit the run in this time.")] = None,
        batch: Annotated[int, Option(min=2)] = 64,
        learning_rate: Annotated[float, Option(min=0)] = 0.002,
        start_from: Annotated[Path | None, Option(help="A folder of float weights.")] = None,
        leave_out: Annotated[list[str] | None, Option(help="A source not to train on.")] = None,
        corrections: Corrections = None,
        focus_on: Annotated[
            Path | None,
            Option(help="Reader only: skip most samples that these models read surely."),
        ] = None,
        seed: int = 0,
        workers: Annotated[
            int, Option(min=0, help="Processes that make batches (not Windows).")
        ] = 0,
        mixed_precision: Annotated[bool, Option(help="Compute in bfloat16, for a GPU.")] = False,
    ) -> None:
        from model_build.corrections import corrected
        from model_build.dataset import load_examples, split
        from model_build.neural.pictures import Pictures
        from model_build.neural.training import Recipe, train

        if focus_on and net != "reader":
            raise BadParameter("it is for the reader only", param_hint="--focus-on")
        examples, _ = split(corrected(load_examples(folders), corrections))
        recipe = Recipe(
            net,
            steps,
            batch,
            learning_rate,
            minutes,
            start_from,
            seed,
            workers,
            mixed_precision,
            focus_on=focus_on,
        )
        pictures = Pictures([each for each in examples if each.source not in (leave_out or ())])
        train(recipe, pictures, out)

    return command
