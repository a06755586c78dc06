"""`model-build evaluate`: scores on labelled folders."""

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
def evaluate(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Folders with a labels.jsonl.")
    ],
    region: RegionOption = None,
    patterns: PatternOption = None,
    engine: EngineOption = "neural",
    models: ModelsOption = None,
    cropped: CroppedOption = False,
    min_confidence: MinConfidenceOption = None,
    validation: Annotated[
        bool, typer.Option("--validation", help="Only the part that training holds out.")
    ] = False,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Also by plate width, length, rows and light.")
    ] = False,
    misses: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw what went wrong on one sheet.")
    ] = None,
    style: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Score the reader on labelled pictures or clips, through the same code that users call."""
    import cv2

    from edge_lpr import PlateReader
    from edge_lpr.images import save_image
    from model_build.cli import score_report
    from model_build.clips import holds_clips, load_clips
    from model_build.dataset import load_examples, split
    from model_build.misses import misses_sheet

    cv2.setNumThreads(1)
    clips = {str(folder): load_clips(folder) for folder in folders if holds_clips(folder)}
    pictures = {str(path): load_examples([path]) for path in folders if str(path) not in clips}
    if validation:
        pictures = {name: split(examples)[1] for name, examples in pictures.items()}
    reader = PlateReader(
        region, engine, models=models, patterns=patterns or (), min_confidence=min_confidence
    )
    outcomes = score_report.report_pictures(reader, pictures, cropped, style)
    if breakdown:
        score_report.report_breakdown(outcomes, cropped, style)
    if misses:
        save_image(misses, misses_sheet(outcomes))
    score_report.report_clips(reader, clips, style)
