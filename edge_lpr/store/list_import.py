"""Reads list entries from a CSV file, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from edge_lpr.errors import SettingError
from edge_lpr.store.list_columns import Columns, columns_of, header_score
from edge_lpr.store.list_dates import DateOrder, looks_like_date, parse_from, parse_until
from edge_lpr.store.lists import Change, checked_change
from edge_lpr.text import normalise_plate

MAX_FILE_BYTES = 100_000_000  # about two million plates with notes
HEADER_SEARCH_ROWS = 20
DELIMITERS = ",;\t|"
# What spreadsheets put where a plate should be, and would pass for one.
_FILLER = re.compile(r"(?i)(grand |sub)?totals?( .*)?|\d+\.0|n/?a|null|none|tb[acd]")
_GUARDED = re.compile(r"'\s*[-=+@]")

Row: TypeAlias = tuple[int, list[str]]  # the line that it starts on, and its cells


class Sheet(NamedTuple):
    changes: list[Change]
    ignored_columns: list[str]


def read_sheet(
    path: Path,
    encoding: str = "utf-8-sig",
    date_order: DateOrder | None = None,
    skip_columns: Sequence[str] = (),
) -> Sheet:
    """Every entry in the file, or an error that names the first bad line."""
    try:
        columns, rows = _table(_text_of(path, encoding), skip_columns)
        changes = _changes(rows, columns, date_order)
    except SettingError as error:
        raise SettingError(f"{path}: {error}. Nothing was imported.") from None
    names = [columns.headings[index] for index in columns.others]
    return Sheet(changes, [name for name in names if name])


def _text_of(path: Path, encoding: str) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SettingError(f"the file is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        return path.read_text(encoding)
    except OSError as error:
        raise SettingError(str(error.strerror)) from None
    except LookupError:
        raise SettingError(f"{encoding!r} is not a known encoding") from None
    except UnicodeError:
        raise SettingError(
            f"this is not {encoding.removesuffix('-sig')} text: save it as CSV UTF-8, "
            "or pass --encoding, such as cp1252 or utf-16"
        ) from None


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    """The rows that hold something, with no empty cells at their ends."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise SettingError(f"line {line}: check its quotation marks ({error})") from None


def _table(text: str, skip_columns: Sequence[str]) -> tuple[Columns, Iterator[Row]]:
    """Finds the header under any title rows, and with it the delimiter."""
    start = text[:50_000]
    # The last of equals wins, since a title may be the single word "Plates".
    score, _, _, delimiter, header = max(
        (
            (header_score(cells), -DELIMITERS.index(delimiter), line, delimiter, cells)
            for delimiter in DELIMITERS
            for line, cells in islice(_rows(start, delimiter, strict=False), HEADER_SEARCH_ROWS)
        ),
        default=(0, 0, 0, ",", []),
    )
    if not score:
        return _headless_table(text)
    for line, cells in _rows(start, delimiter, strict=False):
        if cells == header:  # the first time, if it is repeated
            break
        if _is_surely_a_plate(cells[0]) and len(cells) >= len(header):
            raise SettingError(f"line {line}: {cells[0]!r} stands above the header")
    rows = (row for row in _rows(text, delimiter) if row[0] > line and row[1] != header)
    return columns_of(header, skip_columns), rows


def _headless_table(text: str) -> tuple[Columns, Iterator[Row]]:
    """Plates, and perhaps notes. With no header, anything else could be taken for a plate."""
    found = re.search(f"[{DELIMITERS}]", text)
    rows = list(_rows(text, found[0] if found else ","))
    if not rows:
        raise SettingError("the file is empty")
    if not _is_surely_a_plate(rows[0][1][0]):
        raise SettingError(
            f"line {rows[0][0]}: {rows[0][1][0][:40]!r} may be a title or a heading: "
            "put a row above the plates that heads their column `plate`"
        )
    for line, cells in rows:
        if len(cells) > 2 or (len(cells) == 2 and looks_like_date(cells[1])):
            raise SettingError(
                f"line {line}: more than a plate and a note needs a header row, "
                "such as plate,note,from,until"
            )
    return Columns(("plate", "note"), plate=0, note=1), iter(rows)


def _is_surely_a_plate(cell: str) -> bool:
    try:
        plate = normalise_plate(cell)
    except SettingError:
        return False
    # A word, as in "Staff 2027", makes it a title more likely than a plate.
    return bool(re.search(r"\d", plate)) and not re.search("[A-Z]{5}|^LIST|^CARS", plate)


def _changes(rows: Iterator[Row], columns: Columns, order: DateOrder | None) -> list[Change]:
    found: dict[str, tuple[int, Change]] = {}
    for line, cells in rows:
        try:
            change = _change(cells, columns, order)
            if change.plate in found:
                change = _merged(*found[change.plate], change)
        except SettingError as error:
            raise SettingError(f"line {line}: {error}") from None
        found[change.plate] = line, change
    return [change for _, change in found.values()]


def _change(cells: list[str], columns: Columns, order: DateOrder | None) -> Change:
    spare = len(columns.headings) - len(cells)
    if spare < 0:
        raise SettingError(
            f"it has {len(cells)} cells, and the header has {len(columns.headings)}: "
            "give each column a heading, and quote a note that holds the delimiter"
        )
    cells += [""] * spare
    for index in columns.others:
        # An end date that went unread would leave the plate allowed for ever.
        if looks_like_date(cells[index]):
            raise SettingError(
                f"the column {columns.headings[index]!r} holds a date: head it `from` or `until`, "
                "or leave it out with --skip-column"
            )
    return checked_change(
        _plate(cells[columns.plate]),
        None if columns.note is None else _unguarded(cells[columns.note]) or None,
        None if columns.valid_from is None else parse_from(cells[columns.valid_from], order),
        None if columns.valid_until is None else parse_until(cells[columns.valid_until], order),
    )


def _plate(cell: str) -> str:
    if not cell:
        raise SettingError("the plate is empty")
    if _FILLER.fullmatch(cell):
        raise SettingError(f"{cell[:40]!r} is not a plate: delete the row or put it right")
    return cell


def _unguarded(note: str) -> str:
    """Exports put an apostrophe before a note that a spreadsheet would run as a formula."""
    return note[1:] if _GUARDED.match(note) else note


def _merged(line: int, first: Change, second: Change) -> Change:
    if (first.valid_from, first.valid_until) != (second.valid_from, second.valid_until):
        raise SettingError(f"{first.plate} is also on line {line}, with other dates")
    notes = dict.fromkeys(note for note in (first.note, second.note) if note)
    return checked_change(first.plate, "; ".join(notes) or None, *first[2:])
