"""Scores a reader on labelled pictures.

Right: a returned text equals a labelled one, with O and 0 taken as the same.
Misread: a labelled plate is missed in a picture for which an unlabelled text was returned.
False plate: anything returned for a picture that is labelled as having no plate.
Stray: any other returned text that matches no label.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Protocol

from edge_lpr.images import load_image
from edge_lpr.similar import zero_for_o
from edge_lpr.types import Image, Plate
from edge_lpr.vision.pipeline import SAME_PLACE
from model_build.dataset import Example, Label


class AnyReader(Protocol):
    """A `PlateReader` or a `Pipeline`."""

    def read(self, frame: Image, /) -> list[Plate]: ...

    def read_crop(self, crop: Image, /) -> list[Plate]: ...


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a reader returned for one picture."""

    example: Example
    plates: tuple[Plate, ...]
    cpu_seconds: float = 0.0

    @property
    def labelled(self) -> list[Label]:
        return [label for label in self.example.plates if label.text]

    @property
    def missed(self) -> list[Label]:
        returned = {zero_for_o(plate.text) for plate in self.plates}
        return [label for label in self.labelled if zero_for_o(label.text or "") not in returned]

    @property
    def unlabelled(self) -> list[Plate]:
        """Returned plates that match no label, but for those at a box whose text is unknown."""
        texts = {zero_for_o(label.text or "") for label in self.labelled}
        unknown = [label.box for label in self.example.plates if label.box and not label.text]
        return [
            plate
            for plate in self.plates
            if zero_for_o(plate.text) not in texts
            and not any(plate.box.overlap(box) > SAME_PLACE for box in unknown)
        ]


@dataclass(frozen=True, slots=True)
class Score:
    outcomes: tuple[Outcome, ...]

    @property
    def labelled(self) -> int:
        return sum(len(outcome.labelled) for outcome in self.outcomes)

    @property
    def right(self) -> int:
        return self.labelled - sum(len(outcome.missed) for outcome in self.outcomes)

    @property
    def share_right(self) -> float:
        return self.right / max(self.labelled, 1)

    @property
    def misread(self) -> int:
        return sum(len(outcome.missed) for outcome in self.outcomes if outcome.unlabelled)

    @property
    def false_plates(self) -> int:
        return sum(len(outcome.plates) for outcome in self.outcomes if not outcome.example.plates)

    @property
    def stray(self) -> int:
        return sum(len(outcome.unlabelled) for outcome in self.outcomes if outcome.labelled)

    @property
    def median_cpu_ms(self) -> float:
        return 1000 * median([outcome.cpu_seconds for outcome in self.outcomes] or [0])

    def summary(self) -> dict[str, float]:
        return {
            "images": len(self.outcomes),
            "labelled": self.labelled,
            "right": self.right,
            "misread": self.misread,
            "stray": self.stray,
            "false_plates": self.false_plates,
            "median_cpu_ms": round(self.median_cpu_ms, 2),
        }

    def __str__(self) -> str:
        return (
            f"{self.right}/{self.labelled} right ({self.share_right:.1%}), {self.misread} misread, "
            f"{self.stray} stray, {self.false_plates} false"
        )


def evaluate(reader: AnyReader, examples: Iterable[Example], cropped: bool = False) -> Score:
    """Reads each picture as `edge-lpr read` would."""
    read = reader.read_crop if cropped else reader.read
    outcomes = []
    for example in examples:
        image = load_image(example.path, grey=True)
        started = time.process_time()
        plates = read(image)
        outcomes.append(Outcome(example, tuple(plates), time.process_time() - started))
    return Score(tuple(outcomes))
