"""Training samples for the locator and the refiner: a window on a scene, and its plates."""

from dataclasses import dataclass, field
from math import cos, log, log2, sin, sqrt
from random import Random

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.neural.grid import CELL, UNIT_SIZE
from edge_lpr.vision.neural.inputs import rise, standardised
from edge_lpr.vision.pixels import centred, cut, resize_grey
from model_build.neural import degrade
from model_build.neural.pictures import Pictures, Scene
from model_build.render.lettering import random_lettering, random_sign
from model_build.render.plates import random_plate, stamp

LOCATOR_WINDOW = (256, 192)
LOCATOR_SIZES = (8.0, 100.0)  # a plate's size is the root of its area, in pixels
REFINER_WINDOW = (160, 96)
REFINER_SIZE = 36.0
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

Point = tuple[float, float]


@dataclass
class Window:
    """A picture being built up, and the corners of each plate in it, clockwise from top left."""

    image: Image
    plates: list[np.ndarray] = field(default_factory=list)
    hidden: list[np.ndarray] = field(default_factory=list)  # partly covered: neither yes nor no

    def cover(self, corners: np.ndarray) -> None:
        area = _bounds(corners)
        shares = [
            area.intersection(box).area / max(box.area, 1) for box in map(_bounds, self.plates)
        ]
        pairs = list(zip(self.plates, shares, strict=True))
        self.hidden += [plate for plate, share in pairs if 0.1 < share < 0.9]
        self.plates = [plate for plate, share in pairs if share <= 0.1]

    def somewhere(self, rng: Random) -> Point:
        height, width = self.image.shape
        return rng.uniform(0.05, 0.95) * width, rng.uniform(0.05, 0.95) * height


def locator_sample(rng: Random, pictures: Pictures) -> tuple[np.ndarray, np.ndarray]:
    window = Window(pictures.backdrop(rng, *LOCATOR_WINDOW))

    def size() -> float:
        return degrade.log_uniform(rng, LOCATOR_SIZES[0], rng.choice((30, LOCATOR_SIZES[1])))

    sizes = [size()]
    if sizes[0] < 20:  # so small a scene leaves room for more
        sizes += [sizes[0] * rng.uniform(0.9, 1.5) for _ in range(rng.randint(0, 2))]
    for each in sizes:
        _add_scene(rng, window, pictures, window.somewhere(rng), each, on_plate=rng.random() < 0.8)
    if rng.random() < 0.3:
        add_lettering(rng, window, window.somewhere(rng), size())
    if rng.random() < 0.12 or not pictures.scenes:
        _add_plate(rng, window, pictures, window.somewhere(rng), size(), rng.gauss(0, 0.1))
    image = _photograph(rng, window.image, coarsest=1.6)
    return centred(image)[:, :, None], grid_targets(window, *LOCATOR_SIZES)


def refiner_sample(rng: Random, pictures: Pictures) -> tuple[np.ndarray, np.ndarray]:
    width, height = REFINER_WINDOW
    window = Window(pictures.backdrop(rng, width, height))
    centre = (rng.gauss(width / 2, 9), rng.gauss(height / 2, 6))
    size = REFINER_SIZE * 1.25 ** rng.gauss(0, 1)
    subject = rng.choices(("car", "scenery", "lettering", "plate"), (50, 26, 16, 8))[0]
    if subject != "plate" or rng.random() < 0.5:
        _add_scene(rng, window, pictures, centre, size, on_plate=subject == "car")
    if subject == "lettering":
        add_lettering(rng, window, centre, size)
    elif subject == "plate" or not pictures.scenes:
        _add_plate(rng, window, pictures, centre, size, rng.gauss(0, 0.12))
    image = _photograph(rng, window.image, coarsest=2.2)
    return standardised(image)[:, :, None], grid_targets(window, REFINER_SIZE / 2, REFINER_SIZE * 2)


def _bounds(corners: np.ndarray) -> Box:
    xs, ys = corners.T.tolist()
    return Box(int(min(xs)), int(min(ys)), int(max(xs) - min(xs)) + 1, int(max(ys) - min(ys)) + 1)


def _corners(box: Box, tilt: float) -> np.ndarray:
    drop = rise(box, tilt)
    return _SQUARE @ np.array([[box.width, drop], [0, box.height - abs(drop)]]) + box.centre


def _add_scene(
    rng: Random, window: Window, pictures: Pictures, at: Point, size: float, on_plate: bool
) -> None:
    """Lay a scene over the window: with one of its plates at `at`, or else any part of it."""
    if not pictures.scenes:
        return
    scene = pictures.scenes.draw(rng)
    rows, columns = scene.image.shape
    on_plate = on_plate and bool(scene.boxes)
    if on_plate:
        box = rng.choice(scene.boxes)
        anchor, scale = box.centre, size / sqrt(box.area)
    else:
        anchor = (rng.uniform(0.05, 0.95) * columns, rng.uniform(0.05, 0.95) * rows)
        scale = size / (max(rows, columns) * degrade.log_uniform(rng, 0.035, 0.35))
    angle = rng.uniform(-0.4, 0.4) if rng.random() < 0.15 else rng.gauss(0, 0.05)
    squeeze, shear = 1.13 ** rng.gauss(-0.2, 1), rng.gauss(0, 0.07)
    turn = np.array([[cos(angle), -sin(angle)], [sin(angle), cos(angle)]])
    linear = turn @ np.array([[squeeze, 0], [shear, 1 / squeeze]]) * scale
    shift = at - linear @ anchor
    _draw_scene(window, scene, linear, shift, scale)
    plates = [
        _corners(box, tilt) @ linear.T + shift
        for box, tilt in zip(scene.boxes, scene.tilts, strict=True)
    ]
    window.plates += plates
    if on_plate and rng.random() < 0.3:
        _swap_plate(rng, window, pictures, plates[scene.boxes.index(box)])


def _draw_scene(
    window: Window, scene: Scene, linear: np.ndarray, shift: np.ndarray, scale: float
) -> None:
    level = min(max(int(-log2(scale) + 0.25), 0), len(scene.halvings) - 1)
    _warp(window.image, scene.halvings[level], linear * 2**level, shift)
    window.cover((_SQUARE + 0.5) * scene.image.shape[::-1] @ linear.T + shift)


def _warp(canvas: Image, picture: Image, linear: np.ndarray, shift: np.ndarray) -> None:
    # OpenCV counts from the centre of the first pixel, and boxes from its corner.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    cv2.warpAffine(picture, matrix, canvas.shape[::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT)


def _paste(window: Window, picture: Image, at: Point, size: float, tilt: float) -> np.ndarray:
    """Draw a picture with its centre at `at`, and give its corners."""
    scale = size / sqrt(picture.size)
    height, width = (max(side * scale, 2) for side in picture.shape)
    small = resize_grey(picture, round(width) + 1, round(height) + 1)
    sides = np.array([[width, width * tilt], [-height * tilt / 2, height]])
    corners = _SQUARE @ sides + at
    _warp(window.image, small, sides.T / small.shape[::-1], corners[0])
    return corners


def _add_plate(
    rng: Random, window: Window, pictures: Pictures, at: Point, size: float, tilt: float
) -> None:
    plate = random_plate(rng)[0] if rng.random() < 0.35 or not pictures.crops else None
    if plate is None:
        crop = pictures.crops.draw(rng)
        plate = cut(crop.image, crop.box) if abs(crop.tilt) < 0.05 else random_plate(rng)[0]
    around = cut(window.image, Box(max(int(at[0]), 0), max(int(at[1]), 0), 1, 1), size, size)
    brightest = around.max() if around.size else 255
    dimmed = cv2.convertScaleAbs(plate, alpha=rng.uniform(0.55, 1.1) * max(brightest, 90) / 255)
    corners = _paste(window, dimmed, at, size, tilt)
    window.cover(corners)
    window.plates.append(corners)


def _swap_plate(rng: Random, window: Window, pictures: Pictures, old: np.ndarray) -> None:
    """Give a car another plate, which brings in the countries that have crops but no scenes."""
    box = _bounds(old)
    surround = cv2.mean(cut(window.image, box._replace(x=max(box.x, 0), y=max(box.y, 0)), 0.3, 1))
    cv2.fillConvexPoly(window.image, old.astype(np.int32), surround[0] * rng.uniform(0.3, 1))
    window.plates = [plate for plate in window.plates if plate is not old]
    size = sqrt(cv2.contourArea(old.astype(np.float32))) * rng.uniform(0.95, 1.15)
    _add_plate(rng, window, pictures, box.centre, size, _tilt(old))


def add_lettering(rng: Random, window: Window, at: Point, size: float) -> None:
    if rng.random() < 0.45:
        window.cover(
            _paste(window, random_sign(rng), at, size * rng.uniform(1, 2), rng.gauss(0, 0.1))
        )
        return
    mask = random_lettering(rng)
    height = size * rng.uniform(0.25, 0.6)
    width = height * mask.shape[1] / mask.shape[0] * rng.uniform(0.7, 1.2)
    # A long line runs out of the window, so it is drawn on a wider copy.
    pad = int(width) + 2
    canvas = cv2.copyMakeBorder(window.image, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    corners = _SQUARE * (width, height) + at + (rng.gauss(0, 0.1) * width, 0)
    area = ((corners[[0, 2]] + pad) / canvas.shape[::-1]).ravel()
    ink = rng.choice((rng.randint(0, 50), rng.randint(200, 255)))
    if rng.random() < 0.25:  # a caption's solid background
        cv2.fillConvexPoly(canvas, (corners + pad + _SQUARE * 4).astype(np.int32), 255 - ink)
    stamp(canvas, mask, tuple(area), ink)
    window.image = canvas[pad:-pad, pad:-pad].copy()
    window.cover(corners)


def _tilt(corners: np.ndarray) -> float:
    run, fall = (corners[1] - corners[0]).tolist()
    return float(fall / max(run, 1))


def _photograph(rng: Random, image: Image, coarsest: float) -> Image:
    if rng.random() < 0.06:
        image = 255 - image
    if rng.random() < 0.2:
        image = degrade.shade(rng, image)
    if rng.random() < 0.1:
        image = degrade.smear(rng, image, longest=2.5 * coarsest)
    shrink = rng.uniform(1, coarsest) if rng.random() < 0.3 else 1
    size = (round(image.shape[1] / shrink), round(image.shape[0] / shrink))
    return degrade.record(rng, degrade.expose(rng, image, darkest=0.2), size, noise=0.2)


def grid_targets(window: Window, smallest: float, largest: float) -> np.ndarray:
    """For each cell: 1 at a plate, 0 at none and -1 for neither, then the plate's box and tilt."""
    height, width = window.image.shape
    targets = np.zeros((height // CELL, width // CELL, 6), np.float32)
    for corners in (*window.hidden, *window.plates):
        box = _bounds(corners)
        targets[_cells(box.centre, box.width / 2, box.height / 2)] = -1
    for corners in window.plates:
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        across, down = right - left, bottom - top
        box = _bounds(corners)
        is_whole = box.intersection(Box(0, 0, width, height)).area > 0.75 * box.area
        if is_whole and 0.8 * smallest < sqrt(across * down) < 1.4 * largest:
            x, y = (left + right) / 2, (top + bottom) / 2
            rows, columns = _cells((x, y), across / 5, down / 5)
            cells = targets[rows, columns]
            cells[:] = (1, 0, 0, log(across / UNIT_SIZE), log(down / UNIT_SIZE), _tilt(corners))
            cells[:, :, 1] = x / CELL - 0.5 - columns.start - np.arange(cells.shape[1])
            cells[:, :, 2] = (y / CELL - 0.5 - rows.start - np.arange(cells.shape[0]))[:, None]
    return targets


def _cells(centre: Point, reach_x: float, reach_y: float) -> tuple[slice, slice]:
    """The cells whose centres are within reach. Near a border, the cells on both sides are."""

    def span(middle: float, reach: float) -> slice:
        reach = max(reach, 0.7 * CELL)
        return slice(*(max(int((middle + side) / CELL + 0.5), 0) for side in (-reach, reach)))

    return span(centre[1], reach_y), span(centre[0], reach_x)
