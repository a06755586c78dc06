"""The output of the locator and the refiner: a score and a box for each cell of a grid."""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from edge_lpr.types import Box
from edge_lpr.vision.tflite import Model

CELL = 16  # pixels
UNIT_SIZE = 32  # the width or height whose logarithm is 0
# The channels are score, x and y offset in cells, log width, log height and tilt. They share one
# int8 range, and these gains make each of them fill it.
GAINS = np.array([1, 5, 5, 6, 6, 12], np.float32)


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

    def mapped(self, across: float, down: float, left: float = 0, top: float = 0) -> "Spot":
        """The same spot in the picture that this one's was cut from and scaled."""
        logit, x, y, width, height, tilt = self
        x, y = left + x * across, top + y * down
        return Spot(logit, x, y, width * across, height * down, tilt * down / across)


def find_spots(model: Model, levels: np.ndarray, min_logit: float, limit: int) -> list[Spot]:
    """Run the net, and merge the cells that point at one plate. The likeliest comes first."""
    grid = model.run(levels[None, :, :, None])[0]
    rows, columns = np.nonzero(grid[:, :, 0] >= min_logit / model.output_scale + model.output_zero)
    if not len(rows):
        return []
    values = model.dequantize(grid[rows, columns]) / GAINS
    values[:, 1] += columns + 0.5
    values[:, 2] += rows + 0.5
    groups: list[tuple[Spot, list[list[float]]]] = []
    for cell in sorted(values.tolist(), reverse=True):
        x, y = cell[1] * CELL, cell[2] * CELL
        for best, cells in groups:
            if abs(x - best.x) < best.width / 2 and abs(y - best.y) < best.height / 2:
                cells.append(cell)
                break
        else:
            if len(groups) < limit:
                groups.append((_spot(cell), [cell]))
    return [_spot(_blend(cells)) for _, cells in groups]


def _blend(cells: list[list[float]]) -> list[float]:
    """The best cell's score, and the mean box of the cells that are nearly as sure."""
    logit = cells[0][0]
    near = [cell[1:] for cell in cells if cell[0] > logit - 1.5]
    return [logit, *(sum(channel) / len(near) for channel in zip(*near, strict=True))]


def _spot(cell: list[float]) -> Spot:
    logit, x, y, width, height, tilt = cell
    return Spot(logit, x * CELL, y * CELL, UNIT_SIZE * exp(width), UNIT_SIZE * exp(height), tilt)
