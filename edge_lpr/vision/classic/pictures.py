"""Pictures of the classic engine's stages, for a trace."""

from collections.abc import Sequence

import cv2

from edge_lpr.types import Image
from edge_lpr.vision.pixels import resize_grey
from edge_lpr.vision.stages import Candidate, Trace

GREEN, RED = (60, 220, 60), (60, 60, 255)


def trace_search(trace: Trace, frame: Image, edges: Image, candidates: Sequence[Candidate]) -> None:
    trace("Sobel edges", edges)
    rows, columns = edges.shape
    picture = cv2.cvtColor(resize_grey(frame, columns, rows), cv2.COLOR_GRAY2BGR)
    trace("Candidates", picture)
