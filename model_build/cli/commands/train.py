"""`model-build train`."""

import typer

from model_build.cli.chars import train_chars
from model_build.cli.hmax import train_verifier
from model_build.cli.neural import train_command

app = typer.Typer()
group = typer.Typer(help="Train a model.", no_args_is_help=True)
app.add_typer(group, name="train")

group.command("locator", help="The net that searches a frame.")(train_command("locator"))
group.command("refiner", help="The net that looks closely at each find.")(train_command("refiner"))
group.command("reader", help="The net that reads a plate.")(train_command("reader"))
group.command("chars")(train_chars)
group.command("verifier")(train_verifier)
