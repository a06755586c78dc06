"""Scenes with known answers, for the service's tests and benchmarks.

Cars here carry bar codes, which a stand-in reader decodes from the pixels, so that faults in
tracking and storage are not hidden by, or blamed on, the nets. Run as a module, this is the
`edge-lpr` command with that reader.
"""

import functools
import random
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from edge_lpr.types import Box, Image, Plate

WIDTH, HEIGHT, FPS = 640, 360, 10
_BITS = 12
_WHITE = 212  # nothing but a plate is brighter, even after video coding


class Car(NamedTuple):
    number: int  # its plate is `plate_text(number)`, unless the reader is told otherwise
    x: float = 320  # the plate's centre
    y: float = 220
    width: float = 84


@functools.lru_cache(maxsize=2**_BITS)
def plate_text(number: int) -> str:
    rng = random.Random(number)
    return "".join(rng.choices(string.ascii_uppercase, k=3) + rng.choices(string.digits, k=4))


class BarCodeReader:
    def __init__(self, readings: dict[int, tuple[str, float]] | None = None) -> None:
        self.readings = readings or {}
        self.calls = 0

    def read(self, frame: Image) -> list[Plate]:
        self.calls += 1
        _, white = cv2.threshold(frame, _WHITE, 255, cv2.THRESH_BINARY)
        contours, _ = cv2.findContours(white, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        plates = []
        for box in (Box(*cv2.boundingRect(contour)) for contour in contours):
            if box.width >= 40 and abs(box.width / box.height - 3.5) < 0.4:
                columns = box.x + (np.arange(_BITS) + 1.5) * box.width / (_BITS + 2)
                bits = frame[box.y + box.height // 2, columns.astype(int)] < 128
                number = int(bits @ (1 << np.arange(_BITS)))
                text, confidence = self.readings.get(number, (plate_text(number), 0.95))
                plates.append(Plate(text, confidence, box))
        return plates


def scene(*cars: Car, cover: Box | None = None) -> Image:
    """A grey frame. `cover` is something in front of the cars."""
    frame = _texture(-1, WIDTH, HEIGHT).copy()
    for car in cars:
        width = round(car.width)
        _paste(frame, _texture(car.number // 100, 3 * width, 2 * width), car.x, car.y)
        _paste(frame, _plate(car.number, width), car.x, car.y)
    if cover:
        _paste(frame, _texture(-2, cover.width, cover.height), *cover.centre)
    return frame


def hold(seconds: float, *cars: Car, cover: Box | None = None) -> list[Image]:
    return [scene(*cars, cover=cover)] * round(seconds * FPS)


def drive(seconds: float, start: Car, end: Car, *others: Car) -> list[Image]:
    steps = np.linspace(start[1:], end[1:], round(seconds * FPS))
    return [scene(*others, Car(start.number, *step)) for step in steps]


def traffic(cars: int, frames_each: int = 8) -> Iterator[Image]:
    """One car after another, each coming towards the camera."""
    for index in range(cars):
        number = index % 2**_BITS
        yield from drive(frames_each / FPS, Car(number, 250, 120, 70), Car(number, 350, 260, 98))


def in_colour(frames: Iterable[Image]) -> Iterator[Image]:
    return (cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in frames)


@functools.lru_cache(maxsize=64)
def _texture(seed: int, width: int, height: int) -> Image:
    blotches = np.random.default_rng(seed + 2).integers(20, 190, (9, 14), np.uint8)
    return cv2.resize(blotches, (width, height))


def _plate(number: int, width: int) -> Image:
    plate = np.full((4, _BITS + 2), 255, np.uint8)
    plate[1:3, 1:-1] = [0 if number >> bit & 1 else 255 for bit in range(_BITS)]
    return cv2.resize(plate, (width, round(width / 3.5)), interpolation=cv2.INTER_NEAREST)


def _paste(frame: Image, patch: Image, x: float, y: float) -> None:
    height, width = patch.shape
    place = Box(round(x - width / 2), round(y - height / 2), width, height)
    seen = place.intersection(Box(0, 0, WIDTH, HEIGHT))
    if seen.area:
        part = patch[seen.y - place.y :, seen.x - place.x :][: seen.height, : seen.width]
        frame[seen.y : seen.y + seen.height, seen.x : seen.x + seen.width] = part


if __name__ == "__main__":
    from edge_lpr.cli.main import main
    from edge_lpr.config import ReaderConfig

    ReaderConfig.build = lambda _: BarCodeReader()  # type: ignore[assignment,method-assign,return-value]
    main()
