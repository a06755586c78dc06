"""The output of the locator and the refiner: a score and a box for each cell of a grid."""

from math import ceil, exp, sqrt
from typing import NamedTuple

import numpy as np

from edge_lpr.types import Box
from edge_lpr.vision.tflite import Model

CELL = 16  # pixels
UNIT_SIZE = 32  # the width or height whose logarithm is 0
# The channels are score, x and y offset in cells, log width, log height and tilt. They share one
# int8 range, and these gains make each of them fill it.
GAINS = (1, 5, 5, 6, 6, 12)


class Spot(NamedTuple):
    """A plate's centre and size in pixels, with the net's log-odds that it is one."""

    logit: float
    x: float
    y: float
    width: float
    height: float
    tilt: float

    @property
    def size(self) -> float:
        return sqrt(self.width * self.height)

    @property
    def box(self) -> Box:
        left, top = round(self.x - self.width / 2), round(self.y - self.height / 2)
        return Box(left, top, max(round(self.width), 1), max(round(self.height), 1))

    def holds(self, x: float, y: float) -> bool:
        return abs(x - self.x) < self.width / 2 and abs(y - self.y) < self.height / 2

    def is_same(self, other: "Spot") -> bool:
        return other.holds(self.x, self.y) and 0.6 < self.size / other.size < 1.65

    def mapped(self, across: float, down: float, left: float = 0, top: float = 0) -> "Spot":
        """The same spot in the picture that this one's was cut from and scaled."""
        logit, x, y, width, height, tilt = self
        x, y = left + x * across, top + y * down
        return Spot(logit, x, y, width * across, height * down, tilt * down / across)


def find_spots(model: Model, levels: np.ndarray, min_logit: float, limit: int) -> list[Spot]:
    """Run the net, and merge the cells that point at one plate. The likeliest comes first."""
    grid = model.run(levels[None, :, :, None])[0]
    scale, zero = model.output_scale, model.output_zero
    # Few cells pass, and plain Python handles a few faster than NumPy does.
    passed = np.flatnonzero(grid[:, :, 0] >= max(ceil(min_logit / scale + zero), -128))
    levels_passed = grid.reshape(-1, len(GAINS))[passed].tolist()
    groups: list[list[Spot]] = []
    for channels, index in sorted(zip(levels_passed, passed.tolist(), strict=True), reverse=True):
        row, column = divmod(index, grid.shape[1])
        logit, right, down, width, height, tilt = [
            (level - zero) * scale / gain for level, gain in zip(channels, GAINS, strict=True)
        ]
        x, y = (column + 0.5 + right) * CELL, (row + 0.5 + down) * CELL
        spot = Spot(logit, x, y, UNIT_SIZE * exp(width), UNIT_SIZE * exp(height), tilt)
        for group in groups:
            if group[0].holds(x, y):
                group.append(spot)
                break
        else:
            if len(groups) == limit:
                break
            groups.append([spot])
    return [_blend(group) for group in groups]


def _blend(group: list[Spot]) -> Spot:
    """The best cell's score, and the mean box of the cells that are nearly as sure."""
    logit = group[0].logit
    near = [spot[1:] for spot in group if spot.logit > logit - 1.5]
    return Spot(logit, *[sum(channel) / len(near) for channel in zip(*near, strict=True)])
