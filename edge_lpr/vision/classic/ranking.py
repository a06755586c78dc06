"""Orders a locator's candidates by the HMAX verifier, and drops those that it clearly rejects."""

from dataclasses import dataclass

from edge_lpr.types import Image
from edge_lpr.vision.stages import Candidate, Locator, Trace
from edge_lpr.vision.verifier import Verifier

REJECTED = -1.2  # far below 0, since a candidate is often only part of a plate
PER_SCORE = 2.0  # what the locator's own score is worth, in the verifier's margin
TRUSTED = 2  # the first so many are read whatever their margin


@dataclass(frozen=True, slots=True)
class VerifiedLocator:
    locator: Locator
    verifier: Verifier

    def locate(self, frame: Image, trace: Trace | None = None) -> list[Candidate]:
        kept = []
        for rank, candidate in enumerate(self.locator.locate(frame, trace)):
            margin = self.verifier.score(frame, candidate.box)
            if rank < TRUSTED or margin > REJECTED:
                kept.append((margin + PER_SCORE * candidate.score, candidate))
            elif trace:
                from edge_lpr.vision.classic import pictures

                caption = f"Candidate {rank + 1}: rejected by the verifier ({margin:+.1f})"
                pictures.trace_place(trace, caption, frame, candidate.box)
        return [candidate for _, candidate in sorted(kept, key=lambda entry: -entry[0])]
