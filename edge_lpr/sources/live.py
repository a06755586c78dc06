"""Keeps a live source open for ever, and holds its newest frame."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Self

from edge_lpr.sources.capture import Capture, SourceError, SourceSetupError
from edge_lpr.status import Status
from edge_lpr.types import Frame

log = logging.getLogger(__name__)

Connect = Callable[[], Generator[Capture, None, None]]

RETRY_S = 1.0
SILENT_S = 8.0
STUCK_S = 45.0  # longer than all of one attempt's deadlines together


class LiveSource:
    """Capture has its own thread, so it never waits for reading. Unread frames are dropped."""

    def __init__(self, connect: Connect, name: str, status: Status, rotation: int = 0) -> None:
        self._connect, self._name, self._status, self._rotation = connect, name, status, rotation
        self._arrived = threading.Condition()
        self._newest: Frame | None = None
        self._fatal: SourceSetupError | None = None
        self._failing = False
        self._progress = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(timeout=2)  # it may be waiting for a dead camera; stopping must not

    @property
    def is_stuck(self) -> bool:
        """True if a call has hung inside a driver, which only a restart can end."""
        return time.monotonic() - self._progress > STUCK_S

    def take(self, timeout: float) -> Frame | None:
        """The newest frame that has not been taken, or None if none comes in time."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest or self._fatal, timeout)
            frame, self._newest = self._newest, None
        if self._fatal:
            raise self._fatal
        if frame is None and not self._failing and time.monotonic() - self._progress > SILENT_S:
            self._fail("no frames are coming")
        return frame

    def _run(self) -> None:
        for connection in itertools.count():
            try:
                self._capture(connection)
            except SourceSetupError as error:
                with self._arrived:
                    self._fatal = SourceSetupError(f"{self._name}: {error}")
                    self._arrived.notify()
                return
            except SourceError as error:
                self._fail(str(error))
            except Exception as error:  # its text may hold the URL's password
                self._fail(f"unexpected {type(error).__name__}")
            self._progress = time.monotonic()
            if self._stop.wait(RETRY_S):
                return

    def _capture(self, connection: int) -> None:
        with closing(self._connect()) as captures:
            for count, capture in enumerate(captures):
                if self._stop.is_set():
                    return
                frame = capture.turned(self._rotation).stamped(connection)
                self._progress = time.monotonic()
                if self._failing or count == 0:
                    self._failing = False
                    self._status.report("source", None)
                    log.info("reading %s at %dx%d", self._name, *frame.image.shape[::-1])
                with self._arrived:
                    self._newest = frame
                    self._arrived.notify()

    def _fail(self, problem: str) -> None:
        self._failing = True
        self._status.report("source", f"{self._name}: {problem}; retrying")
