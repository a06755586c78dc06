"""Takes visits off the reading loop: makes the snapshot, saves it, then tells the outputs."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from edge_lpr.config import Config
from edge_lpr.images import encode_jpeg
from edge_lpr.status import Status
from edge_lpr.store.keeper import Keeper
from edge_lpr.types import Box, Snapshot, Visit, VisitEvent, VisitListener
from edge_lpr.vision.pixels import cut
from edge_lpr.visits.track import Change, Shot

log = logging.getLogger(__name__)

SNAPSHOT_SIDE = 1920  # a larger frame is cut round the plate, never shrunk, to stay sharp
SNAPSHOT_QUALITY = 88
MAX_JOBS = 10_000
MAX_FRAMES = 32  # held for their snapshots
STUCK_S = 600.0  # erasing rewrites the whole log, which is slow on an SD card
STOP_S = 12.0


class Recorder:
    def __init__(self, config: Config, status: Status, *, live: bool, show_plates: bool) -> None:
        self._status, self._live, self._show_plates = status, live, show_plates
        self._keeper = Keeper(config.data_dir, config.store, status)
        self._listeners: Sequence[VisitListener] = ()
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._progress = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    @property
    def is_stuck(self) -> bool:
        return time.monotonic() - self._progress > STUCK_S

    @property
    def unsaved(self) -> int:
        return self._keeper.unsaved

    def start(self, listeners: Sequence[VisitListener]) -> list[Visit]:
        """Finishes what the last run left undone, and gives the visits that may still go on."""
        self._listeners, resumed = listeners, []
        for record in self._keeper.open():
            visit = record.as_visit()
            if record.unsent:
                self._put(partial(self._record, Change(record.unsent, visit)))
            if self._live and visit.live and not record.ended:
                resumed.append(visit)
            elif not record.ended:
                self._put(partial(self._record, Change("ended", visit)))
        self._thread.start()
        return resumed

    def stop(self) -> None:
        self._jobs.put(None)
        self._thread.join(STOP_S if self._live else None)

    def submit(self, changes: Iterable[Change]) -> None:
        """Never waits if the source is live. A file can wait, and so loses nothing."""
        for change in changes:
            while not self._live and self._jobs.qsize() >= MAX_FRAMES:
                time.sleep(0.01)
            if change.shot and self._jobs.qsize() >= MAX_FRAMES:
                change = replace(change, shot=None)
                self._status.notice("recorder", "the disk fell behind, and pictures were dropped")
            self._put(partial(self._record, change))

    def note(self, visit_id: str, key: str, text: str) -> None:
        """Keeps a remark, such as the gate's decision, with a visit. It never waits."""
        job = partial(self._keeper.note, visit_id, key, text)
        if threading.current_thread() is self._thread:
            job()  # a listener's, which a queue would put after the visit's end
        else:
            self._put(job)

    def _put(self, job: Callable[[], None]) -> None:
        if self._jobs.qsize() < MAX_JOBS:
            self._jobs.put(job)
        else:
            self._status.notice("recorder", "the disk stopped answering, and visits were lost")

    def _run(self) -> None:
        while True:
            self._attempt(self._keeper.tend)
            self._progress = time.monotonic()
            try:
                job = self._jobs.get(timeout=1)
            except queue.Empty:
                continue
            self._attempt(job or self._keeper.close)
            if job is None:
                return

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:  # one bad visit must not stop the rest from being saved
            log.exception("the recorder failed")
            self._status.notice("recorder", f"unexpected {type(error).__name__}: see the journal")

    def _record(self, change: Change) -> None:
        visit, kind = change.visit, change.kind
        snapshot = take_snapshot(change.shot) if change.shot else None
        if self._keeper.save(visit, kind, snapshot) and kind:
            self._announce(VisitEvent(kind, visit, self._keeper.snapshot(visit.id)))
        if kind:
            self._keeper.sent(visit.id)

    def _announce(self, event: VisitEvent) -> None:
        visit = event.visit
        self._status.visits += event.kind == "confirmed"
        if event.kind != "ended":
            plate = f": {visit.text} ({visit.confidence:.2f})" if self._show_plates else ""
            log.info("visit %s %s%s", visit.id, event.kind, plate)
        for listener in self._listeners:
            self._attempt(partial(listener.on_event, event))


def take_snapshot(shot: Shot) -> Snapshot:
    picture, plate = shot.frame.picture(), shot.plate.box
    rows, columns = picture.shape[:2]
    width = min(columns, max(SNAPSHOT_SIDE, 2 * plate.width))
    height = min(rows, SNAPSHOT_SIDE)
    x = min(max(round(plate.centre[0] - width / 2), 0), columns - width)
    y = min(max(round(plate.centre[1] - height / 2), 0), rows - height)
    jpeg = encode_jpeg(cut(picture, Box(x, y, width, height)), SNAPSHOT_QUALITY)
    return Snapshot(jpeg, plate._replace(x=plate.x - x, y=plate.y - y))
