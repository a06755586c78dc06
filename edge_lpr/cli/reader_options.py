"""The options by which commands set up a `PlateReader`."""

from pathlib import Path
from typing import Annotated

import typer

RegionOption = Annotated[
    str | None,
    typer.Option(
        metavar="CODE", help="Whose plate formats settle look-alikes: my, sg, uk, br, or my,sg."
    ),
]
PatternOption = Annotated[
    list[str] | None,
    typer.Option(
        "--pattern",
        metavar="PATTERN",
        help="A format of your own, such as '@@@####' (@ a letter, # a digit). May be repeated.",
    ),
]
EngineOption = Annotated[str, typer.Option(metavar="neural|classic", help="How plates are read.")]
ModelsOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Models to use in place of the bundled ones.")
]
MinConfidenceOption = Annotated[
    float | None,
    typer.Option(
        metavar="0..1", help="Drop readings less sure than this. Default: the engine's threshold."
    ),
]
CroppedOption = Annotated[
    bool, typer.Option("--cropped", help="Each picture is already cut to one plate.")
]
