"""`edge-lpr list`: the allow and watch lists."""

import time
from pathlib import Path
from typing import Annotated

import typer

from edge_lpr.cli.data_options import ConfigOption, DataDirOption
from edge_lpr.cli.rows import RowFormat, RowPrinter
from edge_lpr.errors import SettingError
from edge_lpr.store.list_dates import DateOrder, parse_from, parse_until
from edge_lpr.store.lists import Entry, ListName, checked_change, editing_lists, load_lists
from edge_lpr.text import normalise_plate

app = typer.Typer()
group = typer.Typer(no_args_is_help=True)
app.add_typer(group, name="list", help="Change and show the allow and watch lists.")

COLUMNS = ("plate", "note", "from", "until", "status")

ListArgument = Annotated[ListName, typer.Argument(metavar="allow|watch", case_sensitive=False)]
PlatesArgument = Annotated[list[str], typer.Argument(metavar="PLATE...")]
DateOrderOption = Annotated[
    DateOrder | None, typer.Option(help="Whether 01/02/2030 starts with the day or the month.")
]
FormatOption = Annotated[RowFormat, typer.Option("--format")]
EchoOption = Annotated[
    RowFormat | None, typer.Option("--format", help="Also print the entries concerned.")
]


@group.command()
def add(
    name: ListArgument,
    plates: PlatesArgument,
    note: Annotated[str | None, typer.Option(help="Whose it is, or why it is listed.")] = None,
    valid_from: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The first day, or a time.")
    ] = None,
    valid_until: Annotated[
        str | None, typer.Option("--until", metavar="DATE", help="The last day, a time, or never.")
    ] = None,
    date_order: DateOrderOption = None,
    style: EchoOption = None,
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
) -> None:
    """Add plates. One that is already there keeps whatever you do not give."""
    _refuse_split_plate(plates)
    start = None if valid_from is None else parse_from(valid_from, date_order)
    end = None if valid_until is None else parse_until(valid_until, date_order)
    if note is not None:
        note = note.encode(errors="replace").decode()  # a shell can pass bytes that are not text
    changes = [checked_change(plate, note, start, end) for plate in plates]
    now = time.time()
    with editing_lists(_folder(data_dir, config), now) as lists:
        known = set(lists[name])
        lists.apply(name, changes)
    for change in changes:
        validity = lists[name][change.plate].validity(now)
        action = "Updated" if change.plate in known else "Added"
        remark = "" if validity == "valid" else f", but it is {validity}: see --from and --until"
        typer.echo(f"{action} {change.plate} on the {name} list{remark}.", err=True)
    _print({change.plate: lists[name][change.plate] for change in changes}, style)


@group.command()
def remove(
    name: ListArgument,
    plates: PlatesArgument,
    style: EchoOption = None,
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
) -> None:
    """Remove plates. Any that is not on the list is named, and the exit status is 1."""
    wanted = dict.fromkeys(map(normalise_plate, plates))
    with editing_lists(_folder(data_dir, config), time.time()) as lists:
        removed = {plate: lists[name].pop(plate) for plate in wanted if plate in lists[name]}
    for plate in removed:
        typer.echo(f"Removed {plate} from the {name} list.", err=True)
    _print(removed, style)
    if missing := [plate for plate in wanted if plate not in removed]:
        raise SettingError(f"not on the {name} list: {', '.join(missing)}")


@group.command("import")
def import_file(
    name: ListArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.csv")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the plates that the file does not have.")
    ] = False,
    date_order: DateOrderOption = None,
    skip_column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING", help="Leave this column out.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Such as cp1252.", show_default="UTF-8")] = (
        "utf-8-sig"
    ),
    style: EchoOption = None,
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
) -> None:
    """Add every plate in a CSV file, or none if a line is bad.

    The columns are plate and, if you like, note, from and until.
    """
    from edge_lpr.store.list_import import read_sheet

    changes, ignored = read_sheet(file, encoding, date_order, skip_column or ())
    plates = {change.plate for change in changes}
    with editing_lists(_folder(data_dir, config), time.time()) as lists:
        entries = lists[name]
        new = len(plates - entries.keys())
        dropped = entries.keys() - plates if replace else set()
        for plate in dropped:
            del entries[plate]
        lists.apply(name, changes)
    if ignored:
        typer.echo(f"Columns left out: {', '.join(map(repr, ignored))}.", err=True)
    counts = f"{new} added, {len(plates) - new} already there, {len(dropped)} removed"
    typer.echo(f"Imported into the {name} list: {counts}.", err=True)
    if style:
        _print({plate: entries[plate] for plate in plates}, style)


@group.command()
def show(
    name: ListArgument,
    style: FormatOption = RowFormat.table,
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
) -> None:
    """Print a list. Its CSV can be imported again."""
    _print(load_lists(_folder(data_dir, config))[name], style)


def _folder(data_dir: Path | None, config: Path | None) -> Path:
    from edge_lpr.config import find_data_dir

    return find_data_dir(data_dir, config)


def _refuse_split_plate(plates: list[str]) -> None:
    """Unquoted, WXY 1234 would allow two plates that were never meant."""
    if len(plates) > 1 and any(text.isalpha() or text.isdigit() for text in plates):
        raise SettingError(
            f"is {' '.join(plates)[:60]!r} one plate or several? "
            "Put quotes round a plate that has spaces, or add these one at a time"
        )


def _print(entries: dict[str, Entry], style: RowFormat | None) -> None:
    if style:
        now = time.time()
        RowPrinter(style, COLUMNS).print(entries[p].as_json(p, now) for p in sorted(entries))
