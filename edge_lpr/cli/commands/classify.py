"""`edge-lpr classify`: the class of pictures, or their C2 features, by an HMAX model."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_lpr.cli.progress import progress
from edge_lpr.cli.rows import RowFormat, RowPrinter, terminal_text
from edge_lpr.errors import ImageError

if TYPE_CHECKING:
    from edge_lpr.vision.hmax import Hmax

app = typer.Typer()


class ClassifyFormat(StrEnum):
    table = "table"
    json = "json"


@app.command()
def classify(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Pictures, folders of them, or - for a pipe."),
    ],
    model: Annotated[Path, typer.Option(metavar="FILE", help="From `model-build hmax train`.")],
    style: Annotated[ClassifyFormat, typer.Option("--format")] = ClassifyFormat.table,
) -> None:
    """Classify pictures with an HMAX model. A features-only model gives C2 features instead."""
    from edge_lpr.photos.plan import find_sources
    from edge_lpr.vision.hmax import Hmax

    hmax = Hmax(model)
    sources, failures = find_sources(paths)
    columns = ["source", "label", "score"] if hmax.labels else ["source", "features"]
    with progress(sources, len(sources), "Classifying") as tracked:
        RowPrinter(RowFormat(style), columns).print(_rows(hmax, tracked, failures.append))
    for error in failures:
        typer.echo(f"error: {terminal_text(error)}", err=True)
    if failures:
        raise typer.Exit(1)


def _rows(
    hmax: "Hmax", sources: Iterable[str], fail: Callable[[ImageError], None]
) -> Iterator[dict[str, Any]]:
    from edge_lpr.photos.standard import load_standard_picture

    for source in sources:
        try:
            image = load_standard_picture(source)
        except ImageError as error:
            fail(error)
            continue
        if hmax.labels:
            prediction = hmax.classify(image)
            yield {"source": source, "label": prediction.label, "score": round(prediction.score, 3)}
        else:
            features = hmax.features(image).astype(float).round(3)
            yield {"source": source, "features": features.tolist()}
