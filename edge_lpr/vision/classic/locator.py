"""Finds plates by Sobel edges and their row and column projections, at several scales."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.edges import Edges, Peak
from edge_lpr.vision.pixels import resize_grey
from edge_lpr.vision.stages import Candidate, Trace

SEARCH_PIXELS = 400_000  # a larger frame is shrunk to this for the search, but read at full size
MAX_ENLARGEMENT = 1.5
MIN_SIDE = 20  # no row of characters fits in less
SAME_PLACE = 0.5
FULL_SCORE = 60.0
# A candidate needs this share of the best score in the frame, and each one after it needs more.
WEAKEST, WEAKEST_STEP = 0.42, 0.04


@dataclass(frozen=True, slots=True)
class SobelLocator:
    max_candidates: int = 12

    def locate(self, frame: Image, trace: Trace | None = None) -> list[Candidate]:
        levels = [Edges(grey) for grey in _pyramid(frame)]
        peaks = [(peak, edges) for edges in levels for peak in edges.peaks(self.max_candidates)]
        peaks.sort(key=lambda entry: -entry[0].score)
        candidates: list[Candidate] = []
        for peak, edges in peaks:
            needed = (WEAKEST + WEAKEST_STEP * len(candidates)) * peaks[0][0].score
            if peak.score < needed or len(candidates) == self.max_candidates:
                break
            box = _in_frame(_project(edges.upright, peak), edges.upright, frame)
            if not any(_is_same(box, other.box) for other in candidates):
                candidates.append(Candidate(box, min(peak.score / FULL_SCORE, 1.0)))
        if trace and levels:
            from edge_lpr.vision.classic import pictures

            pictures.trace_search(trace, frame, levels[0].upright, candidates)
        return candidates


def _pyramid(frame: Image) -> Iterator[Image]:
    rows, columns = frame.shape[:2]
    scale = min((SEARCH_PIXELS / (rows * columns)) ** 0.5, MAX_ENLARGEMENT)
    # Sides that halve exactly take OpenCV's fast path.
    width, height = (int(side * scale) // 16 * 16 for side in (columns, rows))
    while min(width, height) >= MIN_SIDE:
        frame = resize_grey(frame, width, height)
        yield frame
        width, height = width // 2, height // 2


def _project(edges: Image, peak: Peak) -> Box:
    """The plate round a peak: its band from the edges in each row, its span from each column."""
    size = peak.text_height
    top, left = max(peak.y - 3 * size // 2, 0), max(peak.x - 7 * size, 0)
    window = edges[top : peak.y + 3 * size // 2, left : peak.x + 7 * size]
    x, y = peak.x - left, peak.y - top
    rows = window[:, max(x - 2 * size, 0) : x + 2 * size].sum(axis=1)
    first, last = _run(rows > rows.sum() / len(rows), y, gap=1)
    first, last = min(first, y - size // 3), max(last, y + size // 3)
    height = last - first
    columns = window[max(first, 0) : last].sum(axis=0)
    start, end = _run(columns > 0.4 * columns[max(x - size, 0) : x + size].max(), x, gap=height)
    width = max(end - start + height // 2, 4 * size)
    return Box(left + (start + end - width) // 2, top + first - height // 4, width, height * 3 // 2)


def _run(flags: np.ndarray, centre: int, gap: int) -> tuple[int, int]:
    """The stretch of true flags round the centre that has no longer gap than the one given."""
    marks, closed = flags.tobytes(), bytes(gap + 1)
    before, after = marks.rfind(closed, 0, centre), marks.find(closed, centre)
    return (before + gap + 1 if before >= 0 else 0), (after if after >= 0 else len(marks))


def _in_frame(box: Box, level: Image, frame: Image) -> Box:
    rows, columns = frame.shape[:2]
    across, down = columns / level.shape[1], rows / level.shape[0]
    scaled = (box.x * across, box.y * down, box.width * across, box.height * down)
    return Box(*map(round, scaled)).intersection(Box(0, 0, columns, rows))


def _is_same(box: Box, other: Box) -> bool:
    return box.intersection(other).area > SAME_PLACE * max(box.area, other.area)
