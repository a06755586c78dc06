"""Prints rows as a table, JSON Lines or CSV, with users' text kept as text."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import count, islice
from typing import Any

import msgspec

_BATCH = 1000  # rows held at once; the first of these set a table's column widths
_MAY_START_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+@-]").match


class RowFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def csv_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and _MAY_START_A_FORMULA(value):
        return f"'{value}"
    return value


def terminal_text(value: object) -> str:
    """Text with no character that could move the cursor or start an escape sequence."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


class RowPrinter:
    """Streams to standard output. JSON has each row whole; a table and CSV have `columns`."""

    def __init__(self, style: RowFormat, columns: Sequence[str]) -> None:
        self._style, self._columns = style, columns
        self._widths = [len(column) for column in columns]
        self._has_heading = False

    def print(self, rows: Iterable[Mapping[str, Any]]) -> int:
        """Says how many it printed. It may be called again with more; the heading comes once."""
        tally = count()
        rows = (row for row, _ in zip(rows, tally, strict=False))
        if self._style is RowFormat.json:
            encoder = msgspec.json.Encoder()
            while batch := list(islice(rows, _BATCH)):
                sys.stdout.write(encoder.encode_lines(batch).decode())
        elif self._style is RowFormat.csv:
            self._print_csv(rows)
        else:
            self._print_table(rows)
        sys.stdout.flush()
        return next(tally)

    def _print_csv(self, rows: Iterable[Mapping[str, Any]]) -> None:
        writer = csv.writer(sys.stdout)
        if not self._has_heading:
            writer.writerow(self._columns)
            self._has_heading = True
        writer.writerows([csv_cell(row[column]) for column in self._columns] for row in rows)

    def _print_table(self, rows: Iterable[Mapping[str, Any]]) -> None:
        lines = ([terminal_text(row[column]) for column in self._columns] for row in rows)
        while batch := list(islice(lines, _BATCH)):
            if not self._has_heading:
                batch.insert(0, [column.replace("_", " ").upper() for column in self._columns])
                self._has_heading = True
            widths = [max(map(len, cells)) for cells in zip(*batch, strict=True)]
            self._widths = list(map(max, widths, self._widths))
            for cells in batch:
                print("  ".join(map(str.ljust, cells, self._widths)).rstrip())
