"""The loop, and the one place that wires the parts together."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing

from edge_lpr.config import Config
from edge_lpr.errors import SettingError
from edge_lpr.outputs.hub import Outputs
from edge_lpr.recorder import Recorder
from edge_lpr.sources.live import LiveSource
from edge_lpr.sources.open import connect, is_live, open_file
from edge_lpr.status import Health, Status
from edge_lpr.store.database import StoreError
from edge_lpr.store.lock import sole_service
from edge_lpr.supervision import Heartbeat, notify
from edge_lpr.types import Frame, VisitListener
from edge_lpr.visits.tracker import Tracker
from edge_lpr.visits.watcher import ReadsPlates, Watcher

_TURN_S = 0.25  # the loop comes round this often when no frame does

Frames = Iterable[Frame | None]


def run_service(
    config: Config,
    reader: ReadsPlates | None = None,
    *,
    stop: threading.Event | None = None,
    status: Status | None = None,
    listeners: Sequence[VisitListener] = (),
    show_plates: bool = False,
    show_progress: Callable[[Frames, int], AbstractContextManager[Frames]] | None = None,
) -> Health:
    """Runs until a file ends or `stop` is set. `listeners` hear of visits as the outputs do."""
    status, stop, live = status or Status(), stop or threading.Event(), is_live(config.source)
    show_plates = show_plates or config.store.plates_in_journal
    reader = reader or config.reader.build()
    recorder = Recorder(config, status, live=live, show_plates=show_plates)
    with ExitStack() as parts:
        video = None if live else parts.enter_context(closing(open_file(config.source)))
        parts.enter_context(sole_service(config.data_dir))
        outputs = parts.enter_context(Outputs(config, live, status, recorder.note))
        resumed = recorder.start([outputs, *listeners])
        parts.callback(recorder.stop)
        if config.web:
            parts.enter_context(_page(config, status))
        tracker = Tracker(config.visits, config.reader.engine, resumed)
        watcher = Watcher(reader, config.scene, tracker)
        parts.callback(lambda: recorder.submit(watcher.finish(resumable=live)))
        source = None if video else parts.enter_context(_live_source(config, status))
        frames: Frames = video.frames() if video else _newest_frames(source)
        if video and show_progress:
            frames = parts.enter_context(show_progress(frames, video.frame_count))
        notify("READY=1")  # before any frame: a unit with a dead camera still has to start
        parts.callback(notify, "STOPPING=1")
        heartbeat = Heartbeat(status)
        for frame in frames:
            if stop.is_set():
                break
            if frame:
                _handle(frame, watcher, outputs, recorder, status)
            heartbeat.beat(stuck=recorder.is_stuck or bool(source and source.is_stuck))
    if recorder.unsaved:
        raise StoreError(f"{recorder.unsaved} of the visits could not be saved")
    return status.health()


def _handle(
    frame: Frame, watcher: Watcher, outputs: Outputs, recorder: Recorder, status: Status
) -> None:
    step = watcher.see(frame)
    try:
        if step.read_seconds is not None:
            outputs.on_frame(frame, step.sightings)  # first: the gate waits for nothing
    finally:
        recorder.submit(step.changes)
    status.show(frame, step.plates, step.read_seconds)


def _live_source(config: Config, status: Status) -> LiveSource:
    source = config.source
    return LiveSource(lambda: connect(source), str(source.url), status, source.rotation)


def _newest_frames(source: LiveSource | None) -> Iterator[Frame | None]:
    while source:
        yield source.take(_TURN_S)


def _page(config: Config, status: Status) -> AbstractContextManager[object]:
    try:
        from edge_lpr.web.server import Page
    except ModuleNotFoundError as error:
        raise SettingError(
            f"[web] needs {error.name}: run pip install '.[web]' in the edge-lpr checkout"
        ) from None
    return Page(config, status)
