"""Glyph pictures, from made-up typefaces and installed fonts that resemble plate lettering."""

from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image as PillowImage
from PIL import ImageDraw, ImageFont

from edge_lpr.types import Image
from model_build.render import strokes

Font = str | int  # an installed font's name, or the seed of a made-up one

MADE_UP_FONTS, MADE_UP_SHARE = 600, 0.6
CAP_HEIGHT = 40
LINE_HEIGHT = 52  # capitals, and room for descenders below
BUILT_IN = "built-in"  # Pillow's own font, the same on every machine
SLASHED_ZERO = "Ø"
FONT_FOLDERS = ("/usr/share/fonts", "~/.local/share/fonts", "~/Library/Fonts", "C:/Windows/Fonts")
_PLATE_FONTS = """
    OSP-DIN RG2014B RG2014C RG2014D RG2014E RG2014EM BebasNeue-Regular BebasNeue-Bold osifont
    routed-gothic routed-gothic-narrow B612-Bold B612Mono-Regular Roboto-Medium Roboto-Bold
    RobotoCondensed-Regular RobotoCondensed-Bold LiberationSans-Bold LiberationSans-Regular
    LiberationMono-Bold NimbusSans-Bold NimbusSansNarrow-Bold NimbusSansNarrow-Regular
    URWGothic-Demi DejaVuSansCondensed-Bold DejaVuSansMono-Bold LeagueMono-CondensedMedium
    LeagueMono-NarrowSemiBold LeagueSpartan-SemiBold
"""
_SIGN_FONTS = "LiberationSerif-Bold C059-Bold C059-BdIta URWBookman-Demi P052-Roman Roboto-Black"


@cache
def _installed() -> dict[str, Path]:
    folders = (Path(folder).expanduser() for folder in FONT_FOLDERS)
    return {path.stem: path for folder in folders for path in sorted(folder.rglob("*.[ot]tf"))}


@cache
def plate_fonts() -> tuple[str, ...]:
    return (BUILT_IN, *(name for name in _PLATE_FONTS.split() if name in _installed()))


def random_plate_font(rng: Random) -> tuple[Font, int]:
    """A font and a weight. A made-up one has its own pen, and needs no more weight."""
    if rng.random() < MADE_UP_SHARE:
        return rng.randrange(MADE_UP_FONTS), 0
    return rng.choice(plate_fonts()), rng.choice((0, 0, 1, 2, 3))


@cache
def sign_fonts() -> tuple[str, ...]:
    return (*plate_fonts(), *(name for name in _SIGN_FONTS.split() if name in _installed()))


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    """Sized so that capitals are twice CAP_HEIGHT, which lets strokes thicken by half pixels."""
    font = ImageFont.truetype(_installed()[name]) if name != BUILT_IN else ImageFont.load_default()
    assert isinstance(font, ImageFont.FreeTypeFont)
    _, top, _, bottom = font.font_variant(size=200).getbbox("H")
    return font.font_variant(size=round(400 * CAP_HEIGHT / (bottom - top)))


@cache
def glyph(font: Font, character: str, weight: int = 0) -> Image:
    """White on black, LINE_HEIGHT high and cut to its ink left and right. `weight` thickens it."""
    if character == " ":
        return np.zeros((LINE_HEIGHT, CAP_HEIGHT // 3), np.uint8)
    if character == SLASHED_ZERO:
        zero = glyph(font, "0", weight).copy()
        right, bottom = zero.shape[1] - 4, CAP_HEIGHT - 7
        return cv2.line(zero, (right, 7), (3, bottom), 255, 2 + weight // 2, cv2.LINE_AA)
    if isinstance(font, int):
        if character not in strokes.FORMS:
            return glyph(BUILT_IN, character, 2)
        return strokes.draw(strokes.typeface(font), character, CAP_HEIGHT, LINE_HEIGHT)
    canvas = PillowImage.new("L", (6 * CAP_HEIGHT, 2 * LINE_HEIGHT + 4 * weight))
    origin = (CAP_HEIGHT, 2 * CAP_HEIGHT + 1 + weight)
    ImageDraw.Draw(canvas).text(
        origin, character, 255, _font(font), anchor="ls", stroke_width=weight
    )
    left, _, right, _ = canvas.getbbox() or (0, 0, 2, 0)
    ink = canvas.crop((left, 0, right, canvas.height))
    size = (max(ink.width // 2, 1), LINE_HEIGHT)
    return np.asarray(ink.resize(size, PillowImage.Resampling.BOX))


def line(text: str, font: Font, weight: int = 0, gap: int = 4, pitch: int = 0) -> Image:
    """A line of text as a mask, cut to its ink. A `pitch` centres narrow glyphs in cells."""
    glyphs = [glyph(font, character, weight) for character in text]
    cells = [max(picture.shape[1], pitch) + gap for picture in glyphs]
    mask = np.zeros((LINE_HEIGHT, sum(cells)), np.uint8)
    x = 0
    for picture, cell in zip(glyphs, cells, strict=True):
        left = x + (cell - picture.shape[1]) // 2
        mask[:, left : left + picture.shape[1]] = picture
        x += cell
    tail = 6 if "Q" in text else 2
    return mask[: CAP_HEIGHT + tail] if text == text.upper() else mask
