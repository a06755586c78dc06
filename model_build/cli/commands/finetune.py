"""`model-build finetune`."""

from pathlib import Path
from typing import Annotated

import typer

from edge_lpr.cli.reader_options import RegionOption
from edge_lpr.errors import EdgeLprError, SettingError
from model_build.cli.neural import Folders

app = typer.Typer()


@app.command()
def finetune(
    folders: Folders,
    out: Annotated[Path, typer.Option(help="The new model folder.")],
    minutes: Annotated[float, typer.Option(min=0.01, help="How long to train.")] = 5,
    models: Annotated[
        Path | None, typer.Option(help="Start from an earlier result, not the bundled models.")
    ] = None,
    region: RegionOption = None,
) -> None:
    """Adapt the models to your own pictures. They are written only if they read them better."""
    from edge_lpr.vision.tflite import BUNDLED_MODELS
    from model_build import finetune as tuning
    from model_build.dataset import load_examples
    from model_build.neural.weights import SHIPPED_WEIGHTS

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SettingError(f"{out}: it is in use; name a new or empty folder")
    start = tuning.Start(
        models or BUNDLED_MODELS, models / "weights" if models else SHIPPED_WEIGHTS
    )
    result = tuning.finetune(load_examples(folders), start, out, minutes, region)
    typer.echo(f"On the held-back pictures\n  before: {result.before}\n  after:  {result.after}")
    if not result.is_better:
        raise EdgeLprError("the new models are no better, so none were written")
    typer.echo(f"The new models are better. Use them with --models {out}")
