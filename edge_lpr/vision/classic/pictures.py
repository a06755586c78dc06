"""Pictures of the classic engine's stages, for a trace."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.drawing import GREEN, RED, draw_box, to_colour
from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.attempt import Attempt
from edge_lpr.vision.classic.choosing import KNOWN, Character
from edge_lpr.vision.classic.cutting import THRESHOLDS, binarise
from edge_lpr.vision.classic.segmenter import FIRST_LEVEL, CutRow, survey_box
from edge_lpr.vision.pixels import cut, resize_grey
from edge_lpr.vision.stages import Candidate, Trace

SEARCH_WIDTH = 620
ZOOM = 2
PROFILE = 40  # pixels for each projection


def trace_search(trace: Trace, frame: Image, edges: Image, candidates: Sequence[Candidate]) -> None:
    scale = SEARCH_WIDTH / max(frame.shape[:2])
    width, height = (max(round(side * scale), 1) for side in frame.shape[1::-1])
    trace("Upright Sobel edges", resize_grey(edges, width, height))
    picture = to_colour(resize_grey(frame, width, height))
    for number, candidate in enumerate(candidates, 1):
        draw_box(picture, Box(*(round(side * scale) for side in candidate.box)), str(number))
    trace(f"Candidates where edges are packed like text: {len(candidates)}", picture)
    if candidates:
        share = edges.shape[1] / frame.shape[1]
        best = Box(*(max(round(side * share), 1) for side in candidates[0].box))
        trace("Row and column projections at the first", _projections(cut(edges, best, 0.3, 0.8)))


def trace_place(trace: Trace, caption: str, frame: Image, box: Box) -> None:
    place = cut(frame, box, 0.15, 0.3)
    scale = 280 / max(place.shape[:2])
    trace(
        caption, resize_grey(place, *(max(round(side * scale), 1) for side in place.shape[1::-1]))
    )


def trace_reading(
    trace: Trace, frame: Image, candidate: Candidate, attempt: Attempt | None, alphabet: str
) -> None:
    survey = survey_box(frame, candidate.box)
    name = f"Candidate at {candidate.box.x}, {candidate.box.y}"
    if attempt is None:
        binaries = [survey.binary(light_text, FIRST_LEVEL) for light_text in (True, False)]
        trace(f"{name}: no row of characters, light or dark", _stacked([survey.grey, *binaries]))
        return
    light_text = attempt.layout.light_text
    trace(
        f"{name}: {'light' if light_text else 'dark'} text, "
        f"{attempt.layout.rows[0].height:.0f} px high, by a local threshold",
        _stacked([survey.grey, survey.binary(light_text, FIRST_LEVEL)]),
    )
    strips = [row.strip for row, _ in attempt.rows]
    trace("Deskewed", _stacked([_zoomed(strip.grey) for strip in strips]))
    trace("Isolated by morphology", _stacked([_zoomed(strip.ink) for strip in strips]))
    binaries = [binarise(strip.ink, level) for strip in strips for level in sorted(THRESHOLDS)]
    trace("Binarised at three levels", _stacked(binaries))
    stray = ", and ink left uncut" if attempt.has_stray_ink else ""
    trace(f"Components{stray}", _stacked([_components(*row) for row in attempt.rows]))
    answers = " ".join(_answer(each, alphabet) for each in attempt.characters)
    trace(f"CNN: {answers}", np.hstack([each.glyph for each in attempt.characters]))


def _answer(character: Character, alphabet: str) -> str:
    name = alphabet[character.chances[:-1].argmax()] if character.known > KNOWN else "?"
    return f"{name}={character.sureness:.2f}"


def _zoomed(image: Image) -> Image:
    return cv2.resize(image, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_NEAREST)


def _components(row: CutRow, chosen: Sequence[Character]) -> Image:
    picture = to_colour(_zoomed(row.strip.ink))
    for each in chosen:
        box = (each.piece.left, each.piece.top, each.piece.width, each.piece.height)
        colour = GREEN if each.known > KNOWN else RED
        draw_box(picture, Box(*(side * ZOOM for side in box)), colour=colour)
    return picture


def _stacked(images: Sequence[Image]) -> Image:
    width = max(image.shape[1] for image in images)
    return np.vstack(
        [
            np.pad(
                to_colour(image), ((0, 3), (0, width - image.shape[1]), (0, 0)), constant_values=64
            )
            for image in images
        ]
    )


def _projections(edges: Image) -> Image:
    """The edges, with a bar for each row to their right and for each column below."""
    rows, columns = edges.shape
    picture = np.pad(edges, ((0, PROFILE), (0, PROFILE)))
    steps = np.linspace(0, 1, PROFILE)
    by_row, by_column = edges.sum(axis=1), edges.sum(axis=0)
    picture[:rows, columns:] = 160 * (steps * by_row.max() < by_row[:, None])
    picture[rows:, :columns] = 160 * (steps[:, None] * by_column.max() < by_column)
    return picture
