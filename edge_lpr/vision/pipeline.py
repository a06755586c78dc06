"""Runs an engine's stages over one frame."""

from dataclasses import dataclass, replace

from edge_lpr.types import Box, Image, Plate
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.stages import Candidate, Judge, Locator, Reader, Trace

SAME_PLACE = 0.5  # boxes that overlap by more are one plate
SETTLED = 0.9  # a place that was read this surely is not read again
LOOSE = 0.7  # a plate that fills less of a crop reads better in its own box
LIKELY = 0.5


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
        """One reading at most. The crop is searched too, as it may be loose or tilted."""
        whole = Box.whole(crop)
        found = [each for each in self.locator.locate(crop, trace) if each.box != whole]
        inner = [each for each in found if each.box.area < LOOSE * whole.area]
        tight = [each for each in found if each not in inner]
        plates: list[Plate] = []
        for candidates, enough in ((inner, LIKELY), ([Candidate(whole, 1.0)], SETTLED), (tight, 0)):
            for candidate in candidates:
                plates += self.read_candidate(crop, candidate, trace)
            if any(plate.confidence >= enough for plate in plates):
                break
        return sorted(plates, key=lambda plate: -plate.confidence)[:1]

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
