"""A plate's confidence, from all the evidence about it."""

from math import prod

from edge_lpr.types import Image, Plate
from edge_lpr.vision.stages import Candidate, Trace
from edge_lpr.vision.tflite import ModelFolder


class NeuralJudge:
    def __init__(self, models: ModelFolder) -> None:
        self.threshold = 0.4

    def weigh(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        return prod(plate.character_confidences) * min(candidate.score * 1.2, 1)
