"""One plate, followed from frame to frame."""

from __future__ import annotations

import math
import uuid
from dataclasses import dataclass
from typing import NamedTuple

from edge_lpr.types import Box, Direction, EventKind, Frame, Image, Plate, Visit
from edge_lpr.visits.vote import Vote

PARKED_AFTER_S = 1.0
STEADY_S = 0.45
LIKELY, SURE = 0.8, 0.9
_KEPT_SHOTS = 3


class Shot(NamedTuple):
    """A frame that could become the visit's snapshot."""

    frame: Frame
    plate: Plate

    @property
    def quality(self) -> float:
        return self.plate.confidence**2 * math.sqrt(self.plate.box.width)


@dataclass(frozen=True, slots=True)
class Change:
    """Something to save. With a `kind`, it is also an event for the outputs."""

    kind: EventKind | None
    visit: Visit
    shot: Shot | None = None  # only if it is better than the last one given


class Track:
    def __init__(self, plate: Plate, now: float, engine: str, before: Image | None = None) -> None:
        self.id = str(uuid.uuid4())
        self.engine = engine
        self.vote = Vote()
        self.announced: str | None = None  # the text last given out; None until confirmed
        self.standing = False
        self.before = before  # the scene shortly before it came
        self.first_read = self.last_read = self.last_present = self.resting_since = now
        self.first_box = self.box = self.resting_box = plate.box
        self._velocity = (0.0, 0.0)  # pixels a second
        self.last_image: Image | None = None
        self.was_replaced = False  # another plate has been read in its place
        self.rest_is_saved = False
        self.companions: set[str] = set()  # the ids of tracks that shared a frame with it
        self.last_look = now
        self.misses = 0  # frames in a row that were read without finding it
        self._steady_since = now
        self._first_seen = self._last_seen = 0.0
        self._synced = self._live = True
        self._frame_size = (0, 0)
        self._direction: Direction | None = None
        self._shots: dict[str, Shot] = {}
        self._given: tuple[str, float] = ("", 0.0)  # the text and quality of the saved snapshot

    @classmethod
    def resumed(cls, visit: Visit, now: float) -> Track:
        """A visit that was open when the service stopped."""
        plate = Plate(visit.text, visit.confidence, visit.box)
        track = cls(plate, now, visit.engine)
        track.id, track.announced = visit.id, visit.text
        for _ in range(min(visit.frames, 10)):
            track.vote.add(plate)
        track.vote.frames = visit.frames
        track.resting_since = now - max(visit.last_seen - visit.first_seen, PARKED_AFTER_S)
        track._first_seen, track._last_seen = visit.first_seen, visit.last_seen
        track._synced, track._live = visit.clock_synced, visit.live
        track._frame_size, track._direction = visit.frame_size, visit.direction
        track._given = (visit.text, math.inf)
        return track

    @property
    def rested_s(self) -> float:
        """For how long it had stood in one place when it was last read."""
        return self.last_read - self.resting_since

    @property
    def is_parked(self) -> bool:
        return self.rested_s >= PARKED_AFTER_S

    @property
    def is_sure(self) -> bool:
        return self.vote.frames_as_sure_as(SURE) >= 3

    @property
    def is_credible(self) -> bool:
        """Every frame is a new chance to take a badge or a grille for a plate, but such
        readings are doubtful, and they flicker.
        """
        is_steady = self.last_read - self._steady_since >= STEADY_S
        return is_steady or self.vote.confidence >= LIKELY

    def expected_centre(self, now: float) -> tuple[float, float]:
        (x, y), unread = self.box.centre, now - self.last_read
        return x + self._velocity[0] * unread, y + self._velocity[1] * unread

    def add(self, frame: Frame, plate: Plate) -> None:
        if not self.vote.frames:
            self._first_seen, self._synced = frame.wall_time, frame.clock_synced
        if self.misses > 1:
            self._steady_since = frame.time
        self.misses = 0
        self.vote.add(plate)
        self._move_to(plate.box, frame.time)
        self.last_image = frame.image
        self._live, self._frame_size = frame.live, (frame.image.shape[1], frame.image.shape[0])
        self._consider(Shot(frame, plate))
        self.stay(frame)

    def stay(self, frame: Frame) -> None:
        """The plate is in this frame, whether it was read or the frame was just the same."""
        self.last_read = self.last_present = frame.time
        # A clock that is set back must not end a visit before it began.
        self._last_seen = max(frame.wall_time, self._last_seen)

    def interrupt(self, now: float) -> None:
        """The source is back after a gap, which does not count as time out of view."""
        self.resting_since = now - self.rested_s
        self.last_read = self.last_present = now
        self.standing = True

    def absorb(self, other: Track) -> None:
        """Takes over a later track that has turned out to be the same plate."""
        for text, confidences in other.vote.readings.items():
            for confidence in confidences:
                self.vote.add(Plate(text, confidence, other.box))
        for shot in other._shots.values():
            self._consider(shot)
        self._move_to(other.box, other.last_read)
        self.last_image, self._last_seen = other.last_image, max(self._last_seen, other._last_seen)
        self.last_read = self.last_present = other.last_read

    def visit(self) -> Visit:
        return Visit(
            id=self.id,
            text=self.vote.text,
            confidence=self.vote.confidence,
            first_seen=self._first_seen,
            last_seen=self._last_seen,
            box=self.box,
            frame_size=self._frame_size,
            direction=self._direction,
            frames=self.vote.frames,
            readings=self.vote.readings,
            engine=self.engine,
            standing=self.standing,
            live=self._live,
            clock_synced=self._synced,
        )

    def change(self, kind: EventKind | None) -> Change:
        self.announced = self.vote.text
        return Change(kind, self.visit(), self._better_shot())

    def _move_to(self, box: Box, now: float) -> None:
        if not is_same_place(self.resting_box, box):
            self.resting_box, self.resting_since, self.rest_is_saved = box, now, False
        if (passed := now - self.last_read) > 0:
            (x0, y0), (x1, y1) = self.box.centre, box.centre
            self._velocity = ((x1 - x0) / passed, (y1 - y0) / passed)
        self.box, self.was_replaced = box, False
        self._direction = direction_between(self.first_box, box) or self._direction

    def _consider(self, shot: Shot) -> None:
        rival = self._shots.get(shot.plate.text)
        if rival is None or shot.quality > rival.quality:
            self._shots[shot.plate.text] = shot
        if len(self._shots) > _KEPT_SHOTS:
            del self._shots[min(self._shots, key=self._rank)]

    def _rank(self, text: str) -> tuple[bool, float]:
        return text == self.vote.text, self._shots[text].quality

    def _better_shot(self) -> Shot | None:
        """A frame that read the voted text beats any that did not."""
        if not self._shots:
            return None
        shot = self._shots[max(self._shots, key=self._rank)]
        text, quality = self._given
        if (shot.plate.text == self.vote.text, shot.quality) <= (
            text == self.vote.text,
            1.03 * quality,
        ):
            return None
        self._given = (shot.plate.text, shot.quality)
        return shot


def is_same_place(first: Box, second: Box) -> bool:
    """Within the jitter of a box round a plate that stands still."""
    shift = math.dist(first.centre, second.centre)
    return shift <= 0.15 * first.width and abs(second.width - first.width) <= 0.2 * first.width


def direction_between(first: Box, last: Box) -> Direction | None:
    """None until a plate has moved by its own width, or grown or shrunk by about a fifth."""
    (x0, y0), (x1, y1) = first.centre, last.centre
    width = max((first.width + last.width) / 2, 1)
    sideways = (x1 - x0) / width
    # Seen from above the road, a car that comes closer also moves down the frame.
    closer = 5.5 * math.log(max(last.width, 1) / max(first.width, 1)) + (y1 - y0) / width
    if abs(closer) >= max(1, abs(sideways) / 2):
        return "approaching" if closer > 0 else "receding"
    if abs(sideways) >= max(1, 2 * abs(closer)):
        return "right" if sideways > 0 else "left"
    return None
