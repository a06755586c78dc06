"""`model-build study`."""

import typer

from model_build.cli.chars import study_cnn
from model_build.cli.hmax import study_hmax

app = typer.Typer()
group = typer.Typer(help="Repeat a paper's experiment.", no_args_is_help=True)
app.add_typer(group, name="study")

group.command("cnn")(study_cnn)
group.command("hmax")(study_hmax)
