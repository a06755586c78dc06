"""Accuracy by plate width, text length, rows and light.

Labels say nothing of rows or light, so both are estimated from the pixels.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from edge_lpr.images import load_image
from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey, to_grey
from model_build.scoring import Outcome

NIGHT_LEVEL = 90  # at night, all but the lamps and the plates is darker than this
NO_COLOUR = 3  # levels between a pixel's channels
TWO_ROW_ASPECT = 2.9  # a box that is wider than this has no room for two rows
TWO_ROW_TROUGH = 0.7  # the edges between two rows, as a share of those in the weaker row

GROUPS = {
    "width": ("under 60 px", "60 to 99 px", "100 to 199 px", "200 px or more", "no box"),
    "length": ("1 to 4", "5", "6", "7", "8 or more"),
    "rows": ("one", "two", "no box"),
    "light": ("day", "night", "infrared or grey"),
}
_WIDTH_STEPS, _LENGTH_STEPS = (60, 100, 200), (5, 6, 7, 8)


@dataclass(frozen=True, slots=True)
class Group:
    by: str
    group: str
    right: int
    labelled: int


def break_down(outcomes: Iterable[Outcome], cropped: bool = False) -> list[Group]:
    right: Counter[tuple[str, str]] = Counter()
    labelled: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        if not outcome.labelled:
            continue
        image = load_image(outcome.example.path)
        for label in outcome.labelled:
            box = Box.whole(image) if cropped else label.box
            groups = _place_groups(image, box)
            groups["length"] = GROUPS["length"][bisect_right(_LENGTH_STEPS, len(label.text or ""))]
            if not cropped:  # a crop's brightness is its paint's
                groups["light"] = light(image)
            labelled.update(groups.items())
            if label not in outcome.missed:
                right.update(groups.items())
    return [
        Group(by, group, right[by, group], labelled[by, group])
        for by, names in GROUPS.items()
        for group in names
        if labelled[by, group]
    ]


def light(frame: Image) -> str:
    """A camera's infrared frames are as bright as day, but have no colour."""
    small = cv2.resize(frame, (64, 48), interpolation=cv2.INTER_AREA)
    if np.percentile(to_grey(small), 80) < NIGHT_LEVEL:
        return "night"
    return "day" if np.percentile(np.ptp(small, axis=2), 95) > NO_COLOUR else "infrared or grey"


def has_two_rows(crop: Image) -> bool:
    """Upright strokes fill each row of text, and thin out between two."""
    if not crop.size or crop.shape[1] > TWO_ROW_ASPECT * crop.shape[0]:
        return False
    middle = resize_grey(crop, 96, 40)[:, 20:76]
    edges = np.abs(cv2.Sobel(middle, cv2.CV_32F, 1, 0)).mean(axis=1)
    return bool(edges[16:24].min() < TWO_ROW_TROUGH * min(edges[7:16].max(), edges[24:33].max()))


def _place_groups(image: Image, box: Box | None) -> dict[str, str]:
    if box is None:
        return {"width": "no box", "rows": "no box"}
    return {
        "width": GROUPS["width"][bisect_right(_WIDTH_STEPS, box.width)],
        "rows": "two" if has_two_rows(cut(image, box)) else "one",
    }
