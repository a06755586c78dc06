"""`edge-lpr doctor`"""

import json
from typing import Annotated, Literal

import typer

from edge_lpr.cli.data_options import ConfigOption, DataDirOption
from edge_lpr.cli.rows import terminal_text
from edge_lpr.doctor.finding import Check, Finding

app = typer.Typer()

COLOURS = {"ok": "green", "warning": "yellow", "problem": "red", "skipped": None}


@app.command()
def doctor(
    config: ConfigOption = None,
    data_dir: DataDirOption = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="picamera|URL|DEVICE|FILE", help="Try this, not the config's camera."),
    ] = None,
    only: Annotated[
        list[Check] | None, typer.Option(help="Run just this check. May be repeated.")
    ] = None,
    style: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Check the camera, models, clock, disk, heat and power, and say what to do.

    The exit status is 1 if there is a problem.
    """
    from edge_lpr.doctor.checks import examine

    failed = False
    for check, finding in examine(only or list(Check), config, data_dir, source):
        if style == "json":
            typer.echo(json.dumps({"check": check, **finding._asdict()}))
        else:
            _print(check, finding)
        failed |= finding.state == "problem"
    raise typer.Exit(int(failed))


def _print(check: Check, finding: Finding) -> None:
    state = typer.style(f"{finding.state:9}", fg=COLOURS[finding.state])
    typer.echo(f"{state}{check:13}{terminal_text(finding.detail)}")
    if finding.advice:
        typer.echo(f"{'':22}{finding.advice}")
