"""Training samples for the reader: a plate seen in some new way, and its text."""

from math import sqrt
from random import Random

import cv2
import numpy as np

from edge_lpr.text import ALPHABET, MAX_PLATE_LENGTH
from edge_lpr.types import Box, Image
from edge_lpr.vision.neural.inputs import rise, standardised
from edge_lpr.vision.pixels import cut
from model_build.neural import degrade
from model_build.neural.pictures import Crop, Pictures
from model_build.render.lettering import random_sign
from model_build.render.plates import print_caption, random_plate

WIDTH, HEIGHT = 128, 48
NON_PLATE_SHARE = 0.05
RENDERED_SHARE = 0.35
RESPELLED_SHARE = 0.6  # of the real plates whose characters can be told apart
CAPTIONED_SHARE = 0.25  # of the flat ones among them
MIN_PIXELS_PER_CHARACTER = 130


def reader_sample(rng: Random, pictures: Pictures) -> tuple[np.ndarray, np.ndarray]:
    """The net's input, and class numbers padded with 0, which is CTC's blank."""
    crop = _choose(rng, pictures)
    image = _photograph(rng, _pose(rng, crop, pictures), crop)
    classes = np.zeros(MAX_PLATE_LENGTH, np.float32)
    classes[: len(crop.text)] = [ALPHABET.index(character) + 1 for character in crop.text]
    return standardised(image)[:, :, None], classes


def spelled(classes: np.ndarray) -> str:
    return "".join(ALPHABET[int(number) - 1] for number in classes if number)


def _whole(image: Image, text: str) -> Crop:
    return Crop(image, Box.whole(image), text)


def _choose(rng: Random, pictures: Pictures) -> Crop:
    luck = rng.random()
    if luck < NON_PLATE_SHARE:
        is_sign = rng.random() < 0.35
        return _whole(random_sign(rng) if is_sign else pictures.backdrop(rng, WIDTH, HEIGHT), "")
    if luck < NON_PLATE_SHARE + RENDERED_SHARE or not pictures.crops:
        return _whole(*random_plate(rng))
    crop = pictures.crops.draw(rng)
    is_flat = crop.box.width > 2.6 * crop.box.height
    gains_caption = crop.edges and is_flat and rng.random() < CAPTIONED_SHARE
    crop = _respelled(rng, crop) if rng.random() < RESPELLED_SHARE else crop
    return _captioned(rng, crop) if gains_caption else crop


def _captioned(rng: Random, crop: Crop) -> Crop:
    """A one-row plate made taller, so that its number is not taken for one row of two."""
    plate = cut(crop.image, crop.box)
    rows, columns = plate.shape
    dark, ground, light = np.percentile(plate[rows // 4 : -(rows // 4) or None], (10, 50, 90))
    ink, ground = (dark, light) if light - ground < ground - dark else (light, dark)
    strip = np.full((max(int(rows * rng.uniform(0.2, 0.45)), 1), columns), ground, np.uint8)
    print_caption(rng, strip, rng.uniform(0, 0.15), rng.uniform(0.6, 0.85), int(ink))
    trim = int(rows * rng.uniform(0, 0.1))
    parts = (strip, plate[trim:]) if rng.random() < 0.25 else (plate[: rows - trim], strip)
    return _whole(np.vstack(parts), crop.text)


def _respelled(rng: Random, crop: Crop) -> Crop:
    """The plate's own characters in a new order, so that neither texts nor formats are learnt."""
    if not (edges := crop.edges):
        return crop
    count = len(crop.text)
    order = rng.sample(range(count), count)[rng.choice((0, 0, 0, 1, 2)) :]
    if rng.random() < 0.3:
        doubled = rng.randrange(len(order) - 1)
        order[doubled + 1] = order[doubled]
    strips = [crop.image[:, edges[index] : edges[index + 1]] for index in order]
    image = np.hstack([crop.image[:, : edges[0]], *strips, crop.image[:, edges[-1] :]])
    box = crop.box._replace(width=crop.box.width + image.shape[1] - crop.image.shape[1])
    respelled = Crop(image, box, "".join(crop.text[index] for index in order))
    respelled.tilt = 0.0
    return respelled


def _pose(rng: Random, crop: Crop, pictures: Pictures) -> Image:
    """Tilt, slant and frame the plate as a road, a locator and the device's levelling might."""
    x, y, width, height = crop.box
    drop = rise(crop.box, crop.tilt) if crop.has_margin and rng.random() < 0.6 else 0.0
    up, down = max(-drop, 0), max(drop, 0)
    corners = [
        (x, y + up),
        (x + width, y + down),
        (x + width, y + height - up),
        (x, y + height - down),
    ]
    steep = rng.random() < 0.25
    fall = rng.uniform(-0.7, 0.7) if steep else rng.gauss(0, 0.1)
    lean = (rng.uniform(-0.45, 0.45) if rng.random() < 0.3 else rng.gauss(0, 0.08)) * height / width
    taper = rng.gauss(0, 0.04)
    posed = np.array(
        [(0, taper), (1, fall - taper), (1 + lean, 1 + fall + taper), (lean, 1 - taper)], np.float32
    )
    inward = crop.has_margin and not drop  # a crop with no margin may be cut right at the text
    loose = 2 if rng.random() < 0.12 else 1
    margins = [
        (
            rng.uniform(-0.015 * inward, 0.1 * loose),
            rng.uniform(-0.07 * inward - 0.15 * abs(fall), 0.22 * loose),
        )
        for _ in range(2)
    ]
    if rng.random() < 0.15:
        margins = [(0, 0), (0, 0)]
    low, high = posed.min(axis=0) - margins[0], posed.max(axis=0) + margins[1]
    target = ((posed - low) / (high - low) * (WIDTH, HEIGHT)).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(np.array(corners, np.float32) - 0.5, target - 0.5)
    if crop.has_margin or rng.random() < 0.15:
        return cv2.warpPerspective(
            crop.image, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
    backdrop = pictures.backdrop(rng, WIDTH, HEIGHT)
    return cv2.warpPerspective(
        crop.image, matrix, (WIDTH, HEIGHT), dst=backdrop, borderMode=cv2.BORDER_TRANSPARENT
    )


def _photograph(rng: Random, image: Image, crop: Crop) -> Image:
    if rng.random() < 0.15:
        image = 255 - image
    if rng.random() < 0.2:
        image = degrade.soil(rng, image)
    if rng.random() < 0.3:
        image = degrade.shade(rng, image)
    # One kind of blur at most: stacked, they leave too many samples that nobody could read.
    blur = rng.choices(("none", "bleed", "motion", "focus", "distance"), (28, 10, 10, 8, 44))[0]
    size = (WIDTH, HEIGHT)
    if blur == "bleed":
        image = cv2.blur(degrade.bleed(rng, image), (rng.randint(1, 3), rng.randint(1, 3)))
    elif blur == "motion":
        image = degrade.smear(rng, image, longest=8)
    elif blur == "focus":
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.7, 2))
    elif blur == "distance":
        aspect = min(max(crop.box.width / crop.box.height * rng.uniform(0.75, 1.1), 1.2), 5)
        area = degrade.log_uniform(rng, MIN_PIXELS_PER_CHARACTER * max(len(crop.text), 7), 4500)
        size = (min(round(sqrt(area * aspect)), WIDTH), min(round(sqrt(area / aspect)), HEIGHT))
    return degrade.record(rng, degrade.expose(rng, image, darkest=0.15), size, noise=0.35)
