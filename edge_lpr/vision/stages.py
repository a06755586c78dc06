"""What each stage of an engine takes and gives. Any locator can feed any reader."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from edge_lpr.types import Box, Image, Plate

# What one character may be, likeliest first, with probabilities. "" is no character at all.
Choices: TypeAlias = Sequence[tuple[str, float]]

# Takes a caption and a picture from each stage, to show why a plate was read or missed.
Trace: TypeAlias = Callable[[str, Image], None]


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box  # inside the frame
    score: float  # 0 to 1
    tilt: float = 0.0  # pixels that the text falls for each pixel to the right


@dataclass(frozen=True, slots=True)
class Reading:
    characters: Sequence[Choices]
    box: Box  # the candidate's, or a tighter one that reading found


class Locator(Protocol):
    def locate(self, frame: Image, trace: Trace | None = None) -> Iterable[Candidate]:
        """Places that may hold a plate, likeliest first."""


class Reader(Protocol):
    def read(
        self, frame: Image, candidate: Candidate, trace: Trace | None = None
    ) -> Reading | None:
        """The characters at a place, or None if there are none."""


class Judge(Protocol):
    def weigh(
        self, frame: Image, candidate: Candidate, plate: Plate, trace: Trace | None = None
    ) -> float:
        """The plate's final confidence. It arrives with that of its weakest character."""
