"""The part of the frame that matters: inside the zone, and outside every mask."""

from dataclasses import replace

import cv2
import numpy as np

from edge_lpr.config import Polygon, SceneConfig
from edge_lpr.types import Box, Image, Plate

_MARGIN = 0.1  # of the frame, so that a plate whose centre is in the zone is seen whole


class Zone:
    """For frames of one size."""

    def __init__(self, settings: SceneConfig, width: int, height: int) -> None:
        self.size = (width, height)
        self._zone = None if settings.zone is None else self._in_pixels(settings.zone)
        self._masks = [self._in_pixels(mask) for mask in settings.masks]
        self.bounds = Box(0, 0, width, height)
        if self._zone is not None:
            outline = Box(*cv2.boundingRect(self._zone))
            grown = outline.grown(round(_MARGIN * width), round(_MARGIN * height))
            self.bounds = grown.intersection(self.bounds)

    def keep(self, plates: list[Plate]) -> list[Plate]:
        """Moves plates that were read within `bounds` into the frame, and drops those outside."""
        if self._zone is None and not self._masks:
            return plates
        left, top = self.bounds.x, self.bounds.y
        moved = (replace(p, box=p.box._replace(x=p.box.x + left, y=p.box.y + top)) for p in plates)
        return [plate for plate in moved if self._holds(plate.box.centre)]

    def watched(self, columns: int, rows: int) -> Image:
        """A grid over `bounds`: 255 where movement counts, and 0 elsewhere."""
        grid = np.full((rows, columns), 255 if self._zone is None else 0, np.uint8)
        scale = (columns / self.bounds.width, rows / self.bounds.height)
        shapes = [] if self._zone is None else [(self._zone, 255)]
        for polygon, value in shapes + [(mask, 0) for mask in self._masks]:
            corners = np.rint((polygon - self.bounds[:2]) * scale - 0.5).astype(np.int32)
            cv2.fillPoly(grid, [corners], (value,))
        return grid

    def _holds(self, point: tuple[float, float]) -> bool:
        if self._zone is not None and cv2.pointPolygonTest(self._zone, point, False) < 0:
            return False
        return all(cv2.pointPolygonTest(mask, point, False) < 0 for mask in self._masks)

    def _in_pixels(self, polygon: Polygon) -> np.ndarray:
        return (np.array(polygon) * self.size).astype(np.float32)
