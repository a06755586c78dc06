"""Made-up plate typefaces.

Countries draw their plate lettering with one pen width, from straight lines and arcs, and no
installed font is quite like it. So each typeface here mixes the letter forms that plates use.
"""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_lpr.types import Image

# A form is one or more strokes, parted by `|`. A point is its column and row on a grid of 0 to 8,
# with row 4 the waist and row 9 below the baseline. `o` rounds the corner there.
_RING = "04 00o 80o 88o 08o 04"
FORMS = {
    "A": ("08 40 88|16 76", "08 30 50 88|16 76", "08 30 50 88|15 75", "08 04o 30 50 84o 88|06 86"),
    "B": (
        "08 00 70o 74o 04|04 84o 88o 08",
        "08 00 80o 84o 04|04 84o 88o 08",
        "00 80o 84o 24|24 84o 88o 08|20 28",
    ),
    "C": ("82 80o 00o 08o 88o 86", "81 80o 00o 08o 88o 87", "80 00o 08o 88"),
    "D": ("00 80o 88o 08 00", "00 80o 88o 08 00", "00 80o 88o 08|20 28", "00 80o 88o 08|10 18"),
    "E": ("80 00 08 88|04 64", "80 00 08 88|04 74"),
    "F": ("80 00 08|04 64", "80 00 08|04 74"),
    "G": (
        "82 80o 00o 08o 88o 84 44",
        "81 80o 00o 08o 88o 85 55",
        "82 80o 00o 08o 88o 85|44 84 88",
        "70 00o 08o 88 84 54",
    ),
    "H": ("00 08|04 84|80 88",),
    "I": ("40 48", "40 48", "20 60|40 48|28 68", "10 70|40 48|18 78"),
    "J": ("80 88o 08o 06", "80 88o 08o 05", "20 80 88o 08o 06", "50 80 88o 08o 07", "70 78o 18"),
    "K": ("00 08|80 05|33 88", "00 08|80 24 88|04 24", "00 08|70 14 88", "00 08|80 34 88|04 34"),
    "L": ("00 08 88", "00 08 78"),
    "M": ("08 00 43 80 88", "08 00 45 80 88", "08 00 46 80 88", "08 00 48 80 88"),
    "N": ("08 00 88 80", "08 00 88 80", "00 08|01 87|80 88"),
    "O": (_RING, _RING, _RING, "48 08o 04o 20o 60o 84o 88o 48"),
    "P": ("08 00 80o 84o 04", "08 00 80o 85o 05"),
    "Q": tuple(f"{_RING}|{end}" for end in ("56 89", "45 88", "56 88", "46 49", "46 69", "58 89")),
    "R": ("08 00 80o 84o 04|44 88", "08 00 80o 84o 04|34 88", "08 00 80o 84o 04|04 84o 88"),
    "S": (
        "82 80o 00o 03o 85o 88o 08o 06",
        "81 80o 00o 04o 84o 88o 08o 07",
        "70 00o 03o 85o 88o 08",
    ),
    "T": ("00 80|40 48",),
    "U": ("00 08o 88o 80",),
    "V": ("00 48 80", "00 38 58 80"),
    "W": ("00 28 40 68 80", "00 28 42 68 80", "00 18 43 78 80", "00 08 44 88 80"),
    "X": ("00 88|80 08",),
    "Y": ("00 44 80|44 48", "00 45 80|45 48"),
    "Z": ("00 80 08 88", "10 80 81 07 08 88"),
    "0": (_RING, _RING, _RING, _RING, "81 80o 00o 08o 88o 83"),
    "1": ("40 48", "12 50 58", "21 40 48", "20 50 58", "12 40 48|18 78", "10 40 48|18 78"),
    "2": ("02 00o 80o 84o 08 88", "01 00o 80o 83o 05o 08 88", "02 00o 80o 84o 04o 08 88"),
    "3": (
        "01 00o 80o 84o 34|34 84o 88o 08o 07",
        "02 00o 70o 74o 34|34 84o 88o 08o 06",
        "00 80o 84o 24|24 84o 88o 08",
        "00 80 33|33 83o 88o 08o 07",
    ),
    "4": ("68 60 06 86", "68 60 05 85", "40 06 86|63 68", "50 06 86|64 68", "10 05 85|62 68"),
    "5": ("70 00 04 84o 88o 08o 07", "80 10 03 83o 88o 08", "80 10 04 33o 83o 88o 08o 06"),
    "6": (
        "81 80o 00o 08o 88o 84o 04",
        "81 80o 00o 08o 88o 83o 03o 06",
        "60 00o 08o 88o 83o 03",
        "50 04o 08o 88o 83o 13",
    ),
    "7": ("00 80 28", "00 80 38", "02 00 80 38", "00 80 81 35o 38"),
    "8": (
        "44 04o 00o 80o 84o 44 04o 08o 88o 84o 44",
        "44 14o 10o 70o 74o 44 04o 08o 88o 84o 44",
        "44 03o 00o 80o 83o 05o 08o 88o 85o 44",
    ),
    "9": (
        "07 08o 88o 80o 00o 04o 84",
        "07 08o 88o 80o 00o 05o 85o 82",
        "28 88o 80o 00o 05o 85",
        "38 84o 80o 00o 05o 75",
    ),
}
_FINE = 3  # glyphs are drawn this many times larger, then shrunk


class Typeface(NamedTuple):
    """Lengths are shares of the height of a capital."""

    width: float
    wide: float  # how much wider M and W are
    pen: tuple[float, float]
    is_square: bool  # the pen
    waist: float
    radius: tuple[float, float]
    bulge: float  # of a rounded corner: 0 cuts it off straight, and 0.7 makes a circle's arc
    forms: dict[str, str]


@cache
def typeface(seed: int) -> Typeface:
    rng = Random(seed)
    pen, width, radius = rng.uniform(0.09, 0.17), rng.uniform(0.45, 0.72), rng.uniform(0.3, 0.55)
    return Typeface(
        width,
        wide=rng.choice((1, rng.uniform(1.1, 1.35))),
        pen=(pen, pen * rng.uniform(0.8, 1.05)),
        is_square=rng.random() < 0.4,
        waist=rng.uniform(0.45, 0.52),
        radius=(radius * (width - pen), radius * (width - pen) * rng.uniform(1, 1.5)),
        bulge=0 if rng.random() < 0.08 else rng.uniform(0.6, 0.9),
        forms={character: rng.choice(forms) for character, forms in FORMS.items()},
    )


def draw(face: Typeface, character: str, cap_height: int, line_height: int) -> Image:
    """White on black, and cut to its ink left and right."""
    size = cap_height * _FINE
    width = face.width * (face.wide if character in "MW" else 1)
    across, down = face.pen[0] / 2, face.pen[1] / 2
    columns = np.linspace(across, width - across, 9)
    rows = np.interp(range(10), (0, 4, 8, 9), (down, face.waist, 1 - down, 1.08 - down))
    canvas = np.zeros((line_height * _FINE, size), np.uint8)
    for stroke in face.forms[character].split("|"):
        marks = stroke.split()
        points = np.array([(columns[int(mark[0])], rows[int(mark[1])]) for mark in marks])
        path = np.vstack(list(_rounded(face, points, [mark.endswith("o") for mark in marks])))
        cv2.polylines(canvas, [(path * size).astype(np.int32)], False, 255)
    pen = (round(face.pen[0] * size), round(face.pen[1] * size))
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, pen)
    if face.is_square:  # not quite, or slanting strokes would be too thick
        third = (pen[0] // 3, pen[1] // 3)
        nib = cv2.dilate(nib, np.ones(third, np.uint8))
    stroked = cv2.dilate(canvas, nib)
    left, _, span, _ = cv2.boundingRect(stroked)
    ink = stroked[:, left : left + span]
    return cv2.resize(ink, (span // _FINE, line_height), interpolation=cv2.INTER_AREA)


def _rounded(face: Typeface, points: np.ndarray, is_round: list[bool]) -> Iterator[np.ndarray]:
    along = np.linspace(0, 1, 9)[:, None]
    weights = ((1 - along) ** 2, 2 * face.bulge * along * (1 - along), along**2)
    for index, corner in enumerate(points):
        if not is_round[index]:
            yield corner
            continue
        ends = []
        for neighbour in (index - 1, index + 1):
            side = points[neighbour] - corner
            room = 0.5 if is_round[neighbour] else 1
            ends.append(corner + side * min(1 / np.linalg.norm(side / face.radius), room))
        yield (weights[0] * ends[0] + weights[1] * corner + weights[2] * ends[1]) / sum(weights)
