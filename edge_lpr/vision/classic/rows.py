"""Finds the rows of characters near a box: their size, tilt and polarity."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import resize_grey

SURVEY_SIZE = 56  # the root of the box's area once scaled, which makes text about 18 px high
THRESHOLD_WINDOW = 19
MIN_HEIGHT = 8
MAX_TILT = 0.6
OFF_LINE = 0.18  # of the height: a blob further from its row does not count towards it


class Blob(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Row:
    """A line of text, in pixels of the frame."""

    left: float
    right: float
    y: float  # of the middle
    height: float
    tilt: float  # pixels that it falls for each pixel to the right
    taper: float  # pixels that it grows for each pixel to the right
    weight: float  # roughly, the characters seen

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    def y_at(self, x: float) -> float:
        return self.y + self.tilt * (x - self.x)

    def height_at(self, x: float) -> float:
        return min(
            max(self.height + self.taper * (x - self.x), self.height / 1.4), self.height * 1.4
        )


@dataclass(frozen=True, slots=True)
class Layout:
    rows: tuple[Row, ...]  # from the top
    light_text: bool

    @property
    def weight(self) -> float:
        return sum(row.weight for row in self.rows)

    @property
    def box(self) -> Box:
        ends = [(row.y_at(x), row.height) for row in self.rows for x in (row.left, row.right)]
        top, bottom = min(y - h * 0.7 for y, h in ends), max(y + h * 0.7 for y, h in ends)
        left, right = min(row.left for row in self.rows), max(row.right for row in self.rows)
        return Box(round(left), round(top), round(right - left), round(bottom - top))


class Survey:
    """The surroundings of a box, at a size that suits a local threshold."""

    def __init__(self, frame: Image, box: Box, margin_x: float, margin_y: float) -> None:
        size = max(box.area**0.5, 4)
        grown = box.grown(round(margin_x * size), round(margin_y * size))
        self.box = box
        self.region = x, y, width, height = grown.intersection(Box.whole(frame))
        columns, rows = (max(round(side * SURVEY_SIZE / size), 1) for side in (width, height))
        self._across, self._down = width / columns, height / rows
        self.grey = resize_grey(frame[y : y + height, x : x + width], columns, rows)
        # A blob that reaches the survey's top or bottom is a slice of something larger.
        self._whole_rows = int(y > 0), rows - int(y + height < frame.shape[0])
        self._mean = cv2.blur(self.grey, (THRESHOLD_WINDOW, THRESHOLD_WINDOW))

    def binary(self, light_text: bool, level: float) -> Image:
        """What stands out by a share `level` of the strongest contrast nearby."""
        ink = cv2.subtract(*((self.grey, self._mean) if light_text else (self._mean, self.grey)))
        nearby = cv2.dilate(ink, np.ones((5, 5), np.uint8))
        return cv2.compare(ink, cv2.convertScaleAbs(nearby, alpha=level, beta=3), cv2.CMP_GT)

    def layout(self, light_text: bool, level: float) -> Layout | None:
        """The fullest row that crosses the box, and its partner on a two-row plate."""
        blobs = _blobs(self.binary(light_text, level))
        top, bottom = self._whole_rows
        chains = _chains([b for b in blobs if b.top >= top and b.top + b.height <= bottom])
        rows = [self._fit(chain) for chain in chains if len(chain) > 1]
        crossing = [row for row in rows if row.weight >= 1.5 and self._crosses(row)]
        if not crossing:
            return None
        main = max(crossing, key=lambda row: row.weight * row.height)
        alike = (chain for chain in chains if _is_alike(chain[0].height * self._down, main.height))
        rows += [self._fit(chain) for chain in alike if len(chain) == 1]
        partners = [row for row in rows if _is_partner(row, main)]
        if not partners:
            return Layout((main,), light_text)
        partner = max(partners, key=lambda row: row.weight)
        longer, shorter = sorted((main, partner), key=lambda row: row.left - row.right)
        pair = (longer, _aligned(shorter, longer))
        return Layout(tuple(sorted(pair, key=lambda row: row.y_at(main.x))), light_text)

    def _crosses(self, row: Row) -> bool:
        x, y, width, height = self.box
        nearest = min(max(x + width / 2, row.left), row.right)
        return x < nearest < x + width and y < row.y_at(nearest) < y + height

    def _fit(self, chain: list[Blob]) -> Row:
        xs = [blob.left + blob.width / 2 for blob in chain]
        ys = [blob.top + blob.height / 2 for blob in chain]
        heights = [float(blob.height) for blob in chain]
        left, right = chain[0].left, max(blob.left + blob.width for blob in chain)
        rough = median(heights)
        tilt = min(max(_slope(xs, ys), -MAX_TILT), MAX_TILT)
        # A tilted blob is taller than its characters.
        heights = [b.height - abs(tilt) * max(b.width - rough * 0.3, 0) * 0.7 for b in chain]
        taper = _slope(xs, heights) if len(chain) >= 5 else 0.0
        middle = (left + right) / 2
        y = median([y - tilt * (x - middle) for x, y in zip(xs, ys, strict=True)])
        height = median([h - taper * (x - middle) for x, h in zip(xs, heights, strict=True)])
        in_line = [
            blob
            for blob, x, own_y, own_height in zip(chain, xs, ys, heights, strict=True)
            if abs(own_y - y - tilt * (x - middle))
            + abs(own_height - height - taper * (x - middle))
            < OFF_LINE * height + 1
        ]
        return Row(
            self.region.x + left * self._across,
            self.region.x + right * self._across,
            self.region.y + y * self._down,
            max(height, rough / 2) * self._down,
            tilt,
            taper,
            sum(_weight(blob) for blob in in_line),
        )


def _blobs(binary: Image) -> list[Blob]:
    """Components that may be a character, or a few that touch, from left to right."""
    stats = cv2.connectedComponentsWithStatsWithAlgorithm(binary, 4, cv2.CV_16U, cv2.CCL_WU)[2][1:]
    return sorted(
        Blob(left, top, width, height)
        for left, top, width, height, area in stats[stats[:, 3] >= MIN_HEIGHT].tolist()
        if width < 3.2 * height and height < SURVEY_SIZE and area > 0.2 * width * height
    )


def _weight(blob: Blob) -> float:
    """A bar may as well be part of a grille, and a wide blob is only perhaps two characters."""
    aspect = blob.width / blob.height
    return 0.5 if aspect < 0.27 else 1.0 if aspect < 1.1 else 1.5


def _chains(blobs: list[Blob]) -> list[list[Blob]]:
    """Each blob continues the longest chain that ends in a neighbour like itself."""
    chains: list[list[Blob]] = []
    for blob in blobs:
        best = None
        for chain in chains:
            if _follows(blob, chain[-1]) and (best is None or len(chain) > len(best)):
                best = chain
        if best is None:
            chains.append([blob])
        else:
            best.append(blob)
    return chains


def _follows(blob: Blob, last: Blob) -> bool:
    left, top, width, height = blob
    last_left, last_top, last_width, last_height = last
    if not 0.77 * last_height < height < 1.3 * last_height:
        return False
    gap = left - last_left - last_width
    if not -0.3 * height < gap < 1.5 * height or gap < -0.6 * min(width, last_width):
        return False
    step = gap + (width + last_width) / 2
    fall = abs(top + height / 2 - last_top - last_height / 2)
    return fall < min(0.15 * height + 0.4 * step, 0.6 * height)


def _is_alike(height: float, other: float) -> bool:
    return 0.72 < height / other < 1.38


def _is_partner(row: Row, main: Row) -> bool:
    if not _is_alike(row.height, main.height) or row.weight < 1:
        return False
    apart = abs(row.y - main.y_at(row.x)) / ((row.height + main.height) / 2)
    shared = min(row.right, main.right) - max(row.left, main.left)
    shorter = min(row.right - row.left, main.right - main.left)
    return 1.0 < apart < 1.75 and shared > 0.5 * shorter


def _aligned(row: Row, guide: Row) -> Row:
    return Row(row.left, row.right, row.y, row.height, guide.tilt, guide.taper, row.weight)


def _slope(xs: list[float], ys: list[float]) -> float:
    """The median over pairs far enough apart, so that one stray blob does not turn the line."""
    reach = (len(xs) + 2) // 3
    slopes = [
        (ys[j] - ys[i]) / (xs[j] - xs[i])
        for i in range(len(xs))
        for j in range(i + reach, len(xs))
        if xs[j] > xs[i]
    ]
    return median(slopes) if slopes else 0.0
