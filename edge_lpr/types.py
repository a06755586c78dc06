"""The values that pass between the parts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np

Image: TypeAlias = "np.ndarray"  # uint8: grey (height, width) or BGR (height, width, 3)


class Box(NamedTuple):
    """An upright rectangle in pixels, from its top left corner."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> int:
        return self.width * self.height

    def intersection(self, other: Box) -> Box:
        """The part that both cover; its area is 0 if they do not meet."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that the other covers."""
        return self.intersection(other).area / max(min(self.area, other.area), 1)


@dataclass(frozen=True, slots=True)
class Plate:
    text: str  # A-Z and 0-9
    confidence: float  # that the whole text is right: one wrong character is another car
    box: Box
    character_confidences: tuple[float, ...] = ()
