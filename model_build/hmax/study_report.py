"""The study's table and plots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from model_build.hmax.study import DPHMAX, HMAX, INT8, SIFT, Plan, Result

STYLES = {SIFT: "C7s:", HMAX: "C1^--", DPHMAX: "C0o-", INT8: "C2x-"}
DPI = 80


def table(results: Sequence[Result], plan: Plan) -> list[dict[str, str]]:
    """Percent right at the middle size, and the gain over HMAX with its standard error."""
    tasks = _distinct(results, "task")
    usual = {"size": plan.middle_size, "patches": plan.patches}
    baseline = _percent(results, method=HMAX, **usual)
    rows = []
    for method in _distinct(results, "method"):
        percent = _percent(results, method=method, **usual)
        gains = (percent - baseline).mean(axis=0)  # paired: one for each split
        error = f" ± {gains.std(ddof=1) / np.sqrt(len(gains)):.1f}" if len(gains) > 1 else ""
        rows.append(
            {
                "method": method,
                **{f"{t} %": f"{p:.1f}" for t, p in zip(tasks, percent.mean(axis=1), strict=True)},
                "mean": f"{percent.mean():.1f}",
                "over HMAX": f"{gains.mean():+.1f}{error}",
            }
        )
    return rows


def plot_sizes(results: Sequence[Result], plan: Plan, path: Path) -> None:
    usual = [result for result in results if result.patches == plan.patches]
    _panels(usual, list(STYLES), "size", "training pictures a class").savefig(path, dpi=DPI)


def plot_patch_counts(results: Sequence[Result], plan: Plan, path: Path) -> None:
    usual = [result for result in results if result.size == plan.middle_size]
    figure = _panels(usual, [HMAX, DPHMAX], "patches", "patches")
    counts = sorted(_distinct(usual, "patches"))
    for axes in figure.axes:
        axes.set_xscale("log")
        axes.set_xticks(counts, [str(count) for count in counts])
        axes.minorticks_off()
    figure.savefig(path, dpi=DPI)


def _panels(results: Sequence[Result], methods: list[str], field: str, title: str) -> Figure:
    tasks, steps = _distinct(results, "task"), sorted(_distinct(results, field))
    figure = Figure((max(3 * len(tasks), 6), 3.3), layout="constrained")
    panels = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for task, axes in zip(tasks, panels, strict=True):
        for method in methods:
            runs = np.vstack(
                [_percent(results, task=task, method=method, **{field: step}) for step in steps]
            )
            means, spreads = runs.mean(axis=1), runs.std(axis=1)
            axes.errorbar(steps, means, spreads, fmt=STYLES[method], label=method, elinewidth=0.6)
        axes.set_title(task, parse_math=False)
        axes.set(xlabel=title, xticks=steps)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("% right")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _percent(results: Sequence[Result], **wanted: object) -> np.ndarray:
    """(matching results, splits)"""
    matching = [r for r in results if all(getattr(r, k) == v for k, v in wanted.items())]
    return 100 * np.array([result.accuracies for result in matching])


def _distinct(results: Sequence[Result], field: str) -> list[Any]:
    return list(dict.fromkeys(getattr(result, field) for result in results))
