"""One frame's way from pixels to visits: zone, stillness, reading, tracking."""

import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from edge_lpr.config import SceneConfig
from edge_lpr.types import Frame, Image, Plate, Sighting
from edge_lpr.vision.pixels import cut
from edge_lpr.visits.stillness import GRID, Stillness
from edge_lpr.visits.track import Change
from edge_lpr.visits.tracker import Tracker
from edge_lpr.visits.zone import Zone


class ReadsPlates(Protocol):
    def read(self, frame: Image, /) -> list[Plate]: ...


class Step(NamedTuple):
    plates: Sequence[Plate]  # in view: for a skipped frame, those of the last one read
    sightings: Sequence[Sighting]
    changes: Sequence[Change]
    read_seconds: float | None  # None if the frame was skipped


class Watcher:
    def __init__(self, reader: ReadsPlates, scene: SceneConfig, tracker: Tracker) -> None:
        self._reader, self._scene, self._tracker = reader, scene, tracker
        self._view: tuple[int, tuple[int, ...]] | None = None
        self._plates: list[Plate] = []

    def see(self, frame: Frame) -> Step:
        if self._view != (frame.connection, frame.image.shape):
            self._view = (frame.connection, frame.image.shape)
            self._zone = Zone(self._scene, frame.image.shape[1], frame.image.shape[0])
            self._stillness = Stillness(self._zone.watched(*GRID))
        image = cut(frame.image, self._zone.bounds)
        if self._scene.skip_still and not self._stillness.should_read(
            image, frame.time, anyway=self._tracker.wants_frames(frame.time)
        ):
            self._tracker.repeat(frame)
            return Step(self._plates, (), self._tracker.take_changes(), None)
        began = time.perf_counter()
        self._plates = self._zone.keep(self._reader.read(image))
        read_seconds = time.perf_counter() - began
        sightings = self._tracker.update(frame, self._plates)
        return Step(self._plates, sightings, self._tracker.take_changes(), read_seconds)

    def finish(self, *, resumable: bool) -> list[Change]:
        self._tracker.finish(resumable=resumable)
        return self._tracker.take_changes()
