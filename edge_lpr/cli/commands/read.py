"""`edge-lpr read`: the plates in photos."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from edge_lpr.cli.reader_options import (
    CroppedOption,
    EngineOption,
    MinConfidenceOption,
    ModelsOption,
    PatternOption,
    RegionOption,
)

app = typer.Typer()


@app.command()
def read(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Pictures, folders of them, or - for a pipe."),
    ],
    style: Annotated[
        Literal["table", "json", "openalpr"],
        typer.Option("--format", help="Both kinds of JSON give a line a picture."),
    ] = "table",
    region: RegionOption = None,
    patterns: PatternOption = None,
    engine: EngineOption = "neural",
    cropped: CroppedOption = False,
    min_confidence: MinConfidenceOption = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each picture with its plates drawn on.")
    ] = None,
    explain: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save a sheet of what each stage saw.")
    ] = None,
    models: ModelsOption = None,
    threads: Annotated[
        int | None,
        typer.Option(min=1, max=256, metavar="N", help="Cores to use. Default: all, for a batch."),
    ] = None,
) -> None:
    """Read the plates in photos. A file that cannot be read is named, and the rest go on."""
    from functools import partial

    from edge_lpr.cli.photo_report import report_batch
    from edge_lpr.photos.batch import read_batch, share_cores
    from edge_lpr.photos.plan import find_sources, plan_jobs
    from edge_lpr.vision.formats import PlateFormats
    from edge_lpr.vision.plate_reader import PlateReader

    formats = PlateFormats(region, patterns or ())
    sources, errors = find_sources(paths, filter(None, (annotate, explain)))
    workers, threads_each = share_cores(len(sources), threads)
    new_reader = partial(
        PlateReader,
        region,
        engine,
        threads_each,
        models=models,
        patterns=formats.patterns,
        min_confidence=min_confidence,
    )
    results = read_batch(plan_jobs(sources, annotate, explain), new_reader, workers, cropped)
    if not report_batch(results, sources, errors, style, formats):
        raise typer.Exit(1)
