"""A reading's confidence: that its characters are right, and that it is a plate at all."""

import re
from dataclasses import dataclass
from math import exp

from edge_lpr.types import Image, Plate
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.stages import Candidate, Trace
from edge_lpr.vision.verifier import Verifier

# The log odds that a reading is a whole plate are the sum of these.
BIAS = -4.0
PER_CHARACTER, FULL_LENGTH = 1.4, 5  # a 1 counts for half: any bar looks like one
IN_FORMAT, OFF_FORMAT = 1.5, -4.0
ONE_KIND = -4.0  # letters alone are usually a word, and digits alone half a plate
PER_MARGIN = 1.0  # of the verifier

# The network lacks I, and most plates draw it just like a 1.
_PERHAPS_I = re.compile(r"^[A-Z]*1+[A-Z]")


@dataclass(frozen=True, slots=True)
class ClassicJudge:
    formats: PlateFormats
    verifier: Verifier | None

    def weigh(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        margin = self.verifier.score(frame, plate.box) if self.verifier else 0.0
        odds = self._text_odds(plate.text) + PER_MARGIN * margin
        confidence = plate.confidence / (1 + exp(-odds))
        if trace:
            from edge_lpr.vision.classic import pictures

            fits = "fits a format" if self.formats.matches(plate.text) else "fits no format"
            caption = (
                f"{plate.text} {fits}. Weakest character {plate.confidence:.2f}, "
                f"verifier {margin:+.1f}: confidence {confidence:.2f}"
            )
            pictures.trace_place(trace, caption, frame, plate.box)
        return confidence

    def _text_odds(self, text: str) -> float:
        odds = BIAS + PER_CHARACTER * min(len(text) - text.count("1") / 2, FULL_LENGTH)
        if self.formats.matches(text):
            return odds + IN_FORMAT
        if self.formats or _PERHAPS_I.match(text):
            odds += OFF_FORMAT
        return odds + ONE_KIND * (text.isalpha() or text.isdigit())
