"""The study's tables and plots, with the paper's results beside ours."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from model_build.chars.architecture import TABLE
from model_build.chars.study import ETAS, Trial

PAPER = {
    "maps": {"5-12-60": "chosen"},
    "connections": {"paper's": "chosen"},
    "initialisation": {
        "gaussian": "81.48", "nguyen-widrow": "48.00", "fan-in": "0.00", "uniform": "59.00",
    },
    "mu": {"0.04": "chosen"},
    "gamma": {"0.1": "70.37", "0.01": "81.48", "0.001": "77.78"},
    "optimiser": {},
    "error": {},
}  # fmt: skip


def write_report(trials: Sequence[Trial], folder: Path) -> str:
    """Writes cnn-study.md, .csv and .png, and returns the first."""
    tables = "\n".join(_tables(trials)) + "\n"
    (folder / "cnn-study.md").write_text(tables)
    with (folder / "cnn-study.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("search", "value", "fold", "accuracy", "error", "test_accuracy"))
        for trial in trials:
            result = trial.result
            folds = zip(result.accuracy[-1], result.error[-1], result.test_accuracy, strict=True)
            writer.writerows((trial.search, trial.value, k, *fold) for k, fold in enumerate(folds))
    _plot(trials).savefig(folder / "cnn-study.png", dpi=80)
    return tables


def _of(trials: Sequence[Trial], search: str) -> list[Trial]:
    return [trial for trial in trials if trial.search == search]


def _tables(trials: Sequence[Trial]) -> Iterator[str]:
    for search, paper in PAPER.items():
        yield f"| {search.capitalize()} | Validation % | Validation MSE | Test % | Paper |"
        yield "|---|---|---|---|---|"
        for trial in _of(trials, search):
            result, accuracy = trial.result, trial.result.accuracy[-1]
            yield (
                f"| {trial.value} | {accuracy.mean():.1f} ± {accuracy.std():.1f} "
                f"| {result.final_error:.4f} | {result.test_accuracy.mean():.1f} "
                f"| {paper.get(trial.value, '')} |"
            )
        yield ""
    ours = next(trial for trial in _of(trials, "connections") if trial.value == "ours")
    yield f"Our table: `{' '.join(ours.setting.table)}`\n"
    yield f"The paper's: `{' '.join(TABLE)}`"


def _plot(trials: Sequence[Trial]) -> Figure:
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    maps, mu, curves = figure.subplots(1, 3, width_ratios=(3, 2, 3))
    _errors(maps, _of(trials, "maps"), "Maps")
    maps.tick_params(axis="x", rotation=60)
    _errors(mu, _of(trials, "mu"), "mu")
    for rule in ETAS:
        tried = [trial for trial in _of(trials, "optimiser") if trial.setting.rule == rule]
        best = min(tried, key=lambda trial: trial.result.final_error)
        errors = best.result.error.mean(axis=1)
        curves.plot(np.arange(len(errors)) + 1, errors, marker=".", label=best.value)
    curves.set(xlabel="Epoch", title="Each rule at its best eta")
    curves.legend()
    maps.set_ylabel("Validation MSE")
    return figure


def _errors(axes: Axes, trials: Sequence[Trial], title: str) -> None:
    """The mean over folds, and its standard error."""
    errors = np.stack([trial.result.error[-1] for trial in trials])
    spread = errors.std(axis=1) / np.sqrt(errors.shape[1])
    axes.errorbar([trial.value for trial in trials], errors.mean(axis=1), spread, fmt="o")
    axes.set_title(title)
