"""Chooses, among overlapping pieces, those that are the row's characters."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from edge_lpr.vision.classic.cutting import FAINT_INK, runs_on, usual_width
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.segmenter import CutRow
from edge_lpr.vision.classic.strips import MARGIN, TEXT_HEIGHT, TEXT_ROWS, Strip

KNOWN = 0.5  # a piece that is this likely to be in the alphabet is a character
APART = 0.45
WIDEST_GAP = 1.6 * TEXT_HEIGHT


@dataclass(frozen=True, slots=True)
class Character:
    piece: Piece
    glyph: np.ndarray
    chances: np.ndarray  # of each character of the alphabet, then of none
    sureness: float  # the best chance
    known: float  # the chance that it is in the alphabet
    fit: float  # how well it sits in the row, from 0 to 1


def choose(row: CutRow, chances: np.ndarray) -> list[Character]:
    """The row's characters from the left, with any that are unread."""
    known = (1 - chances[:, -1]).tolist()
    if max(known, default=0) <= KNOWN:
        return []
    sureness = chances[:, :-1].max(axis=1).tolist()
    fits = [_fit(row.strip, piece) for piece in row.pieces]
    options = list(map(Character, row.pieces, row.glyphs, chances, sureness, known, fits))
    values = [
        (sure + 0.1 + 0.2 * option.piece.plain) * option.fit * (option.piece.width + 1)
        for option, sure in zip(options, sureness, strict=True)
    ]
    return _trimmed(row.strip, _best_sequence(options, values))


def _fit(strip: Strip, piece: Piece) -> float:
    off_line = abs(piece.top - MARGIN) + abs(piece.bottom - MARGIN - TEXT_HEIGHT)
    return max(1 - 0.08 * max(off_line - 3, 0) - 0.3 * runs_on(strip, piece), 0.05)


def _best_sequence(options: list[Character], values: list[float]) -> list[Character]:
    """The most valuable pieces that do not overlap, by dynamic programming."""
    best: list[tuple[float, list[Character]]] = []
    for option, value in zip(options, values, strict=True):
        total, before = 0.0, []
        for other_total, sequence in best:
            if other_total > total and sequence[-1].piece.precedes(option.piece):
                total, before = other_total, sequence
        best.append((total + value, [*before, option]))
    return max(best, key=lambda entry: entry[0])[1]


def _trimmed(strip: Strip, sequence: list[Character]) -> list[Character]:
    """Without what lies beyond the text: the plate's frame, and the car."""
    sure = [each.piece for each in sequence if each.known > KNOWN and each.fit > 0.6]
    if not sure:
        return []
    width = usual_width(sure)
    ground, ink = map(median, zip(*[_levels(strip, piece) for piece in sure], strict=True))

    height = median([piece.height for piece in sure])

    def belongs(each: Character, inner: Character) -> bool:
        piece = each.piece
        own_ground, own_ink = _levels(strip, piece)
        unlike = max(abs(own_ink - ink), abs(own_ground - ground)) / max(ink - ground, 1)
        is_apart = _is_apart(strip, each, inner.piece)
        if piece.width < 0.6 * width:  # a 1, or the edge of the plate
            is_like = each.fit > 0.8 and unlike < 0.4 and piece.height <= height + 2
            return each.known > KNOWN and is_like and piece.width > 1 and not is_apart
        if each.known > KNOWN:
            return each.fit > 0.35 and unlike < 0.7 and not is_apart
        return each.fit > 0.8 and unlike < 0.25 and not is_apart  # a letter that the network lacks

    group = _fullest_group(sequence)
    while group and not belongs(group[0], group[:2][-1]):
        group.pop(0)
    while group and not belongs(group[-1], group[-2:][0]):
        group.pop()
    # Between the characters, something short that the network rejects is a screw or a badge.
    return [each for each in group if each.known > 0.1 or each.piece.height > 0.8 * height]


def _is_apart(strip: Strip, end: Character, second: Piece) -> bool:
    """Whether a piece lies beyond a wide gap, and is untidy or has the plate's edge before it."""
    first = end.piece
    left, right = min(first.right, second.right) + 2, max(first.left, second.left) - 2
    if right - left < 0.3 * TEXT_HEIGHT:
        return False
    if end.fit < 0.8:
        return True
    ground, ink = _levels(strip, second)
    brightest = strip.grey[TEXT_ROWS, left:right].mean(axis=0).max()
    return bool(brightest - ground > APART * (ink - ground))


def _fullest_group(sequence: list[Character]) -> list[Character]:
    groups: list[list[Character]] = []
    for each in sequence:
        if not groups or each.piece.left - groups[-1][-1].piece.right > WIDEST_GAP:
            groups.append([])
        groups[-1].append(each)
    return max(groups, key=lambda group: sum(each.known * each.fit for each in group))


def has_stray_ink(strip: Strip, characters: list[Character]) -> bool:
    """Whether something like a character lies uncut between the characters or just beside them."""
    pieces = [each.piece for each in characters]
    width = round(usual_width(pieces))
    edges = [edge for piece in pieces for edge in (piece.left - 1, piece.right + 1)]
    edges = [max(edges[0] - width - 2, 0), *edges, edges[-1] + width + 2]
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if right - left >= 0.6 * width:
            inked = strip.ink[:, left:right] > FAINT_INK
            text = inked[TEXT_ROWS]
            tall, wide = text.any(axis=1).sum(), (text.sum(axis=0) > 2).sum()
            if tall > 0.75 * TEXT_HEIGHT and wide >= 0.6 * width and not inked[[2, -3]].any():
                return True
    return False


def _levels(strip: Strip, piece: Piece) -> tuple[float, float]:
    """The grey of the ground and of the ink."""
    rows = slice(MARGIN + 2, MARGIN + TEXT_HEIGHT - 2)
    return cv2.minMaxLoc(strip.grey[rows, max(piece.left - 2, 0) : piece.right + 2])[:2]
