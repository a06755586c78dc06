"""A reading's confidence: that its characters are right, and that it is a plate at all."""

import re
from dataclasses import dataclass
from math import exp

from edge_lpr.types import Box, Image, Plate
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.stages import Candidate, Trace
from edge_lpr.vision.verifier import Verifier

# The log odds that a reading is a plate are the sum of these.
BIAS = -4.0
PER_CHARACTER, FULL_LENGTH = 1.4, 5  # a 1 counts for half: any bar looks like one
IN_FORMAT = 1.5
PER_MARGIN = 3.0  # of the verifier
CROP_MARGIN = 0.5  # for a picture that is given as a plate

OFF_FORMAT = 0.3  # the most confidence that an implausible text gets

# The network lacks I, and most plates draw it just like a 1.
_PERHAPS_I = re.compile(r"^[A-Z]*1+[A-Z]")


@dataclass(frozen=True, slots=True)
class ClassicJudge:
    formats: PlateFormats
    verifier: Verifier | None

    def weigh(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        margin = self._margin(frame, candidate, plate.box)
        text, fits = plate.text, self.formats.matches(plate.text)
        length = min(len(text) - text.count("1") / 2, FULL_LENGTH)
        odds = BIAS + PER_CHARACTER * length + IN_FORMAT * fits + PER_MARGIN * margin
        confidence = plate.confidence / (1 + exp(-odds)) * (1 if fits else self._plausibility(text))
        if trace:
            from edge_lpr.vision.classic import pictures

            caption = (
                f"{text} fits {'a' if fits else 'no'} format. "
                f"Weakest character {plate.confidence:.2f}, "
                f"verifier {margin:+.1f}: confidence {confidence:.2f}"
            )
            pictures.trace_place(trace, caption, frame, plate.box)
        return confidence

    def _margin(self, frame: Image, candidate: Candidate, box: Box) -> float:
        """The verifier knows plates by their surroundings too, and a crop has none."""
        if candidate.box == Box.whole(frame):
            return CROP_MARGIN
        return self.verifier.score(frame, box) if self.verifier else 0.0

    def _plausibility(self, text: str) -> float:
        """What no picture can mend: such texts come from plates that were cut or read wrongly."""
        if self.formats.region or self.formats.patterns:
            return OFF_FORMAT
        # Letters alone are usually a word, and digits alone half a plate.
        return OFF_FORMAT if text.isalpha() or text.isdigit() or _PERHAPS_I.match(text) else 1.0
