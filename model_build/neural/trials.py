"""Validation pictures made harder, so that there are enough mistakes to calibrate on.

Labelled plates are mostly the easy ones. So each scene is also shown smaller and in worse light,
crops and rendered plates are mounted on its cars, and lettering is painted into it.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from random import Random
from typing import NamedTuple

import cv2

from edge_lpr.images import load_image
from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey
from model_build.dataset import Example, Label
from model_build.neural import degrade
from model_build.neural.pictures import is_crop, scaled
from model_build.neural.scene_samples import Window, add_lettering
from model_build.render.plates import random_plate

WORSE_COPIES = 4
MOUNTINGS = 3
RENDERED_SHARE = 0.15  # of the mounted plates: they bring short and two-row texts


class Trial(NamedTuple):
    image: Image
    plates: Sequence[Label]
    source: str


def trials(examples: Sequence[Example], seed: int = 0) -> Iterator[Trial]:
    rng = Random(seed)
    scenes, crops = [], []
    for example in examples:
        trial = Trial(load_image(example.path, grey=True), example.plates, example.source)
        if is_crop(example, trial.image):
            crops.append(trial)
        elif all(label.box for label in trial.plates):
            scenes.append(trial)
    for scene in scenes:
        yield scene
        for _ in range(WORSE_COPIES):
            yield _worse(rng, _lettered(rng, scene))
    cars = [scene for scene in scenes if len(scene.plates) == 1]
    for crop in crops * MOUNTINGS if cars else ():
        (label,) = crop.plates
        plate, text = cut(crop.image, label.box) if label.box else crop.image, label.text
        if rng.random() < RENDERED_SHARE:
            plate, text = random_plate(rng)
        yield _worse(rng, _mounted(rng.choice(cars), plate, text))._replace(source=crop.source)


def _lettered(rng: Random, scene: Trial) -> Trial:
    window = Window(scene.image.copy())
    add_lettering(rng, window, window.somewhere(rng), rng.uniform(30, 60))
    for label in scene.plates:
        assert label.box
        cut(window.image, label.box, 0.1, 0.2)[:] = cut(scene.image, label.box, 0.1, 0.2)
    return scene._replace(image=window.image)


def _mounted(car: Trial, plate: Image, text: str | None) -> Trial:
    """The car with another plate, wide and high enough to cover its own."""
    old, (rows, columns) = car.plates[0].box, car.image.shape
    assert old
    scale = max(old.width / plate.shape[1], old.height / plate.shape[0])
    height = min(round(plate.shape[0] * scale), rows)
    width = min(round(plate.shape[1] * scale), columns)
    x = min(max(round(old.centre[0] - width / 2), 0), columns - width)
    y = min(max(round(old.centre[1] - height / 2), 0), rows - height)
    image, box = car.image.copy(), Box(x, y, width, height)
    cut(image, box)[:] = resize_grey(plate, width, height)
    return Trial(image, [Label(text, box)], car.source)


def _worse(rng: Random, scene: Trial) -> Trial:
    boxes = [label.box for label in scene.plates if label.box]
    size = sqrt(boxes[0].area) if boxes else 60
    image, boxes = scaled(scene.image, boxes, degrade.log_uniform(rng, 32, 90) / size)
    image = degrade.expose(rng, cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.7)), 0.35)
    labels = [Label(label.text, box) for label, box in zip(scene.plates, boxes, strict=True)]
    return Trial(degrade.compress(rng, image), labels, scene.source)
