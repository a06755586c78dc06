"""What the service is doing now. The loop only stores references; onlookers do the work."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from edge_lpr.types import Frame, Plate

log = logging.getLogger(__name__)


class View(NamedTuple):
    frame: Frame
    plates: Sequence[Plate]


@dataclass(frozen=True, slots=True)
class Health:
    ok: bool
    problems: dict[str, str]  # by part: "source", "store", "mqtt", ...
    notices: dict[str, str]  # worth knowing, but no fault
    uptime_s: float
    frames: int
    frames_read: int  # the others were still, and skipped
    frames_per_second: float
    read_ms: float | None
    last_frame_age_s: float | None
    clock_synced: bool | None
    visits: int  # since the start


class Status:
    """Safe to read and to report to from any thread."""

    def __init__(self) -> None:
        self.view: View | None = None  # the newest frame
        self.frames = self.frames_read = self.visits = 0
        self._started = time.monotonic()
        self._arrivals: deque[float] = deque(maxlen=30)
        self._read_seconds: deque[float] = deque(maxlen=30)
        self._problems: dict[str, str] = {}
        self._notices: dict[str, str] = {}

    def show(self, frame: Frame, plates: Sequence[Plate], read_seconds: float | None) -> None:
        self.view = View(frame, plates)
        self.frames += 1
        self._arrivals.append(time.monotonic())
        if read_seconds is not None:
            self.frames_read += 1
            self._read_seconds.append(read_seconds)

    def report(self, part: str, problem: str | None) -> None:
        """Sets a part's problem, or clears it with None. Only a change is logged."""
        if problem is None:
            if self._problems.pop(part, None) is not None:
                log.info("%s: working again", part)
        elif self._problems.get(part) != problem:
            self._problems[part] = problem
            log.error("%s: %s", part, problem)

    def notice(self, part: str, message: str) -> None:
        if self._notices.get(part) != message:
            self._notices[part] = message
            log.warning("%s: %s", part, message)

    def health(self) -> Health:
        now = time.monotonic()
        arrivals, reads, problems = list(self._arrivals), list(self._read_seconds), self._problems
        rate = (len(arrivals) - 1) / (now - arrivals[0]) if len(arrivals) > 1 else 0.0
        return Health(
            ok=not problems,
            problems=dict(problems),
            notices=dict(self._notices),
            uptime_s=round(now - self._started, 1),
            frames=self.frames,
            frames_read=self.frames_read,
            frames_per_second=round(rate, 1),
            read_ms=round(1000 * sum(reads) / len(reads), 2) if reads else None,
            last_frame_age_s=round(now - arrivals[-1], 1) if arrivals else None,
            clock_synced=self.view.frame.clock_synced if self.view else None,
            visits=self.visits,
        )
