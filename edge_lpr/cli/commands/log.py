"""`edge-lpr log`"""

import signal
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge_lpr.cli.data_options import ConfigOption, DataDirOption
from edge_lpr.cli.rows import RowFormat, RowPrinter
from edge_lpr.errors import SettingError

if TYPE_CHECKING:
    from edge_lpr.store.query import Query
    from edge_lpr.store.schema import Record

app = typer.Typer()

TABLE_ROWS = 50
_POLL_S = 0.25
_TABLE_COLUMNS = ("first_seen", "plate", "confidence", "stay", "direction", "remarks", "snapshot")
_CSV_COLUMNS = (
    *("id", "text", "original_text", "confidence", "first_seen", "last_seen", "clock_synced"),
    *("direction", "frames", "engine", "ended", "snapshot", "notes"),
)
_TIME_HELP = "2027-01-31, '2027-01-31 14:30', today, yesterday, or an age such as 90m or 7d."


@app.command()
def log(
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
    plate: Annotated[
        str | None, typer.Option(help="A plate, or a pattern with * and ?, such as 'WXY*'.")
    ] = None,
    near: Annotated[
        bool, typer.Option("--near", help="Also plates one character away from --plate.")
    ] = False,
    since: Annotated[str | None, typer.Option(metavar="TIME", help=_TIME_HELP)] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="As --since. A date includes its day.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10**9,
            metavar="N",
            help=f"The newest N, or 0 for all. Default: all, but {TABLE_ROWS} in a table.",
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for new visits.")] = False,
    style: Annotated[RowFormat, typer.Option("--format")] = RowFormat.table,
    dataset: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the pictures and labels there, for fine-tuning."),
    ] = None,
) -> None:
    """Show, search or export the logged visits, oldest first."""
    from edge_lpr.config import find_data_dir
    from edge_lpr.store.query import Query
    from edge_lpr.store.visit_log import VisitLog

    if dataset and follow:
        raise SettingError("--dataset cannot be used with --follow")
    query, folder = Query.parse(plate, near, since, until), find_data_dir(data_dir, config)
    is_capped = limit is None and style is RowFormat.table and not dataset
    printer = RowPrinter(style, _TABLE_COLUMNS if style is RowFormat.table else _CSV_COLUMNS)
    with VisitLog(folder) as visits:
        last = visits.last_seq()
        start = visits.start_of_newest(query, TABLE_ROWS if is_capped else limit or 0)
        records = visits.oldest_first(query, after=start, up_to=last)
        if dataset:
            _export(records, dataset)
            return
        shown = _print(records, printer, style)
    if is_capped and start:
        _say(f"These are the newest {TABLE_ROWS}. For all, add --limit 0.")
    if follow:
        _follow(folder, query, last, printer, style)
    elif not shown:
        _say("No visit matches." if last else f"No visits are logged in {folder}.")


def _follow(folder: Path, query: "Query", last: int, printer: RowPrinter, style: RowFormat) -> None:
    from edge_lpr.store.visit_log import VisitLog

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while True:
        time.sleep(_POLL_S)
        with VisitLog(folder) as visits:  # anew, since the service may make or replace the file
            newest = visits.last_seq()
            if newest != last:
                after = last if newest > last else 0
                _print(visits.oldest_first(query, after, newest), printer, style)
            last = newest


def _print(records: Iterable["Record"], printer: RowPrinter, style: RowFormat) -> int:
    shape = {RowFormat.table: _table_row, RowFormat.csv: _csv_row}.get(style)
    return printer.print(shape(record) if shape else record.as_json() for record in records)


def _csv_row(record: "Record") -> dict[str, Any]:
    row = record.as_json()
    row["notes"] = "; ".join(f"{key}: {text}" for key, text in row["notes"].items() if text)
    return row


def _table_row(record: "Record") -> dict[str, Any]:
    row = _csv_row(record)
    remarks = [
        row["notes"],
        f"read as {record.original_text}" if record.original_text else "",
        "" if record.clock_synced else "clock unsynced",
    ]
    return row | {
        "first_seen": row["first_seen"][:19].replace("T", " "),
        "plate": record.text,
        "confidence": f"{record.confidence:.2f}",
        "stay": _duration(record.last_seen - record.first_seen) if record.ended else "open",
        "remarks": "; ".join(filter(None, remarks)),
    }


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _export(records: Iterable["Record"], folder: Path) -> None:
    from edge_lpr.store.dataset import export_dataset

    done = export_dataset(records, folder)
    _say(
        f"{done.pictures} pictures are in {folder}, {done.corrected} with a corrected text. "
        f"{done.skipped} visits had no picture."
    )


def _say(message: str) -> None:
    print(message, file=sys.stderr)
