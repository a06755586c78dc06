"""Shows a calibration: right against wrong readings, and how true the confidence is."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edge_lpr.types import STRICT_THRESHOLD
from edge_lpr.vision.neural.judge import THRESHOLD
from model_build.neural.calibration import Curve

NAMES = {
    (False, False): "nets alone",
    (True, False): "with the verifier",
    (False, True): "with the witness",
    (True, True): "with both",
}
Curves = Mapping[tuple[bool, bool], Curve]


def table(curves: Curves, labelled: int) -> Iterator[str]:
    """Mistakes at the share right that each threshold gives the whole engine."""
    for threshold in (THRESHOLD, STRICT_THRESHOLD):
        right = curves[True, True].at_threshold(threshold)[0]
        yield f"At {right} of {labelled} right, as at a threshold of {threshold}:"
        for key, name in NAMES.items():
            _, misread, false = curves[key].at_right(right)
            yield f"  {name:18} {misread:4} misread {false:4} not a plate"


def plot(curves: Curves, labelled: int, path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    trade, truth = figure.subplots(1, 2)
    percent, whole = 100 / labelled, curves[True, True]
    for key, name in NAMES.items():
        curve = curves[key]
        trade.plot((curve.misread + curve.false) * percent, curve.right * percent, label=name, lw=1)
    for threshold in (THRESHOLD, STRICT_THRESHOLD):
        right, misread, false = whole.at_threshold(threshold)
        point = ((misread + false) * percent, right * percent)
        trade.plot(*point, "ko")
        trade.annotate(str(threshold), point, xytext=(6, -12), textcoords="offset points")
    trade.set(xlabel="wrong readings, % of plates", ylabel="right, %", xlim=(0, 12), ylim=(40, 90))
    trade.legend()
    bins = np.digitize(whole.confidence, (0.1, 0.3, 0.5, 0.7, 0.85, 0.95))
    is_right = np.diff(whole.right, prepend=0)
    points = [(whole.confidence[bins == b].mean(), is_right[bins == b].mean()) for b in set(bins)]
    truth.plot((0, 1), (0, 1), color="lightgrey")
    truth.plot(*zip(*sorted(points), strict=True), "o-")
    truth.set(xlabel="confidence", ylabel="share right")
    figure.savefig(path, dpi=90)
