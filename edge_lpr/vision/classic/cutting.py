"""Cuts a strip into connected components, each of which may be a character."""

from collections.abc import Iterator, Sequence
from statistics import median

import cv2
import numpy as np

from edge_lpr.types import Image
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.strips import MARGIN, STRIP_HEIGHT, TEXT_HEIGHT, Strip

# The first suits most plates. A lower one mends broken strokes and a higher parts touching ones.
THRESHOLDS = (128, 85, 175)
FAINT_INK = 90
BAND_TOP, BAND_BOTTOM = MARGIN - 2, MARGIN + TEXT_HEIGHT + 2  # cuts characters off the frame
MIN_HEIGHT = 0.68 * TEXT_HEIGHT
MAX_WIDTH = 1.75 * TEXT_HEIGHT
USUAL_WIDTH = 0.55 * TEXT_HEIGHT


def cut_pieces(strip: Strip) -> list[Piece]:
    """Every way to cut a character, overlapping ones too, ordered by right edge."""
    pieces: list[Piece] = []
    for threshold in THRESHOLDS:
        for piece in components(strip.ink, threshold, plain=threshold == THRESHOLDS[0]):
            if not any(_is_same(piece, other) for other in pieces):
                pieces.append(piece)
    width = usual_width(pieces)
    for piece in [p for p in pieces if p.plain and p.width > 1.25 * width]:
        for part in _split(strip.ink, piece, width):
            if not any(_is_same(part, other) for other in pieces):
                pieces.append(part)
    return sorted((p for p in pieces if p.width <= MAX_WIDTH), key=lambda piece: piece.right)


def binarise(ink: Image, threshold: int) -> Image:
    return cv2.threshold(ink[BAND_TOP:BAND_BOTTOM], threshold, 255, cv2.THRESH_BINARY)[1]


def components(ink: Image, threshold: int, plain: bool) -> list[Piece]:
    """Components as tall as a character, from the left. Fragments above one another are joined."""
    binary = binarise(ink, threshold)
    outlines = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    whole: list[Piece] = []
    fragments: list[Piece] = []
    for x, y, width, height in sorted([tuple(cv2.boundingRect(each)) for each in outlines]):
        piece = Piece(x, x + width, BAND_TOP + y, BAND_TOP + y + height, plain)
        if height >= MIN_HEIGHT:
            whole.append(piece)
        elif height >= 5 and width <= MAX_WIDTH:
            if fragments and x < fragments[-1].right - 1:
                piece = _union(fragments.pop(), piece)
            fragments.append(piece)
    joined = [piece for piece in fragments if piece.height >= MIN_HEIGHT]
    return sorted(whole + joined) if joined else whole


def usual_width(pieces: Sequence[Piece]) -> float:
    widths = [p.width for p in pieces if 0.3 * TEXT_HEIGHT < p.width < 0.95 * TEXT_HEIGHT]
    return median(widths) if len(widths) >= 2 else USUAL_WIDTH


def runs_on(strip: Strip, piece: Piece) -> int:
    """At how many of its two ends the ink goes on past the text, as a plate's frame does."""
    ends = ((piece.top == BAND_TOP, 1), (piece.bottom == BAND_BOTTOM, STRIP_HEIGHT - 2))
    return sum(
        reaches and max(strip.ink[row, piece.left : piece.right].tolist()) > FAINT_INK
        for reaches, row in ends
    )


def _union(first: Piece, second: Piece) -> Piece:
    top, bottom = min(first.top, second.top), max(first.bottom, second.bottom)
    return Piece(first.left, max(first.right, second.right), top, bottom, False)


def _is_same(first: Piece, second: Piece) -> bool:
    return (
        abs(first[0] - second[0]) <= 1
        and abs(first[1] - second[1]) <= 1
        and abs(first[2] - second[2]) <= 2
        and abs(first[3] - second[3]) <= 2
    )


def _split(ink: Image, piece: Piece, width: float) -> Iterator[Piece]:
    """Parts of touching characters, between the dips of the column projection."""
    top, bottom = max(piece.top, MARGIN), min(piece.bottom, MARGIN + TEXT_HEIGHT)
    profile = ink[top:bottom, piece.left : piece.right].sum(axis=0, dtype=np.float32)[None]
    lowest = cv2.erode(profile, np.ones((1, 7), np.uint8))
    dips = [x for x in np.flatnonzero(profile == lowest).tolist() if 3 <= x < piece.width - 3]
    cuts = [0, *(x for x in dips if x - 1 not in dips), piece.width]
    for index, start in enumerate(cuts):
        for end in cuts[index + 1 :]:
            if 4 <= end - start <= 2 * width:
                yield Piece(piece.left + start + (start > 0), piece.left + end, top, bottom, False)
