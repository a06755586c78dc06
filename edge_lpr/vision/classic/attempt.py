"""One try at reading a plate, from one guess at its rows."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.choosing import Character, choose, has_stray_ink
from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.rows import Layout
from edge_lpr.vision.classic.segmenter import CutRow, cut_rows
from edge_lpr.vision.classic.strips import TEXT_HEIGHT

PLATE_MARGIN = 0.25  # round the text, as a share of its height
END_ROOM = 1.1 * TEXT_HEIGHT


@dataclass(frozen=True, slots=True)
class Attempt:
    layout: Layout
    rows: list[tuple[CutRow, list[Character]]]  # those in which there is text

    @property
    def characters(self) -> list[Character]:
        return [character for _, chosen in self.rows for character in chosen]

    @property
    def merit(self) -> float:
        """Roughly, the characters read. A clean but unknown one must not pay to be left out."""
        return sum(
            max(1.5 * each.sureness - 0.5, 0.1 if each.piece.plain and each.fit == 1 else -0.5)
            for each in self.characters
        )

    @property
    def is_open_ended(self) -> bool:
        """Whether the text comes so near a strip's end that more may lie beyond it."""
        return any(
            min(chosen[0].piece.left, row.strip.ink.shape[1] - chosen[-1].piece.right) < END_ROOM
            for row, chosen in self.rows
        )

    @property
    def has_stray_ink(self) -> bool:
        return any(has_stray_ink(row.strip, chosen) for row, chosen in self.rows)

    def box(self, margin_x: float = PLATE_MARGIN, margin_y: float = PLATE_MARGIN) -> Box:
        """The text and margins, given as shares of its height. It may leave the frame."""
        corners = [
            row.strip.corners(chosen[0].piece.left, chosen[-1].piece.right)
            for row, chosen in self.rows
        ]
        text = Box(*cv2.boundingRect(np.concatenate(corners).astype(np.float32)))
        across, down = (round(self.layout.rows[0].height * share) for share in (margin_x, margin_y))
        return text.grown(across, down)


def attempt_layout(
    frame: Image, layout: Layout, classifier: CharacterClassifier, slant: float | None = None
) -> Attempt:
    rows = cut_rows(frame, layout, slant)
    chances = classifier(np.concatenate([row.glyphs for row in rows]))
    shares = (chances[: len(rows[0].pieces)], chances[len(rows[0].pieces) :])
    read = [(row, choose(row, share)) for row, share in zip(rows, shares, strict=False)]
    # What seemed a second row is often a badge or a grille.
    counts = _is_text if len(read) == 2 else bool
    return Attempt(layout, [(row, chosen) for row, chosen in read if counts(chosen)])


def _is_text(characters: list[Character]) -> bool:
    return sum(each.sureness * each.fit - 0.45 for each in characters if each.piece.width > 5) > 0.3
