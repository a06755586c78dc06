"""Pictures for people: plates drawn on a frame, and sheets of captioned pictures."""

from collections.abc import Iterable, Sequence
from functools import cache
from textwrap import wrap

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from edge_lpr.types import Box, Image, Plate

GREEN, RED, BLACK = (80, 220, 60), (70, 70, 255), (0, 0, 0)

SHEET_WIDTH = 1280
_GAP = 12
_GROUND, _INK = (32, 32, 32), (235, 235, 235)
_CAPTION_SIZE, _LINE_HEIGHT, _LETTER_WIDTH = 15, 19, 8.5
_MIN_TILE_WIDTH, _MAX_TILE_HEIGHT, _MAX_ZOOM = 300, 720, 6

Captioned = tuple[str, Image]


def to_colour(image: Image) -> Image:
    """A BGR copy to draw on."""
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()


def annotate(frame: Image, plates: Iterable[Plate]) -> Image:
    """A BGR copy of the frame with each plate's box, text and confidence."""
    canvas = to_colour(frame)
    for plate in plates:
        draw_box(canvas, plate.box, f"{plate.text} {plate.confidence:.2f}")
    return canvas


def draw_box(canvas: Image, box: Box, label: str = "", colour: Sequence[int] = GREEN) -> None:
    """Draws in place, at a weight that suits the picture's size."""
    rows, columns = canvas.shape[:2]
    weight = max(round(max(rows, columns) / 700), 1)
    x, y, width, height = box
    cv2.rectangle(
        canvas, (x - weight, y - weight), (x + width + weight, y + height + weight), colour, weight
    )
    if not label:
        return
    tag = _lettering(label, max(round(max(rows, columns) / 55), 12), colour)[:rows, :columns]
    tall, wide = tag.shape[:2]
    top = y - weight - tall if y - weight >= tall else y + height + weight
    top, left = min(max(top, 0), rows - tall), min(max(x - weight, 0), columns - wide)
    canvas[top : top + tall, left : left + wide] = tag


def sheet(pictures: Iterable[Captioned], width: int = SHEET_WIDTH) -> Image:
    """One BGR picture of all these, left to right and top to bottom, each under its caption."""
    placed: list[tuple[int, int, Image]] = []
    x = y = bottom = _GAP
    for caption, picture in pictures:
        tile = _tile(caption, fit_to_sheet(picture, width), width - 2 * _GAP)
        if x + tile.shape[1] + _GAP > width:
            x, y = _GAP, bottom
        placed.append((x, y, tile))
        x, bottom = x + tile.shape[1] + _GAP, max(bottom, y + tile.shape[0] + _GAP)
    canvas = np.full((bottom, width, 3), _GROUND, np.uint8)
    for x, y, tile in placed:
        canvas[y : y + tile.shape[0], x : x + tile.shape[1]] = tile
    return canvas


def fit_to_sheet(picture: Image, width: int = SHEET_WIDTH) -> Image:
    """A BGR copy that is no larger than a sheet has room for."""
    rows, columns = picture.shape[:2]
    if not picture.size:
        return np.zeros((1, 1, 3), np.uint8)
    scale = min((width - 2 * _GAP) / columns, _MAX_TILE_HEIGHT / rows)
    if scale < 1:
        size = max(int(columns * scale), 1), max(int(rows * scale), 1)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return to_colour(picture)


def _tile(caption: str, picture: Image, room: int) -> Image:
    least = min(_MIN_TILE_WIDTH, room)
    zoom = min(least // max(picture.shape[:2]), _MAX_ZOOM)
    if zoom > 1:  # whole pixels, so that it shows what the stage saw
        picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    width = max(picture.shape[1], least)
    lines = [
        line for part in caption.splitlines() for line in wrap(part, int(width / _LETTER_WIDTH))
    ]
    top = len(lines) * _LINE_HEIGHT + 3
    tile = PIL.Image.new("RGB", (width, top + picture.shape[0]), _GROUND)
    pen = PIL.ImageDraw.Draw(tile)
    for number, line in enumerate(lines):
        pen.text((0, number * _LINE_HEIGHT), line, _INK, _font(_CAPTION_SIZE))
    tile.paste(PIL.Image.fromarray(picture), (0, top))
    return np.asarray(tile)


def _lettering(text: str, size: int, ground: Sequence[int]) -> Image:
    margin = size // 4
    width = round(_font(size).getlength(text)) + 2 * margin
    tag = PIL.Image.new("RGB", (width, size + margin), tuple(ground))
    PIL.ImageDraw.Draw(tag).text((margin, 0), text, BLACK, _font(size))
    return np.asarray(tag)


@cache
def _font(size: int) -> PIL.ImageFont.FreeTypeFont | PIL.ImageFont.ImageFont:
    return PIL.ImageFont.load_default(size)
