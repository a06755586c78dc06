"""What every source gives, before it becomes a frame."""

import time
from collections.abc import Callable
from typing import NamedTuple

import cv2

from edge_lpr.clock import clock_is_synced
from edge_lpr.errors import EdgeLprError
from edge_lpr.types import Frame, Image

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class SourceError(EdgeLprError):
    """A camera, stream or file that gives no frames. The message holds no password."""


class SourceSetupError(SourceError):
    """A source that no retry can bring back."""


class Capture(NamedTuple):
    grey: Image
    to_colour: Callable[[], Image]
    time: float  # on time.monotonic() if live, else from the start of the video
    live: bool = True

    def turned(self, clockwise: int) -> "Capture":
        turn = _TURNS.get(clockwise % 360)
        if turn is None:
            return self
        to_colour = self.to_colour
        return self._replace(
            grey=cv2.rotate(self.grey, turn), to_colour=lambda: cv2.rotate(to_colour(), turn)
        )

    def stamped(self, connection: int) -> Frame:
        """The frame of a capture whose time is on time.monotonic()."""
        wall_time = time.time() - (time.monotonic() - self.time)
        synced = clock_is_synced()
        return Frame(self.grey, self.time, wall_time, synced, self.live, connection, self.to_colour)
