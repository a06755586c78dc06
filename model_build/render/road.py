"""Rendered road scenes with labelled plates, for tests, benchmarks and the demo clip.

The pictures are the same on every machine. They are drawings: accuracy on them says nothing of
accuracy on photos.
"""

from dataclasses import dataclass
from math import ceil
from random import Random

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from model_build.dataset import Label
from model_build.render.plates import clean_plate

# A slash starts a second row.
PLATES = (
    "WXY 1234", "JRT 5827", "BMK/7392", "VEA 618", "PKN 4075", "QAB/2956", "NDF 3841", "KHS 9263",
)  # fmt: skip
PAINTS = (
    (60, 60, 190), (205, 200, 195), (150, 95, 45), (75, 72, 70),
    (70, 165, 215), (95, 130, 70), (235, 235, 235), (120, 70, 110),
)  # fmt: skip
CAR_ASPECT = 0.82  # height over width
HORIZON = 0.2  # as a share of the frame's height

_SPRITE_WIDTH = 1000
_TYRE, _TRIM, _GLASS, _LAMP = (22, 22, 24), (38, 38, 42), (92, 76, 58), (225, 240, 245)


@dataclass(frozen=True, slots=True)
class Car:
    """A car from the front, and the plate's place on it."""

    pixels: Image  # BGRA
    plate: Box
    text: str


def road_scene(
    width: int = 1280, height: int = 720, plates: int | tuple[str, ...] = 1, seed: int = 0
) -> tuple[Image, list[Label]]:
    """A BGR frame and its labels. `plates` is a count from 0 to 8, or texts such as `WXY 1234`."""
    if isinstance(plates, int):
        if not 0 <= plates <= len(PLATES):
            raise ValueError(f"a scene has 0 to {len(PLATES)} plates, not {plates}")
        plates = tuple(PLATES[(seed + index) % len(PLATES)] for index in range(plates))
    rng, frame = Random(seed), empty_road(width, height)
    labels = []
    for index, (x, y, room) in enumerate(_spaces(width, height, len(plates))):
        car = draw_car(plates[index], PAINTS[(seed + index) % len(PAINTS)])
        size = room * rng.uniform(0.84, 0.94)
        shift = (room - size) * rng.uniform(-0.5, 0.5)
        labels.append(Label(car.text, place_car(frame, car, x + shift, y, size)))
    return frame, labels


def empty_road(width: int, height: int) -> Image:
    shades = np.array([[(225, 185, 140)], [(240, 225, 205)]], np.uint8)
    frame = cv2.resize(shades, (width, height))
    _polygon(frame, [(0, HORIZON), (1, HORIZON), (1, 1), (0, 1)], (78, 128, 92))
    rng = Random(0)
    for _ in range(60):
        x, radius, shade = rng.random(), rng.uniform(0.02, 0.06), rng.randint(0, 30)
        if abs(x - 0.5) > 0.12:
            _ellipse(frame, x, HORIZON - 0.02, radius / 2, radius, (45 + shade, 85 + shade, 50))
    _road_strip(frame, -1, 1, HORIZON, 1, (104, 102, 100))
    for edge in (-0.93, 0.93):
        _road_strip(frame, edge - 0.01, edge + 0.01, HORIZON, 1, (220, 220, 220))
    for step in range(1, 9, 2):
        near, far = (HORIZON + (1 - HORIZON) * 0.7**power for power in (step - 1, step))
        _road_strip(frame, -0.01, 0.01, far, near, (220, 220, 220))
    grain = np.frombuffer(rng.randbytes(160 * 90), np.uint8).reshape(90, 160) // 40
    return cv2.subtract(frame, cv2.cvtColor(cv2.resize(grain, (width, height)), cv2.COLOR_GRAY2BGR))


def road_half_width(y: float) -> float:
    """As a share of the frame's width, at a share of its height."""
    return 0.09 + 0.66 * (y - HORIZON) / (1 - HORIZON)


def draw_car(printed: str, paint: tuple[int, int, int]) -> Car:
    pixels = np.zeros((round(_SPRITE_WIDTH * CAR_ASPECT), _SPRITE_WIDTH, 4), np.uint8)
    _draw_body(pixels, paint)
    plate = clean_plate(printed, height=66 if "/" in printed else 76)
    width = min(round(plate.shape[1] * (1.55 if "/" in printed else 1)), 420)
    plate = cv2.resize(plate, (width, plate.shape[0]))
    box = Box((_SPRITE_WIDTH - width) // 2, 632 - plate.shape[0] // 2, width, plate.shape[0])
    pixels[box.y : box.y + box.height, box.x : box.x + width, :3] = plate[:, :, None]
    return Car(pixels, box, printed.replace(" ", "").replace("/", ""))


def place_car(frame: Image, car: Car, x: float, y: float, width: float) -> Box:
    """Draws a car that stands at (x, y), and gives its plate's box, which may leave the frame."""
    scale = width / _SPRITE_WIDTH
    size = max(round(width), 1), max(round(width * CAR_ASPECT), 1)
    sprite = cv2.resize(car.pixels, size, interpolation=cv2.INTER_AREA)
    place = Box(round(x - size[0] / 2), round(y - size[1]), *size)
    seen = place.intersection(Box.whole(frame))
    if seen.area:
        part = sprite[seen.y - place.y :, seen.x - place.x :][: seen.height, : seen.width]
        behind = frame[seen.y : seen.y + seen.height, seen.x : seen.x + seen.width]
        # The sprite is black where it is clear, so its colours are already weighted.
        behind[:] = (part[:, :, :3] + behind * (1 - part[:, :, 3:] / np.float32(255))).clip(0, 255)
    left, top, plate_width, plate_height = (round(value * scale) for value in car.plate)
    return Box(place.x + left, place.y + top, plate_width, plate_height)


def _spaces(width: int, height: int, cars: int) -> list[tuple[float, float, float]]:
    """Where each car stands and how wide it may be, in the grid that gives them most room."""
    depth = height * (1 - HORIZON)

    def room(columns: int) -> float:
        return min(width / max(columns, 2), depth / ceil(cars / columns) / CAR_ASPECT)

    if not cars:
        return []
    columns = max(range(1, cars + 1), key=room)
    row_height = depth / ceil(cars / columns)
    return [
        (
            width * (index % columns + 0.5) / columns,
            height * HORIZON + row_height * (index // columns + 0.96),
            room(columns),
        )
        for index in range(cars)
    ]


def _draw_body(car: Image, paint: tuple[int, int, int]) -> None:
    def mirrored(half: list[tuple[float, float]], colour: tuple[int, ...]) -> None:
        _polygon(car, half + [(1 - x, y) for x, y in reversed(half)], (*colour, 255))

    def pair(outline: list[tuple[float, float]], colour: tuple[int, ...]) -> None:
        _polygon(car, outline, (*colour, 255))
        _polygon(car, [(1 - x, y) for x, y in outline], (*colour, 255))

    light = tuple(min(level + 22, 255) for level in paint)
    dark = tuple(int(level * 0.78) for level in paint)
    _ellipse(car, 0.5, 0.94, 0.5, 0.06, (0, 0, 0, 130))
    pair([(0.07, 0.8), (0.2, 0.8), (0.2, 0.96), (0.18, 0.98), (0.09, 0.98), (0.07, 0.96)], _TYRE)
    pair([(0.01, 0.3), (0.1, 0.29), (0.13, 0.37), (0.02, 0.36)], dark)
    mirrored([(0.33, 0.01), (0.24, 0.04), (0.13, 0.36), (0.06, 0.46), (0.04, 0.7)], paint)
    mirrored([(0.34, 0.06), (0.27, 0.08), (0.18, 0.33), (0.3, 0.32)], _GLASS)
    mirrored([(0.3, 0.35), (0.2, 0.36), (0.24, 0.5), (0.35, 0.51)], light)
    mirrored([(0.04, 0.67), (0.05, 0.86), (0.1, 0.9)], dark)
    mirrored([(0.3, 0.54), (0.34, 0.65)], _TRIM)
    for y in (0.567, 0.607):
        mirrored([(0.34, y), (0.34, y + 0.008)], (120, 120, 125))
    pair([(0.08, 0.49), (0.25, 0.54), (0.28, 0.61), (0.09, 0.59)], _LAMP)
    pair([(0.09, 0.76), (0.2, 0.78), (0.21, 0.83), (0.1, 0.83)], _TRIM)
    for x in (0.15, 0.85):
        _ellipse(car, x, 0.555, 0.024, 0.03, (170, 175, 180, 255))


def _road_strip(
    frame: Image, left: float, right: float, top: float, bottom: float, colour: tuple[int, ...]
) -> None:
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    _polygon(frame, [(0.5 + side * road_half_width(y), y) for side, y in corners], colour)


def _polygon(canvas: Image, corners: list[tuple[float, float]], colour: tuple[int, ...]) -> None:
    points = np.rint(np.array(corners) * canvas.shape[1::-1]).astype(np.int32)
    cv2.fillPoly(canvas, [points], colour, cv2.LINE_AA)


def _ellipse(
    canvas: Image, x: float, y: float, across: float, down: float, colour: tuple[int, ...]
) -> None:
    height, width = canvas.shape[:2]
    centre, axes = (int(x * width), int(y * height)), (int(across * width), int(down * height))
    cv2.ellipse(canvas, centre, axes, 0, 0, 360, colour, -1, cv2.LINE_AA)
