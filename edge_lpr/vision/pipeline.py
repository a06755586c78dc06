"""Runs an engine's stages over one frame."""

from dataclasses import dataclass, replace

from edge_lpr.types import Box, Image, Plate
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.stages import Candidate, Judge, Locator, Reader, Trace

SAME_PLACE = 0.5  # boxes that overlap by more are one plate
SETTLED = 0.9  # a place that was read this surely is not read again


@dataclass(frozen=True, slots=True)
class Pipeline:
    locator: Locator
    reader: Reader
    judge: Judge
    formats: PlateFormats
    min_confidence: float

    def read(self, frame: Image, trace: Trace | None = None) -> list[Plate]:
        """One reading for each place, surest first."""
        plates: list[Plate] = []
        for candidate in self.locator.locate(frame, trace):
            if not _is_taken(candidate.box, [p for p in plates if p.confidence >= SETTLED]):
                plates += self.read_candidate(frame, candidate, trace)
        kept: list[Plate] = []
        for plate in sorted(plates, key=lambda plate: -plate.confidence):
            if not _is_taken(plate.box, kept):
                kept.append(plate)
        return kept

    def read_crop(self, crop: Image, trace: Trace | None = None) -> list[Plate]:
        height, width = crop.shape[:2]
        return self.read_candidate(crop, Candidate(Box(0, 0, width, height), 1.0), trace)

    def read_candidate(
        self, frame: Image, candidate: Candidate, trace: Trace | None = None
    ) -> list[Plate]:
        plate = self.unjudged(frame, candidate, trace)
        if plate is None:
            return []
        confidence = self.judge.weigh(frame, candidate, plate, trace)
        return [replace(plate, confidence=confidence)] if confidence >= self.min_confidence else []

    def unjudged(
        self, frame: Image, candidate: Candidate, trace: Trace | None = None
    ) -> Plate | None:
        """The reading at a place, with the confidence of its weakest character."""
        reading = self.reader.read(frame, candidate, trace)
        if reading is None:
            return None
        text, confidences = self.formats.settle(reading.characters)
        return Plate(text, min(confidences), reading.box, confidences) if text else None


def _is_taken(box: Box, plates: list[Plate]) -> bool:
    return any(box.overlap(plate.box) > SAME_PLACE for plate in plates)
