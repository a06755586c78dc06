"""Collects the verifier's examples: plates, and what the engines mistake for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import ceil
from random import Random

import cv2

from edge_lpr.images import load_image
from edge_lpr.types import Box, Image
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.pixels import cut, resize_grey
from edge_lpr.vision.stages import Candidate, Reading
from edge_lpr.vision.verifier import plate_view
from model_build.dataset import Example
from model_build.neural import degrade
from model_build.render.lettering import random_lettering, random_sign
from model_build.render.plates import random_plate, stamp

WIDTH, HEIGHT = 96, 48
LABELLED, RENDERED = "labelled", "rendered"
ON_PLATE = 0.45  # intersection over union; a box with less, but some, is not used
OFF_PLATE = 0.05
LEAST_CHARACTERS = 3
MOST_CANDIDATES = 4  # of a scene with plates; every candidate of one without is read
EXTRA_VIEWS = 3
RENDERED_SHARE = 0.3
LEAST_BOX = (20, 7)


@dataclass(frozen=True, slots=True)
class Sample:
    view: Image
    is_plate: bool
    origin: str  # an engine's name, LABELLED or RENDERED


def mine(example: Example, engines: Mapping[str, Pipeline], rng: Random) -> Iterator[Sample]:
    plates = [label.box for label in example.plates if label.box]
    if len(plates) < len(example.plates):
        return  # a plate with no box could be any of the candidates
    scene = load_image(example.path, grey=True)
    for box in plates:
        yield from _sample(scene, _jittered(box, rng), True, LABELLED)
    # Scenes with no plate are few, and each view of one draws other mistakes.
    for view in [scene] if plates else [scene, *(_zoomed(scene, rng) for _ in range(EXTRA_VIEWS))]:
        yield from _finds(view, plates, engines)
    if rng.random() < RENDERED_SHARE:
        lettered, box = _add_lettering(scene, rng)
        if all(box.overlap(plate) == 0 for plate in plates):
            yield from _sample(lettered, _jittered(box, rng), False, RENDERED)
    # Were there no rendered plates, looking rendered would itself count against a box.
    if plates and rng.random() < RENDERED_SHARE:
        swapped = _swap_plate(scene, plates[0], rng)
        yield from _sample(swapped, _jittered(plates[0], rng), True, RENDERED)


def _finds(scene: Image, plates: list[Box], engines: Mapping[str, Pipeline]) -> Iterator[Sample]:
    """Where the engines read some characters, however unsurely."""
    finds = [
        (name, reading.box, _is_sure(candidate, reading))
        for name, engine in engines.items()
        for candidate in islice(engine.locator.locate(scene), MOST_CANDIDATES if plates else None)
        if (reading := engine.reader.read(scene, candidate))
        and len(reading.characters) >= LEAST_CHARACTERS
    ]
    # Where one plate is labelled, others often are not.
    unlabelled = [box for _, box, is_sure in finds if is_sure and plates]
    for name, box, _ in finds:
        if any(_agreement(box, plate) >= ON_PLATE for plate in plates):
            yield from _sample(scene, box, True, name)
        elif all(box.overlap(plate) <= OFF_PLATE for plate in plates + unlabelled):
            yield from _sample(scene, box, False, name)


def _is_sure(candidate: Candidate, reading: Reading) -> bool:
    weakest = min(choices[0][1] for choices in reading.characters)
    return candidate.score > 0.6 and len(reading.characters) >= 5 and weakest > 0.6


def _zoomed(scene: Image, rng: Random) -> Image:
    rows, columns = scene.shape
    x, y = rng.randint(0, columns // 4), rng.randint(0, rows // 4)
    part = scene[y : y + rows - rows // 4, x : x + columns - columns // 4]
    width, height = (ceil(side * rng.uniform(0.6, 1.2)) for side in (columns, rows))
    return degrade.expose(rng, resize_grey(part, width, height), darkest=0.4)


def _sample(scene: Image, box: Box, is_plate: bool, origin: str) -> Iterator[Sample]:
    box = box.intersection(Box.whole(scene))
    if box.width >= LEAST_BOX[0] and box.height >= LEAST_BOX[1]:
        yield Sample(plate_view(scene, box, WIDTH, HEIGHT), is_plate, origin)


def _agreement(box: Box, other: Box) -> float:
    shared = box.intersection(other).area
    return shared / (box.area + other.area - shared)


def _jittered(box: Box, rng: Random) -> Box:
    left, right = (round(rng.gauss(0, 0.03) * box.width) for _ in range(2))
    top, bottom = (round(rng.gauss(0, 0.06) * box.height) for _ in range(2))
    return Box(box.x + left, box.y + top, box.width + right - left, box.height + bottom - top)


def _swap_plate(scene: Image, box: Box, rng: Random) -> Image:
    swapped = scene.copy()
    area = cut(swapped, box)
    if area.size:
        plate = resize_grey(random_plate(rng)[0], area.shape[1], area.shape[0])
        area[:] = cv2.GaussianBlur(degrade.expose(rng, plate, 0.4), (0, 0), rng.uniform(0.3, 0.9))
    return swapped


def _add_lettering(scene: Image, rng: Random) -> tuple[Image, Box]:
    """A copy with a sign or an overlay on it, and a plate-shaped box on the lettering."""
    rows, columns = scene.shape
    is_sign = rng.random() < 0.5
    drawing = random_sign(rng) if is_sign else random_lettering(rng)
    height = degrade.log_uniform(rng, 12, 40) * (1.5 if is_sign else 0.7)
    scale = min(height / len(drawing), columns / drawing.shape[1], rows / len(drawing))
    height, width = (max(int(side * scale), 1) for side in drawing.shape)
    x, y = rng.randint(0, columns - width), rng.randint(0, rows - height)
    lettered = scene.copy()
    area = lettered[y : y + height, x : x + width]
    if is_sign:
        area[:] = degrade.expose(rng, resize_grey(drawing, width, height), darkest=0.4)
    else:
        ink = rng.randint(0, 40) if area.mean() > 128 else rng.randint(200, 255)
        stamp(area, drawing, (0, 0, 1, 1), ink)
    area[:] = cv2.GaussianBlur(area, (0, 0), rng.uniform(0.3, 0.9))
    part = min(width, 6 * height)
    margin = 0 if is_sign else height // 4
    x += rng.randint(0, width - part)
    return lettered, Box(x, y, part, height).grown(margin, margin)
