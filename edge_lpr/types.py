"""The values that pass between the parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np

    Image: TypeAlias = np.ndarray  # uint8: grey (height, width) or BGR (height, width, 3)
else:
    Image = Any  # so that commands with no pixels never load NumPy


class Box(NamedTuple):
    """An upright rectangle in pixels, from its top left corner."""

    x: int
    y: int
    width: int
    height: int

    @staticmethod
    def whole(image: Image) -> Box:
        return Box(0, 0, image.shape[1], image.shape[0])

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> int:
        return self.width * self.height

    def grown(self, across: int, down: int) -> Box:
        """With so many more pixels on each side. It may leave the frame."""
        return Box(self.x - across, self.y - down, self.width + 2 * across, self.height + 2 * down)

    def intersection(self, other: Box) -> Box:
        """The part that both cover; its area is 0 if they do not meet."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that the other covers."""
        return self.intersection(other).area / max(min(self.area, other.area), 1)


STRICT_THRESHOLD = 0.9  # the confidence that a gate asks for


@dataclass(frozen=True, slots=True)
class Plate:
    text: str  # A-Z and 0-9
    confidence: float  # that the whole text is right: one wrong character is another car
    box: Box
    character_confidences: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Frame:
    image: Image  # grey; nothing writes to it, so any thread may keep it
    time: float  # of capture, in seconds that never jump; video time for a file
    wall_time: float  # of capture, in Unix seconds
    clock_synced: bool = True
    live: bool = True  # False for a replayed file
    connection: int = 0  # changes each time that the source is opened again
    to_colour: Callable[[], Image] | None = None

    def picture(self) -> Image:
        """For people to look at: in colour if the source has it. This costs a conversion."""
        return self.to_colour() if self.to_colour else self.image


Direction: TypeAlias = Literal["approaching", "receding", "left", "right"]


@dataclass(frozen=True, slots=True)
class Visit:
    """One vehicle's stay in view, as far as it is known."""

    id: str  # a UUID
    text: str
    confidence: float
    first_seen: float  # capture times, in Unix seconds
    last_seen: float
    box: Box  # where the plate was last seen
    frame_size: tuple[int, int]  # width, height
    direction: Direction | None = None  # None until it has moved
    frames: int = 1  # in which the plate was read
    # Each text that was read, with the confidences of its surest frames, highest first.
    readings: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    engine: str = "neural"
    standing: bool = False  # not seen to arrive: it was there at a start or a reconnect
    live: bool = True
    clock_synced: bool = True

    def agreeing_frames(self, min_confidence: float) -> int:
        """How many frames read exactly `text` at least this surely."""
        return sum(sure >= min_confidence for sure in self.readings.get(self.text, ()))


class Sighting(NamedTuple):
    """A confirmed visit that is in view, and what this very frame read there."""

    visit: Visit
    plate: Plate


class Snapshot(NamedTuple):
    jpeg: bytes
    box: Box  # the plate, in the picture's own pixels


EventKind: TypeAlias = Literal["confirmed", "updated", "ended"]


@dataclass(frozen=True, slots=True)
class VisitEvent:
    """A visit is confirmed once, updated whenever the vote changes its text, and ended once."""

    kind: EventKind
    visit: Visit
    snapshot: Snapshot | None = None


class VisitListener(Protocol):
    def on_event(self, event: VisitEvent) -> None:
        """Called in order, off the reading loop, whether or not the visit could be saved.

        If the process dies before this returns, the event comes again at the next start.
        """
