"""Tells a car that arrives from one that was there when the camera opened."""

from collections import deque

from edge_lpr.types import Box, Frame, Image
from edge_lpr.visits.looks import find_earlier

SETTLE_S = 1.5  # a camera's exposure, and the first readings, settle in this time


class Opening:
    """The first moments of one connection."""

    def __init__(self, first: Frame) -> None:
        self.connection = first.connection
        self._ends = first.time + SETTLE_S
        self._first = self._settled = first.image
        self._accounted_for: deque[Box] = deque(maxlen=32)

    def see(self, frame: Frame) -> None:
        if frame.time <= self._ends:
            self._settled = frame.image

    def was_there(self, first_read: float, image: Image, box: Box) -> bool:
        """Ask once for each car. One that was there may turn readable hours later, at dawn."""
        if first_read <= self._ends:
            self._accounted_for.append(box)
            return True
        for earlier in (self._first, self._settled):
            found = find_earlier(image, box, earlier)
            # The next car to stop at a gate looks much like the one that stood there.
            if found and not any(found.overlap(known) > 0.5 for known in self._accounted_for):
                self._accounted_for.append(found)
                return True
        return False
