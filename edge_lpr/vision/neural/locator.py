"""Finds plates: a search of the shrunken frame, then a close look at each find."""

from collections.abc import Iterator
from math import exp, log, sqrt

import cv2

from edge_lpr.types import Box, Image
from edge_lpr.vision.neural.grid import Spot, find_spots
from edge_lpr.vision.neural.inputs import standardised, window_view
from edge_lpr.vision.pixels import centred, resize_grey
from edge_lpr.vision.stages import Candidate, Trace
from edge_lpr.vision.tflite import ModelFolder

# The search shrinks a frame to about this many pixels, and never by more than MIN_SCALE
# until MAX_SEARCH_PIXELS is reached: large frames come from cameras that see many lanes.
SEARCH_PIXELS = 640 * 352
MAX_SEARCH_PIXELS = 1024 * 608
MIN_SCALE = 0.375
MAX_SIDE = 2048
CLOSE_UP_SHRINK = 4  # a second, smaller search finds plates too large for the first
MAX_FINDS = 32
MIN_PLATE_SIZE = 14  # the root of the area, in the frame's pixels: 30x7 is past reading
# Log-odds. Every likely find gets a close look; a few faint ones do until a plate is found.
LIKELY, FAINT, MAX_FAINT_FINDS = -0.25, -1.5, 3
MIN_REFINED, CLEAR_PLATE = 0.5, 2.0
FLAT = 2.4  # a box wider than this many heights holds a single row
CROPPED_SCORE = 0.9


class NeuralLocator:
    def __init__(self, models: ModelFolder) -> None:
        self._locator, self._refiner = models.load("locator"), models.load("refiner")
        self._window = tuple(self._refiner.metadata["input_size"])
        self._plate_size = self._refiner.metadata["plate_size"]

    def locate(self, frame: Image, trace: Trace | None = None) -> Iterator[Candidate]:
        height, width = frame.shape[:2]
        for spot in self._spots(frame, trace):
            if box := _whole_box(spot, width, height):
                yield Candidate(box, 1 / (1 + exp(-spot.logit)), spot.tilt)
        if FLAT < width / height < 7 and MIN_PLATE_SIZE <= height <= 300:
            # It may be a cropped plate, which the nets hardly see with nothing round it.
            yield Candidate(Box(0, 0, width, height), CROPPED_SCORE)

    def _spots(self, frame: Image, trace: Trace | None) -> list[Spot]:
        height, width = frame.shape[:2]
        finds = [
            find
            for picture in _pyramid(resize_grey(frame, *search_size(width, height)))
            for find in self._search(picture, width, height, trace)
            if find.size >= MIN_PLATE_SIZE
        ]
        seen: list[Spot] = []
        faint_looks = MAX_FAINT_FINDS
        for rough in sorted(finds, reverse=True):
            if rough.logit < LIKELY and faint_looks <= 0:
                break
            if any(rough.is_same(other) for other in seen):
                continue
            faint_looks -= rough.logit < LIKELY
            spot = self._refine(frame, rough, trace)
            if spot and not any(spot.is_same(other) for other in seen):
                seen.append(spot._replace(logit=(2 * spot.logit + rough.logit) / 3))
                faint_looks = 0 if spot.logit >= CLEAR_PLATE else faint_looks
        return seen

    def _search(self, small: Image, width: int, height: int, trace: Trace | None) -> list[Spot]:
        spots = find_spots(self._locator, centred(_padded(small)), FAINT, MAX_FINDS)
        if trace:
            trace(f"search at {small.shape[1]}x{small.shape[0]}", _marked(small, spots))
        return [spot.mapped(width / small.shape[1], height / small.shape[0]) for spot in spots]

    def _refine(self, frame: Image, rough: Spot, trace: Trace | None) -> Spot | None:
        spot = self._look(frame, rough, trace)
        if spot and _is_far(spot, rough):  # the refiner is most exact on a centred plate
            return self._look(frame, spot, trace)
        return spot

    def _look(self, frame: Image, rough: Spot, trace: Trace | None) -> Spot | None:
        width, height = self._window
        step = rough.size / self._plate_size
        window = Spot(0, rough.x, rough.y, width * step, height * step, 0).box
        zoom = window_view(frame, window, width, height)
        spots = find_spots(self._refiner, standardised(zoom), MIN_REFINED, limit=3)
        if trace:
            trace("close look" if spots else "close look: no plate", _marked(zoom, spots))
        for spot in spots:
            spot = spot.mapped(window.width / width, window.height / height, window.x, window.y)
            if spot.box.overlap(rough.box) > 0.2:
                return spot
        return None


def search_size(width: int, height: int) -> tuple[int, int]:
    pixels = width * height
    wanted = min(max(SEARCH_PIXELS, pixels * MIN_SCALE**2), MAX_SEARCH_PIXELS, pixels)
    scale = min(sqrt(wanted / pixels), MAX_SIDE / max(width, height))
    for shrink in (1, 2, 4):  # these cost far less than any other scale
        if 0.9 < scale * shrink < 1.3:
            return max(width // shrink, 1), max(height // shrink, 1)
    return max(round(width * scale / 32), 1) * 32, max(round(height * scale / 32), 1) * 32


def _pyramid(small: Image) -> tuple[Image, Image]:
    height, width = (max(side // CLOSE_UP_SHRINK, 1) for side in small.shape)
    return small, resize_grey(small, width, height)


def _padded(grey: Image) -> Image:
    """The net takes multiples of 32."""
    below, right = (-side % 32 for side in grey.shape)
    if not (below or right):
        return grey
    return cv2.copyMakeBorder(grey, 0, below, 0, right, cv2.BORDER_REPLICATE)


def _is_far(spot: Spot, rough: Spot) -> bool:
    return abs(spot.x - rough.x) > 0.6 * rough.size or abs(log(spot.size / rough.size)) > 0.35


def _whole_box(spot: Spot, width: int, height: int) -> Box | None:
    """None for a plate at the frame's edge, whose other characters may be out of sight."""
    box = spot.box.intersection(Box(0, 0, width, height))
    if box.width < 8 or box.height < 4:
        return None
    at_side = min(box.x, width - box.x - box.width) < 0.03 * box.width
    # At the top or bottom, a flat box may be one row of two. A squat one has lost nothing.
    is_flat = box.width > FLAT * box.height
    at_end = is_flat and min(box.y, height - box.y - box.height) < 0.03 * box.height
    # A plate that fills the picture touches its edges because somebody cropped it.
    is_cut = (at_side and box.width < 0.75 * width) or (at_end and box.height < 0.5 * height)
    return None if is_cut else box


def _marked(grey: Image, spots: list[Spot]) -> Image:
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    for spot in spots:
        cv2.rectangle(picture, spot.box, (0, 220, 0) if spot.logit > 0 else (0, 160, 255))
    return picture
