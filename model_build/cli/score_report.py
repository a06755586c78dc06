"""The tables that `evaluate` works out and prints."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from edge_lpr.cli.progress import progress
from edge_lpr.cli.rows import RowFormat, RowPrinter
from edge_lpr.vision.plate_reader import PlateReader
from model_build.breakdown import break_down
from model_build.clips import Clip, evaluate_clip
from model_build.dataset import Example
from model_build.scoring import Outcome, Score, evaluate

_CLIP_COUNTS = ("labelled", "right", "stray", "logged_twice")


def report_pictures(
    reader: PlateReader, folders: Mapping[str, Sequence[Example]], cropped: bool, style: str
) -> tuple[Outcome, ...]:
    scores = {}
    for name, examples in folders.items():
        with progress(examples, len(examples), name) as tracked:
            scores[name] = evaluate(reader, tracked, cropped)
    outcomes = tuple(outcome for score in scores.values() for outcome in score.outcomes)
    if len(scores) > 1:
        scores["total"] = Score(outcomes)
    _print([{"folder": name, **score.summary()} for name, score in scores.items()], style)
    return outcomes


def report_breakdown(outcomes: Iterable[Outcome], cropped: bool, style: str) -> None:
    _print([asdict(group) for group in break_down(outcomes, cropped)], style)


def report_clips(reader: PlateReader, folders: Mapping[str, Sequence[Clip]], style: str) -> None:
    for name, clips in folders.items():
        with progress(clips, len(clips), name) as tracked:
            rows = [asdict(evaluate_clip(reader, clip)) for clip in tracked]
        total = {count: sum(row[count] for row in rows) for count in _CLIP_COUNTS}
        _print([*rows, {"clip": name, **total, "missed": [], "logged": []}], style)


def _print(rows: list[dict[str, Any]], style: str) -> None:
    if not rows:
        return
    if style != RowFormat.table:
        RowPrinter(RowFormat(style), ()).print(rows)
        return
    cells = [_table_row(**row) for row in rows]
    RowPrinter(RowFormat.table, list(cells[0])).print(cells)
    print()


def _table_row(labelled: int, **row: Any) -> dict[str, Any]:
    right = row["right"]
    row["right"] = f"{right}/{labelled} ({right / labelled:.1%})" if labelled else "-"
    return {key: " ".join(cell) if isinstance(cell, list) else cell for key, cell in row.items()}
