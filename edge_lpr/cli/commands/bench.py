"""`edge-lpr bench`"""

import os
import platform
import re
from typing import Annotated, Literal

import typer

from edge_lpr.cli.data_options import ConfigOption
from edge_lpr.cli.reader_options import ModelsOption
from edge_lpr.cli.rows import RowFormat, RowPrinter
from edge_lpr.errors import SettingError

app = typer.Typer()

COLUMNS = (
    *("engine", "size", "threads", "frames_per_second"),
    *("median_ms", "p95_ms", "cpu_ms", "peak_memory_mb", "temperature_c"),
)


@app.command()
def bench(
    engine: Annotated[
        str | None, typer.Option(metavar="neural|classic", help="Default: the config's.")
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WIDTHxHEIGHT", help="Default: the config's.")
    ] = None,
    threads: Annotated[
        list[int] | None,
        typer.Option(min=1, max=64, help="May be repeated. Default: 1, 2 and 4, as cores allow."),
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=0, max=3600, help="For each row. Try 300 to see how hot it gets.")
    ] = 5,
    models: ModelsOption = None,
    config: ConfigOption = None,
    style: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Time the reader on this board."""
    from msgspec.structs import replace

    from edge_lpr import board
    from edge_lpr.bench import demo_frames, measure
    from edge_lpr.config import load_config
    from edge_lpr.doctor.machine import check_throttling
    from edge_lpr.store.lock import service_is_running

    settings = load_config(config, {"reader.engine": engine, "reader.models": models})
    width, height = _parse_size(size) if size else (settings.source.width, settings.source.height)
    cores = os.cpu_count() or 1
    name = board.model() or platform.machine()
    typer.echo(f"{name}, {cores} cores. Reading alone: capture is not timed.", err=True)
    if service_is_running(settings.data_dir):
        typer.echo("The service is running too, so these figures will be low.", err=True)

    frames = demo_frames(width, height)
    printer = RowPrinter(RowFormat(style), COLUMNS)
    row = {"board": name, "engine": settings.reader.engine, "size": f"{width}x{height}"}
    for count in threads or [count for count in (1, 2, 4) if count <= cores]:
        reader = replace(settings.reader, threads=count).build()
        printer.print([{**row, "threads": count, **measure(reader, frames, seconds)}])
    if (throttling := check_throttling()).advice:
        typer.echo(f"Note: {throttling.detail}. {throttling.advice}", err=True)


def _parse_size(typed: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{2,4})[xX]([0-9]{2,4})", typed)
    if not found or not all(64 <= int(side) <= 8192 for side in found.groups()):
        raise SettingError(f"--size must be like 1920x1080, with sides of 64 to 8192: {typed!r}")
    return int(found[1]), int(found[2])
