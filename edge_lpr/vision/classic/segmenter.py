"""From a box in a frame to glyphs. Training cuts its characters with this too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.cutting import cut_pieces
from edge_lpr.vision.classic.glyphs import scale_glyphs
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.rows import Layout, Survey
from edge_lpr.vision.classic.strips import Strip, straighten

SURVEY_MARGINS = (0.9, 0.7)  # across and down, as shares of the root of the box's area
FIRST_LEVEL, SECOND_LEVEL = 0.3, 0.5  # the higher parts touching characters, but breaks thin ones
FULL_ROW = 6
REACH = 2.5  # text heights searched beyond a row's ends


@dataclass(frozen=True, slots=True)
class CutRow:
    strip: Strip
    pieces: Sequence[Piece]
    glyphs: np.ndarray  # one for each piece


def find_layouts(survey: Survey) -> Iterator[Layout]:
    """The text as it looks in each polarity, the fuller first. A full row saves the other look."""
    light = survey.layout(True, FIRST_LEVEL)
    if light and light.weight >= FULL_ROW:
        yield light
        light = None
    layouts = filter(None, (light, survey.layout(False, FIRST_LEVEL)))
    yield from sorted(layouts, key=lambda layout: -layout.weight)


def survey_box(frame: Image, box: Box) -> Survey:
    return Survey(frame, box, *SURVEY_MARGINS)


def cut_rows(frame: Image, layout: Layout, slant: float | None = None) -> list[CutRow]:
    fullest = max(layout.rows, key=lambda row: row.weight)  # it shows the slant best
    guide = straighten(frame, fullest, layout.light_text, REACH, slant)
    strips = [
        guide if row is fullest else straighten(frame, row, layout.light_text, REACH, guide.slant)
        for row in layout.rows
    ]
    cuts = [(strip, cut_pieces(strip)) for strip in strips]
    return [CutRow(strip, pieces, scale_glyphs(strip.ink, pieces)) for strip, pieces in cuts]
