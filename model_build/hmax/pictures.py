"""Pictures of the filters, and of where the chosen patches came from."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.drawing import sheet, to_colour
from edge_lpr.types import Box, Image
from model_build.hmax.front_end import BLOCK, FrontEnd
from model_build.hmax.patches import Patch
from model_build.hmax.training import Trained

MOST_SOURCES = 12
MOST_PATCHES = 60
ZOOM = 2


def filter_picture(front_end: FrontEnd) -> Image:
    """A column for each filter size and a row for each orientation."""
    window = max(band.window for band in front_end.bands) + 2
    gabors = [gabor for band in front_end.bands for gabor in band.gabors]
    kernels = [gabor.kernels(front_end.orientations, window) for gabor in gabors]
    grid = np.hstack([np.vstack(list(each / np.abs(each).max())) for each in kernels])
    return (128 + 127 * grid).astype(np.uint8).repeat(3, axis=0).repeat(3, axis=1)


def origin_picture(model: Trained, sources: Sequence[Image], captions: Sequence[str]) -> Image:
    """The patches that the SVM leans on most, outlined in the pictures that they were cut from."""
    patches, front_end = model.dictionary.patches, model.dictionary.front_end
    by_source = defaultdict(list)
    for index in np.argsort(-np.abs(model.linear.weights).max(axis=0))[:MOST_PATCHES]:
        by_source[patches[index].origin[0]].append(patches[index])
    richest = sorted(by_source, key=lambda source: -len(by_source[source]))[:MOST_SOURCES]
    return sheet(
        (captions[source], _outlined(sources[source], by_source[source], front_end))
        for source in sorted(richest)
    )


def footprint(patch: Patch, front_end: FrontEnd) -> Box:
    """The pixels on which the patch's filters were centred."""
    band = front_end.bands[patch.band]
    shrink = band.cell / BLOCK
    border = band.window // 2 if front_end.pyramid else 0
    top, left = (round((border + cell * band.stride) * shrink) for cell in patch.origin[1:])
    side = round((patch.size + 1) * band.stride * shrink)
    return Box(left, top, side, side)


def _outlined(source: Image, patches: Sequence[Patch], front_end: FrontEnd) -> Image:
    """Colour runs from blue for the finest band to red, and a stroke shows the orientation."""
    canvas = to_colour(cv2.resize(source, None, fx=ZOOM, fy=ZOOM))
    shades = np.linspace(30, 225, front_end.band_count).astype(np.uint8)
    colours = cv2.applyColorMap(shades[None], cv2.COLORMAP_TURBO)[0].tolist()
    for patch in patches:
        box = Box(*(ZOOM * value for value in footprint(patch, front_end)))
        cv2.rectangle(canvas, box, colours[patch.band], 1)
        if patch.orientation is not None:
            angle = np.pi * patch.orientation / front_end.orientations
            along = 10 * np.array([np.sin(angle), np.cos(angle)])
            start, end = (np.rint(box.centre + way * along).astype(int).tolist() for way in (-1, 1))
            cv2.line(canvas, start, end, colours[patch.band], 2, cv2.LINE_AA)
    return canvas
