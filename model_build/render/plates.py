"""Grey pictures of plates, seen straight on and cut at their edges."""

import re
from random import Random

import cv2
import numpy as np

from edge_lpr.types import Image
from model_build.render import texts
from model_build.render.fonts import (
    BUILT_IN,
    SLASHED_ZERO,
    line,
    plate_fonts,
    random_plate_font,
    sign_fonts,
)


def stamp(canvas: Image, mask: Image, area: tuple[float, float, float, float], ink: int) -> None:
    """Paint a mask over left, top, right and bottom, given as shares of the canvas."""
    height, width = canvas.shape
    left, top, right, bottom = area
    part = canvas[int(top * height) : int(bottom * height), int(left * width) : int(right * width)]
    if part.size:
        shrinks = mask.shape[0] > 1.7 * part.shape[0]
        method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        cover = cv2.resize(mask, part.shape[::-1], interpolation=method) * np.float32(1 / 255)
        part[:] = part + cover * (np.float32(ink) - part)


def clean_plate(text: str, dark: bool = True, height: int = 56) -> Image:
    """A tidy plate that is the same on every machine, such as `WXY 1234` or `WXY/1234`."""
    masks = [line(row, BUILT_IN, weight=3, gap=6) for row in text.split("/")]
    rows = len(masks)
    widest = max(mask.shape[1] for mask in masks)
    ground, ink = (18, 240) if dark else (235, 20)
    width = round((widest * 0.8 + 36) * height / 64)
    plate = np.full((round(height * (1 if rows == 1 else 1.8)), width), ground, np.uint8)
    cv2.rectangle(plate, (0, 0), (width - 1, plate.shape[0] - 1), 130, max(height // 20, 1))
    spans = [(0.18, 0.84)] if rows == 1 else [(0.1, 0.46), (0.55, 0.91)]
    for mask, (top, bottom) in zip(masks, spans, strict=True):
        half = mask.shape[1] * 0.8 / (widest * 0.8 + 36) / 2
        stamp(plate, mask, (0.5 - half, top, 0.5 + half, bottom), ink)
    return plate


def random_plate(rng: Random) -> tuple[Image, str]:
    """A Malaysian, European or American plate in a random font, and its text."""
    style = rng.choices((_malaysian, _european, _american, _captioned), (9, 5, 3, 3))[0]
    plate, printed = style(rng)
    height, width = plate.shape
    if rng.random() < 0.3:  # fixing screws, which often go through the lettering
        x, y, shade = rng.uniform(0.05, 0.35), rng.uniform(0.1, 0.55), rng.randrange(256)
        for share in (x, 1 - x):
            cv2.circle(plate, (int(share * width), int(y * height)), rng.randint(1, 3), shade, -1)
    return plate, re.sub("[^A-Z0-9]", "", printed)


def _blank(rng: Random, aspect: float, height: int, dark_share: float) -> tuple[Image, int]:
    ground, ink = rng.randint(150, 255), rng.randint(0, 70)
    if rng.random() < dark_share:
        ground, ink = ink, ground
    plate = np.full((height, int(height * aspect)), ground, np.uint8)
    if rng.random() < 0.65:
        inset, shade = rng.randint(0, 2), rng.choice((ink, rng.randrange(256)))
        corner = (plate.shape[1] - 1 - inset, height - 1 - inset)
        cv2.rectangle(plate, (inset, inset), corner, shade, rng.randint(1, 3))
    return plate, ink


def _masks(rng: Random, printed: str) -> list[Image]:
    font, weight = random_plate_font(rng)
    gap, pitch = rng.randint(2, 9), rng.choice((0, 0, 16, 22))
    if rng.random() < 0.2:
        printed = printed.replace("0", SLASHED_ZERO)
    masks = []
    for row in printed.split("/"):
        mask = line(row.replace("*", "  "), font, weight, gap, pitch)
        if "*" in row:
            left = line(row.split("*")[0], font, weight, gap, pitch).shape[1]
            _emblem(rng, mask[:, left : left + 2 * max(pitch, 13) + 2 * gap])
        masks.append(mask)
    return masks


def _emblem(rng: Random, space: Image) -> None:
    width = space.shape[1]
    for y in rng.choice(((20,), (10, 30))):
        axes = (rng.randint(3, 12), rng.randint(4, 10))
        cv2.ellipse(space, (width // 2, y), axes, 0, 0, 360, rng.randint(70, 255), -1)
        cv2.line(space, (rng.randrange(width), y - 6), (rng.randrange(width), y + 6), 30, 2)


def _print_rows(
    rng: Random,
    plate: Image,
    printed: str,
    area: tuple[float, float, float, float],
    ink: int,
    stretch: float = 1.3,
) -> None:
    """Fit the rows to an area, without stretching a short text out of shape."""
    left, top, right, bottom = area
    masks = _masks(rng, printed)
    gap = rng.uniform(0.04, 0.13) * (len(masks) - 1)
    row_height = (bottom - top - gap) / len(masks)
    natural = row_height * plate.shape[0] / masks[0].shape[0] / plate.shape[1]
    widest = max(mask.shape[1] for mask in masks)
    per_pixel = min(natural * rng.uniform(0.75, stretch), (right - left) / widest)
    lettering = np.zeros_like(plate)
    for index, mask in enumerate(masks):
        half, y = mask.shape[1] * per_pixel / 2, top + index * (row_height + gap)
        middle = (left + right) / 2
        stamp(lettering, mask, (middle - half, y, middle + half, y + row_height), 255)
    _paint(rng, plate, lettering, ink)


def _paint(rng: Random, plate: Image, lettering: Image, ink: int) -> None:
    whole = (0, 0, 1, 1)
    if rng.random() < 0.35:  # raised characters catch the light on one side, and cast a shadow
        shift = np.array((rng.randint(1, 2), rng.randint(-2, 2)))
        for side, shade in ((shift, 0), (-shift // 2, 255)):
            stamp(plate, np.roll(lettering, side, (0, 1)) // rng.randint(2, 4), whole, shade)
    if rng.random() < 0.2:  # worn paint
        left = np.frombuffer(rng.randbytes(6 * 24), np.uint8).reshape(6, 24) // 2 + 127
        lettering = cv2.multiply(lettering, cv2.resize(left, plate.shape[::-1]), scale=1 / 220)
    stamp(plate, lettering, whole, ink)


def _small_print(rng: Random, plate: Image, top: float, bottom: float, ink: int) -> None:
    words = " ".join(texts.word(rng) for _ in range(rng.randint(1, 2)))
    mask = line(rng.choice((words, words.title())), rng.choice(sign_fonts()))
    half = rng.uniform(0.15, 0.36)
    stamp(plate, mask, (0.5 - half, top, 0.5 + half, bottom), ink)


def print_caption(rng: Random, plate: Image, top: float, bottom: float, ink: int) -> None:
    """A place or a date, bolder than small print."""
    caption = texts.expiry(rng) if rng.random() < 0.35 else texts.place(rng)
    mask = line(caption, rng.choice(plate_fonts()), rng.randint(0, 2), rng.choice((4, 4, 25)))
    height = (bottom - top) * plate.shape[0]
    width = min(1.2 * mask.shape[1] / mask.shape[0] * height / plate.shape[1], 0.88)
    left = rng.choice((0.5 - width / 2, rng.uniform(0.06, 0.94 - width)))
    stamp(plate, mask, (left, top, left + width, bottom), ink)


def _side_band(rng: Random, plate: Image, width: float) -> None:
    plate[:, : int(width * plate.shape[1])] = rng.randint(40, 130)
    code = line(texts.word(rng)[: rng.randint(1, 3)], BUILT_IN, 2)
    stamp(plate, code, (width * 0.2, 0.62, width * 0.85, 0.86), 230)


def _malaysian(rng: Random) -> tuple[Image, str]:
    two_rows = rng.random() < 0.35
    printed = texts.malaysian_text(rng, two_rows)
    aspect = rng.uniform(1.3, 2.3) if two_rows else rng.uniform(3, 5.2)
    plate, ink = _blank(rng, aspect, 80 if two_rows else 48, dark_share=0.85)
    side, top = rng.uniform(0.03, 0.14), rng.uniform(0.06, 0.14 if two_rows else 0.26)
    left, bottom = side, 1 - top
    if rng.random() < 0.15:  # the dealer's name on the holder
        bottom = min(bottom, 0.8)
        _small_print(rng, plate, 0.86, 0.97, ink)
    if not two_rows and ink < 128 and rng.random() < 0.4:
        left += 0.09
        _side_band(rng, plate, 0.09)
    _print_rows(rng, plate, printed, (left, top, 1 - side, bottom), ink)
    return plate, printed


def _european(rng: Random) -> tuple[Image, str]:
    two_rows = rng.random() < 0.12
    printed = texts.european_text(rng, two_rows)
    aspect = rng.uniform(1.2, 1.8) if two_rows else rng.uniform(3, 4.9)
    plate, ink = _blank(rng, aspect, 80 if two_rows else 48, dark_share=0.1)
    band = rng.uniform(0.06, 0.1) if rng.random() < 0.7 else 0
    if band:
        _side_band(rng, plate, band)
    side, top, bottom = rng.uniform(0.02, 0.06), rng.uniform(0.08, 0.18), rng.uniform(0.8, 0.92)
    if rng.random() < 0.2:
        top = rng.uniform(0.28, 0.36)
        _small_print(rng, plate, 0.08, 0.22, ink)
    _print_rows(rng, plate, printed, (band + side, top, 1 - side, bottom), ink)
    return plate, printed


def _american(rng: Random) -> tuple[Image, str]:
    printed = texts.american_text(rng)
    plate, ink = _blank(rng, rng.uniform(1.9, 2.3), 72, dark_share=0.12)
    height, width = plate.shape
    artwork = np.frombuffer(rng.randbytes(40), np.uint8).reshape(5, 8)
    stamp(plate, cv2.resize(artwork, (width, height)) // rng.randint(2, 8), (0, 0, 1, 1), ink)
    top, bottom, side = rng.uniform(0.26, 0.36), rng.uniform(0.74, 0.82), rng.uniform(0.03, 0.08)
    _small_print(rng, plate, 0.07, top - 0.05, ink)
    if rng.random() < 0.7:
        _small_print(rng, plate, bottom + 0.04, 0.96, ink)
    for x in (4, width - 22):  # tax stickers
        if rng.random() < 0.5:
            plate[4:16, x : x + 18] = rng.randrange(256)
    _print_rows(rng, plate, printed, (side, top, 1 - side, bottom), ink)
    return plate, printed


def _captioned(rng: Random) -> tuple[Image, str]:
    """Its caption is large enough to pass for a second row."""
    printed = rng.choice((texts.american_text, texts.european_text))(rng)
    plate, ink = _blank(rng, rng.uniform(1.7, 3.4), 72, dark_share=0.45)
    height, edge, gap = rng.uniform(0.4, 0.58), rng.uniform(0.05, 0.1), rng.uniform(0.04, 0.1)
    small = min(height * rng.uniform(0.3, 0.5), 1 - 2 * edge - gap - height)
    top = (1 - height - gap - small) / 2
    is_above = rng.random() < 0.3
    number, words = (top + small + gap, top) if is_above else (top, top + height + gap)
    print_caption(rng, plate, words, words + small, ink)
    side = rng.uniform(0.03, 0.1)
    _print_rows(rng, plate, printed, (side, number, 1 - side, number + height), ink, stretch=1.9)
    return plate, printed
