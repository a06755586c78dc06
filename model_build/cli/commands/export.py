"""`model-build export`."""

from pathlib import Path
from typing import Annotated

import typer

from model_build.cli.neural import Folders

app = typer.Typer()


@app.command()
def export(
    folders: Folders,
    weights: Annotated[Path, typer.Option(help="The folder that `train` wrote.")] = Path("runs"),
    out: Annotated[Path, typer.Option(help="The model folder to write.")] = Path("runs/models"),
) -> None:
    """Make full-int8 models from float weights, with ranges taken from labelled pictures."""
    from model_build.dataset import load_examples, split
    from model_build.model_folder import export_folder

    nets = export_folder(weights, split(load_examples(folders))[0], out)
    typer.echo(f"Exported the {', '.join(nets)}. Use them with --models {out}", err=True)
