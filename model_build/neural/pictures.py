"""Labelled pictures held in memory, as plate crops and as whole scenes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

import cv2
import numpy as np

from edge_lpr.images import load_image
from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey
from model_build.dataset import Example
from model_build.neural.layout import character_edges, estimate_tilt

MAX_SCENE_SIDE = 1280
MAX_PLATE_WIDTH = 256
FAVOURED_SOURCES = ("my-", "sg-")  # Malaysian plates come first, and Singapore's look like them
MAX_RARITY = 3  # in a small set, some letter is on one plate only


@dataclass
class Crop:
    image: Image
    box: Box
    text: str
    source: str = ""

    @property
    def has_margin(self) -> bool:
        return self.box.area < self.image.size

    @cached_property
    def tilt(self) -> float:
        return estimate_tilt(cut(self.image, self.box))

    @cached_property
    def edges(self) -> list[int] | None:
        """The columns between characters, if they can be told apart."""
        edges = character_edges(cut(self.image, self.box), len(self.text))
        return edges and [self.box.x + edge for edge in edges]


@dataclass
class Scene:
    image: Image
    boxes: list[Box]
    source: str

    @cached_property
    def tilts(self) -> list[float]:
        return [estimate_tilt(cut(self.image, box)) for box in self.boxes]

    def __post_init__(self) -> None:
        self.halvings = [self.image]
        while min(self.halvings[-1].shape) >= 32:
            height, width = self.halvings[-1].shape
            even = self.halvings[-1][: height & ~1, : width & ~1]
            self.halvings.append(resize_grey(even, width // 2, height // 2))


Item = TypeVar("Item", Crop, Scene)


class Pool(Generic[Item]):
    """Draws items so that a large source, or one much-photographed car, does not dominate.

    Plates with a rare letter, such as Q, are drawn more often.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self.items: Sequence[Item] = items
        keys = [(item.source, getattr(item, "text", index)) for index, item in enumerate(items)]
        repeats = Counter(keys)
        distinct = Counter(source for source, _ in repeats)
        uses = Counter(letter for _, text in repeats for letter in str(text) if letter.isalpha())
        usual = max(uses.values(), default=1) / 2

        def weight(source: str, text: str | int) -> float:
            rarest = min((uses[letter] for letter in str(text) if letter.isalpha()), default=usual)
            rarity = min(max(usual / rarest, 1) ** 0.5, MAX_RARITY)
            favour = 2 if source.startswith(FAVOURED_SOURCES) else 1
            return float(rarity * favour / (distinct[source] ** 0.3 * repeats[source, text] ** 0.6))

        self._weights = list(accumulate(weight(*key) for key in keys))

    def __len__(self) -> int:
        return len(self.items)

    def draw(self, rng: Random) -> Item:
        return rng.choices(self.items, cum_weights=self._weights)[0]


class Pictures:
    def __init__(self, examples: Sequence[Example]) -> None:
        crops: list[Crop] = []
        scenes: list[Scene] = []
        from_scenes: list[Crop] = []
        for example in examples:
            image = load_image(example.path, grey=True)
            boxes = _boxes(example, image)
            if boxes is None:
                continue
            cropped = is_crop(example, image)
            (crops if cropped else from_scenes).extend(
                _crop(image, box, label.text, example.source)
                for box, label in zip(boxes, example.plates, strict=True)
                if label.text
            )
            if not cropped:
                scenes.append(_scene(image, boxes, example.source))
        known = {(crop.source, crop.text) for crop in crops}
        crops += [crop for crop in from_scenes if (crop.source, crop.text) not in known]
        self.crops, self.scenes = Pool(crops), Pool(scenes)

    def backdrop(self, rng: Random, width: int, height: int) -> Image:
        """A patch of a scene with no labelled plate in it, or else a plain shade."""
        if self.scenes and rng.random() < 0.85:
            scene = self.scenes.draw(rng)
            rows, columns = scene.image.shape
            span = max(int(columns * rng.uniform(0.1, 0.5)), 1)
            depth = max(min(int(span * rng.uniform(0.25, 0.7)), rows), 1)
            area = Box(rng.randint(0, columns - span), rng.randint(0, rows - depth), span, depth)
            if not any(area.intersection(box).area for box in scene.boxes):
                return cv2.resize(cut(scene.image, area), (width, height))
        return np.full((height, width), rng.randrange(256), np.uint8)


def is_crop(example: Example, image: Image) -> bool:
    """Whether one plate fills the picture. With no box, a small, wide picture counts."""
    if len(example.plates) != 1:
        return False
    (height, width), box = image.shape[:2], example.plates[0].box
    return box.area > 0.35 * width * height if box else height <= min(160, width)


def _boxes(example: Example, image: Image) -> list[Box] | None:
    """Where each plate is, or None if that is unknown."""
    height, width = image.shape
    whole = Box(0, 0, width, height)
    if is_crop(example, image) and not example.plates[0].box:
        return [whole]
    boxes = [label.box.intersection(whole) for label in example.plates if label.box]
    complete = len(boxes) == len(example.plates) and all(min(box[2:]) >= 2 for box in boxes)
    return boxes if complete else None


def scaled(image: Image, boxes: list[Box], scale: float) -> tuple[Image, list[Box]]:
    if scale >= 1:
        return image, boxes
    height, width = (max(round(side * scale), 1) for side in image.shape)
    return resize_grey(image, width, height), [
        Box(int(box.x * scale), int(box.y * scale), *(max(int(v * scale), 1) for v in box[2:]))
        for box in boxes
    ]


def _crop(image: Image, box: Box, text: str, source: str) -> Crop:
    extra_x, extra_y = round(box.width * 0.16), round(box.height * 0.32)
    inside = Box(min(box.x, extra_x), min(box.y, extra_y), box.width, box.height)
    around = cut(image, box, 0.16, 0.32).copy()
    around, (inside,) = scaled(around, [inside], MAX_PLATE_WIDTH / box.width)
    return Crop(around, inside, text, source)


def _scene(image: Image, boxes: list[Box], source: str) -> Scene:
    return Scene(*scaled(image, boxes, MAX_SCENE_SIDE / max(image.shape)), source)
