"""A sheet of what a reader got wrong."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2

from edge_lpr.drawing import GREEN, RED, Captioned, draw_box, sheet
from edge_lpr.images import load_image
from edge_lpr.types import Box, Image, Plate
from edge_lpr.vision.pixels import cut
from model_build.scoring import Outcome

MAX_MISSES = 200
TILE_WIDTH, TILE_HEIGHT = 300, 200


def misses_sheet(outcomes: Iterable[Outcome]) -> Image:
    """Each missed plate and unlabelled reading: labels are boxed in green, readings in red."""
    tiles = (tile for outcome in outcomes for tile in _misses(outcome))
    return sheet(islice(tiles, MAX_MISSES))


def _misses(outcome: Outcome) -> Iterator[Captioned]:
    missed, unlabelled = outcome.missed, outcome.unlabelled
    if not missed and not unlabelled:
        return
    path = outcome.example.path
    name, image = f"{path.parent.name}/{path.name}", load_image(path)
    for label in missed:
        there = [plate for plate in unlabelled if not label.box or plate.box.overlap(label.box)]
        unlabelled = [plate for plate in unlabelled if plate not in there]
        reading = f"read as {', '.join(map(_described, there))}" if there else "not read"
        boxes = [(label.box, GREEN)] if label.box else []
        boxes += [(plate.box, RED) for plate in there]
        yield f"{name}\n{label.text} {reading}", _close_up(image, boxes)
    for plate in unlabelled:
        yield f"{name}\n{_described(plate)} has no label", _close_up(image, [(plate.box, RED)])


def _described(plate: Plate) -> str:
    return f"{plate.text} ({plate.confidence:.2f})"


def _close_up(image: Image, boxes: list[tuple[Box, tuple[int, int, int]]]) -> Image:
    """The surroundings of the first box, or the whole picture if there is none."""
    whole = Box.whole(image)
    view = whole
    if boxes:
        x, y, width, height = boxes[0][0]
        around = Box(x - width // 2, y - height, 2 * width, 3 * height).intersection(whole)
        view = around if around.area else whole
    scale = min(TILE_WIDTH / view.width, TILE_HEIGHT / view.height)
    size = max(round(view.width * scale), 1), max(round(view.height * scale), 1)
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    tile = cv2.resize(cut(image, view), size, interpolation=smoothing)
    for (x, y, width, height), colour in boxes:
        moved = (x - view.x, y - view.y, width, height)
        draw_box(tile, Box(*(round(value * scale) for value in moved)), colour=colour)
    return tile
