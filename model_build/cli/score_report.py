"""How `evaluate` prints scores."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from edge_lpr.cli.rows import RowFormat, RowPrinter
from model_build.breakdown import break_down
from model_build.scoring import Outcome, Score


def print_scores(scores: Mapping[str, Score], style: str) -> None:
    _print([{"folder": name, **score.summary()} for name, score in scores.items()], style)


def print_breakdown(outcomes: Iterable[Outcome], cropped: bool, style: str) -> None:
    if style == "table":
        print()
    _print([asdict(group) for group in break_down(outcomes, cropped)], style)


def _print(rows: list[dict[str, Any]], style: str) -> None:
    if style == "table":
        for row in rows:
            right, labelled = row["right"], row.pop("labelled")
            row["right"] = f"{right}/{labelled} ({right / labelled:.1%})" if labelled else "-"
    if rows:
        RowPrinter(RowFormat(style), list(rows[0])).print(rows)
