"""The one object that the service talks to: it joins the lists, the gate and the messages."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Self

from edge_lpr.config import Config
from edge_lpr.errors import SettingError
from edge_lpr.outputs.dispatch import Dispatch
from edge_lpr.outputs.gate import OPENED, TOO_FEW_FRAMES, Gate
from edge_lpr.outputs.messages import compose
from edge_lpr.outputs.relay import Relay
from edge_lpr.outputs.settings import EventName, GateSettings
from edge_lpr.status import Status
from edge_lpr.store.database import StoreError
from edge_lpr.store.lists import ListName
from edge_lpr.store.live_lists import LiveLists, WatchHit
from edge_lpr.types import Frame, Sighting, Snapshot, Visit, VisitEvent

log = logging.getLogger(__name__)

CHECK_LISTS_EVERY_S = 0.25
WAIT_FOR_RECORDER_S = 2.0


@dataclass(slots=True)
class _InView:
    """A visit that this process has seen. Times are of capture, on the monotonic clock."""

    arrived: float
    seen: float
    gate: str | None = None
    watch: str = ""
    announced: threading.Event = field(default_factory=threading.Event)


class Outputs:
    """Hears of frames, without blocking, and of visits. `note` keeps a remark in the log."""

    def __init__(
        self, config: Config, live: bool, status: Status, note: Callable[[str, str, str], None]
    ) -> None:
        self._config, self._live, self._status, self._note = config, live, status, note
        self._lists = LiveLists(config.data_dir)
        self._in_view: dict[str, _InView] = {}
        self._first_wall_time: float | None = None
        self._clock_offset = 0.0  # the newest frame's monotonic time, less its wall time
        self._gate: Gate | None = None
        self._relay: Relay | None = None
        self._dispatch: Dispatch | None = None
        self._errands = ThreadPoolExecutor(1, "gate-log")  # what the reading loop must not wait for
        self._stopping = threading.Event()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._keep_lists_fresh(cleanup)
            if self._config.mqtt or self._config.webhooks:
                self._dispatch = Dispatch(self._config, self._status)
                self._dispatch.start()
                cleanup.callback(self._dispatch.close)
            cleanup.enter_context(self._errands)
            if self._config.gate:
                self._arm_gate(self._config.gate, cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def on_frame(self, frame: Frame, sightings: Sequence[Sighting]) -> None:
        captured = frame.time if frame.live else time.monotonic()
        self._clock_offset = captured - frame.wall_time
        if self._first_wall_time is None:
            self._first_wall_time = frame.wall_time
        for visit, _ in sightings:
            if visit.id not in self._in_view:
                self._in_view[visit.id] = _InView(captured, captured)
            self._in_view[visit.id].seen = captured
        if self._gate:
            self._gate.on_frame(frame, sightings)

    def on_event(self, event: VisitEvent) -> None:
        visit = event.visit
        state = self._in_view.get(visit.id) or self._glimpsed(event)
        hits = self._lists.watch_hits(visit.text, self._config.watch.near)
        self._note_watch_hits(visit, hits, state)
        happened = gate = None
        if state:
            times = {"confirmed": state.arrived, "updated": state.seen, "ended": time.monotonic()}
            happened, gate = times[event.kind], state.gate
        self._send(event.kind, visit, happened, hits, gate, event.snapshot)
        if state:
            state.announced.set()
        if event.kind == "ended":
            self._in_view.pop(visit.id, None)
            if self._gate:
                self._gate.forget(visit.id)

    def _glimpsed(self, event: VisitEvent) -> _InView | None:
        """A fast car is confirmed after it has gone. Any other unseen visit is an earlier run's."""
        visit, since = event.visit, self._first_wall_time
        captured = visit.last_seen + self._clock_offset
        if event.kind != "confirmed" or since is None or visit.first_seen < since:
            return None
        if captured > time.monotonic():  # from before the clock was set back
            return None
        self._in_view[visit.id] = _InView(captured, captured)
        if self._gate:
            self._decided(visit, f"shut: {TOO_FEW_FRAMES}")
        return self._in_view[visit.id]

    def _arm_gate(self, settings: GateSettings, cleanup: ExitStack) -> None:
        if self._config.reader.engine != "neural":
            raise SettingError(
                f"the {self._config.reader.engine} engine is not sure enough to open a gate: "
                "use the neural engine, or remove [gate]"
            )
        if self._live or settings.allow_replay:  # else the pin is left to whoever has it
            self._relay = Relay(settings)
            cleanup.callback(self._relay.close)
            if not self._live:
                cleanup.callback(self._relay.wait)
        masks = self._config.scene.masks
        self._gate = Gate(settings, self._lists, masks, self._pulse, self._decided)

    def _pulse(self, frame: Frame) -> None:
        assert self._relay
        if not frame.live:
            self._relay.wait()  # a file runs faster than life, and its pulses would merge
        self._relay.pulse()

    def _decided(self, visit: Visit, decision: str) -> None:
        state = self._in_view[visit.id]
        state.gate = decision
        self._note(visit.id, "gate", decision)
        self._errands.submit(log.info, "gate, %s: %s", self._name(visit), decision)
        if decision == OPENED and self._dispatch:
            self._errands.submit(self._send_opening, visit, state, time.monotonic())

    def _send_opening(self, visit: Visit, state: _InView, opened: float) -> None:
        state.announced.wait(WAIT_FOR_RECORDER_S)  # "confirmed" goes first
        hits = self._lists.watch_hits(visit.text, self._config.watch.near)
        self._send("gate", visit, opened, hits, OPENED)

    def _send(
        self,
        event: EventName,
        visit: Visit,
        happened: float | None,
        hits: Sequence[WatchHit],
        gate: str | None,
        snapshot: Snapshot | None = None,
    ) -> None:
        if self._dispatch is None:
            return
        listed = self._lists.find(ListName.allow, visit.text)
        message = compose(
            event,
            visit,
            unit_id=self._config.unit_id,
            happened=happened,
            allowed_note=listed[0].note if listed and listed[1] == "valid" else None,
            watch_hits=hits,
            gate=gate,
        )
        self._dispatch.send(visit, message, snapshot.jpeg if snapshot else None)

    def _note_watch_hits(
        self, visit: Visit, hits: Sequence[WatchHit], state: _InView | None
    ) -> None:
        remark = "; ".join(
            f"{'near' if hit.near else 'exact'} {hit.plate} {hit.note}".strip() for hit in hits
        )
        if remark == (state.watch if state else ""):
            return
        if state:
            state.watch = remark
        self._note(visit.id, "watch", remark)
        if hits:
            log.warning(
                "watch list, %s: %s", self._name(visit), "near" if hits[0].near else "exact"
            )

    def _name(self, visit: Visit) -> str:
        plate = f" ({visit.text})" if self._config.store.plates_in_journal else ""
        return f"visit {visit.id}{plate}"

    def _keep_lists_fresh(self, cleanup: ExitStack) -> None:
        def check() -> None:
            self._lists.refresh()
            self._status.report("lists", self._lists.problem)
            try:
                self._lists.save_expiry(urgently=self._stopping.is_set())
            except StoreError as error:
                self._status.notice("lists", f"could not mark an entry as expired: {error}")

        def keep_checking() -> None:
            while not self._stopping.wait(CHECK_LISTS_EVERY_S):
                check()
            check()

        check()
        thread = threading.Thread(target=keep_checking, name="lists", daemon=True)
        thread.start()
        cleanup.callback(thread.join)
        cleanup.callback(self._stopping.set)
