"""How `read` prints a batch."""

import json
import sys
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeAlias

from edge_lpr.cli.progress import progress
from edge_lpr.cli.rows import RowFormat, RowPrinter, terminal_text
from edge_lpr.errors import ImageError
from edge_lpr.openalpr import Formats, openalpr_document
from edge_lpr.photos.batch import Photo

Printer: TypeAlias = Callable[[Photo], None]


def report_batch(
    results: Generator[Photo | ImageError, None, None],
    sources: Sequence[str],
    earlier_errors: Sequence[ImageError],
    style: str,
    formats: Formats,
) -> bool:
    """Prints each result as it comes, and says whether there was no error."""
    warnings.filterwarnings("ignore", module="PIL")  # remarks on tags that do not matter here
    printers = {
        "table": _table_printer(sources),
        "json": _print_json,
        "openalpr": _openalpr_printer(formats),
    }
    failures = _print_errors(earlier_errors)
    with closing(results), progress(results, len(sources), "Reading") as tracked:
        for result in tracked:
            if isinstance(result, Photo):
                printers[style](result)
            failures += _print_errors(result.errors if isinstance(result, Photo) else [result])
    return not failures


def _print_errors(errors: Sequence[ImageError]) -> int:
    for error in errors:
        print(f"error: {terminal_text(error)}", file=sys.stderr)
    return len(errors)


def _print_json(photo: Photo) -> None:
    plates = [
        {"text": plate.text, "confidence": round(plate.confidence, 4), "box": plate.box}
        for plate in photo.plates
    ]
    line = {"source": photo.source, "width": photo.width, "height": photo.height, "plates": plates}
    print(json.dumps(line), flush=True)


def _openalpr_printer(formats: Formats) -> Printer:
    def print_document(photo: Photo) -> None:
        document = openalpr_document(
            photo.plates,
            photo.width,
            photo.height,
            epoch_time=time.time(),
            processing_time=photo.seconds,
            formats=formats,
        )
        print(json.dumps({**document, "source": photo.source}), flush=True)

    return print_document


def _table_printer(sources: Sequence[str]) -> Printer:
    """Rows come one photo at a time, so cells are padded to keep the columns straight."""
    columns = ("source", "plate", "confidence", "box")
    printer, source_width = RowPrinter(RowFormat.table, columns), max(map(len, sources), default=0)

    def print_rows(photo: Photo) -> None:
        rows = [
            (plate.text, f"{plate.confidence:.2f}", "{2}x{3} at {0},{1}".format(*plate.box))
            for plate in photo.plates
        ]
        printer.print(
            dict(
                zip(columns, (photo.source.ljust(source_width), text.ljust(13), *rest), strict=True)
            )
            for text, *rest in rows or [("(no plate)", "", "")]
        )

    return print_rows
