"""Spots frames that are the same as the last one read, so that the nets can rest."""

import cv2

from edge_lpr.types import Image

GRID = (80, 48)  # each cell averages 16 pixels, which quietens sensor noise
REFRESH_S = 4.0  # even a still scene is read this often, so a standing car is found
_CHANGE = 10  # grey levels, in one cell
_TRAILING_FRAMES = 2  # the sharpest frame comes just after movement stops


class Stillness:
    def __init__(self, watched: Image) -> None:
        self._watched = watched
        self._reference: Image | None = None
        self._read_at = 0.0
        self._owed = 0

    def should_read(self, image: Image, now: float, *, anyway: bool = False) -> bool:
        doubled = cv2.resize(image, (2 * GRID[0], 2 * GRID[1]))
        cells = cv2.resize(doubled, GRID, interpolation=cv2.INTER_AREA)
        # Against the last frame read, not the last seen, so that slow movement adds up.
        if self._reference is None or (
            cv2.norm(cells, self._reference, cv2.NORM_INF, self._watched) > _CHANGE
        ):
            self._owed = _TRAILING_FRAMES
        elif self._owed:
            self._owed -= 1
        elif not anyway and now - self._read_at < REFRESH_S:
            return False
        self._reference, self._read_at = cells, now
        return True
