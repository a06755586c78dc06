"""Cuts real and rendered plates, and what is mistaken for plates, with the device's segmenter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

import cv2
import numpy as np

from edge_lpr.images import load_image
from edge_lpr.text import ALPHABET as PLATE_CHARACTERS
from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.cutting import runs_on
from edge_lpr.vision.classic.locator import SobelLocator
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.segmenter import cut_rows, find_layouts, survey_box
from model_build.dataset import Example
from model_build.neural import degrade
from model_build.render.fonts import line, plate_fonts

RENDERED = "rendered"
ROW_OFFSET = 10_000  # puts a second row to the right of the first
SCENE_SHARE = 0.1  # a picture is a scene if its plates cover less


@dataclass(frozen=True, slots=True)
class Cut:
    text: str  # empty where there is no plate
    source: str
    pieces: list[Piece]  # in reading order of their right edges
    glyphs: np.ndarray
    plain: list[int]  # the pieces that a single threshold finds, with no network to help


def cut_box(image: Image, box: Box, text: str, source: str) -> Iterator[Cut]:
    for layout in islice(find_layouts(survey_box(image, box)), 1):
        rows = cut_rows(image, layout)
        pieces: list[Piece] = []
        plain: list[int] = []
        for number, row in enumerate(rows):
            for piece in row.pieces:
                if piece.plain and not runs_on(row.strip, piece):
                    plain.append(len(pieces))
                shift = number * ROW_OFFSET
                pieces.append(piece._replace(left=piece.left + shift, right=piece.right + shift))
        if pieces:
            yield Cut(text, source, pieces, np.concatenate([row.glyphs for row in rows]), plain)


def cut_plates(examples: Iterable[Example], rng: Random, copies: int = 0) -> Iterator[Cut]:
    """Each labelled plate as it is, and that many worse photographs of it."""
    for example in examples:
        labels = [label for label in example.plates if label.text]
        image = load_image(example.path, grey=True) if labels else np.empty((0, 0))
        for label in labels:
            box, text = label.box or Box.whole(image), label.text or ""
            yield from cut_box(image, box, text, example.source)
            for _ in range(copies):
                yield from cut_box(*_photograph(rng, image, box), text, example.source)


def cut_clutter(examples: Iterable[Example]) -> Iterator[Cut]:
    """What the locator finds in scenes, away from their plates."""
    locator = SobelLocator(max_candidates=5)
    for example in examples:
        boxes = [label.box for label in example.plates if label.box]
        image = load_image(example.path, grey=True)
        if len(boxes) < len(example.plates) or any(
            b.area > SCENE_SHARE * image.size for b in boxes
        ):
            continue
        for candidate in locator.locate(image):
            if not any(candidate.box.overlap(box) for box in boxes):
                yield from cut_box(image, candidate.box, "", example.source)


def cut_rendered(count: int, rng: Random) -> Iterator[Cut]:
    """Rows in which every character is equally common, those outside the alphabet too."""
    for _ in range(count):
        text = "".join(rng.choices(PLATE_CHARACTERS, k=7))
        mask = line(text, rng.choice(plate_fonts()), rng.choice((0, 0, 1, 2, 3)), rng.randint(3, 8))
        plate = cv2.copyMakeBorder(mask, 14, 14, 20, 20, cv2.BORDER_CONSTANT) // 4 * 3 + 30
        plate = cv2.resize(plate, None, fx=rng.uniform(0.45, 0.7), fy=0.65)
        yield from cut_box(*_photograph(rng, plate, Box.whole(plate)), text, RENDERED)


def _photograph(rng: Random, image: Image, box: Box) -> tuple[Image, Box]:
    """The plate from another angle and distance, and its box."""
    scale = 75 / box.area**0.5
    linear = scale * np.array(
        [[rng.uniform(0.75, 1.15), rng.gauss(0, 0.07)], [rng.gauss(0, 0.06), 1]]
    )
    width, height = round(box.width * linear[0, 0]), round(box.height * scale)
    size = (min(width + 40, 300), min(height + 30, 300))
    shift = np.array(size) / 2 - linear @ box.centre
    view = cv2.warpAffine(image, np.c_[linear, shift], size, borderMode=cv2.BORDER_REPLICATE)
    for spoil, chance in ((degrade.bleed, 0.25), (degrade.shade, 0.15), (degrade.soil, 0.1)):
        if rng.random() < chance:
            view = spoil(rng, view)
    share = rng.uniform(0.36, 1)
    view = degrade.expose(rng, view, 0.4)
    view = degrade.record(rng, view, (round(size[0] * share), round(size[1] * share)), 0.15)
    return view, Box(20, 15, width, height)
