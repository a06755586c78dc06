"""`model-build calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from model_build.cli.neural import Corrections, Folders

app = typer.Typer()


@app.command()
def calibrate(
    folders: Folders,
    models: Annotated[Path, typer.Option(help="The model folder to calibrate.")],
    plot: Annotated[Path | None, typer.Option(help="Draw the curves in this PNG file.")] = None,
    corrections: Corrections = None,
) -> None:
    """Fit the confidence on the validation part of the folders, and write judge.json."""
    from edge_lpr.vision.neural.judge import WEIGHTS_NAME
    from model_build.corrections import corrected
    from model_build.dataset import load_examples, split
    from model_build.neural import calibration, calibration_report
    from model_build.neural.trials import trials

    _, validation = split(corrected(load_examples(folders), corrections))
    cases, labelled = calibration.gather(models, trials(validation))
    weights, curves = calibration.fit(cases), calibration.curves(cases)
    weights.save(models / WEIGHTS_NAME)
    typer.echo("\n".join(calibration_report.table(curves, labelled)))
    if plot:
        calibration_report.plot(curves, labelled, plot)
