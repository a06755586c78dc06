"""What systemd and `doctor` hear from the service: sd_notify(3), and a health file."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from edge_lpr.status import Status

HEALTH_FILE = "health.json"
_EVERY_S = 5.0


def notify(message: str) -> None:
    """Does nothing outside systemd."""
    address = os.environ.get("NOTIFY_SOCKET", "")
    if address.startswith(("/", "@")):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, suppress(OSError):
            manager.settimeout(0.1)
            target = "\0" + address[1:] if address.startswith("@") else address
            manager.sendto(message.encode(errors="replace"), target)


class Heartbeat:
    """The reading loop calls `beat` at each turn, so a loop that hangs starves the watchdog."""

    def __init__(self, status: Status) -> None:
        self._status = status
        watchdog_s = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
        self._interval = min(watchdog_s / 4, _EVERY_S) if watchdog_s else _EVERY_S
        self._folder = os.environ.get("RUNTIME_DIRECTORY")  # in memory: no wear on the card
        self._due = 0.0

    def beat(self, *, stuck: bool) -> None:
        """A lost camera is no reason to restart, but a thread that is `stuck` is."""
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + self._interval
        health = self._status.health()
        summary = "; ".join(f"{part}: {problem}" for part, problem in health.problems.items())
        summary = summary or f"{health.frames_per_second:g} frames/s, {health.visits} visits"
        notify(f"{'' if stuck else 'WATCHDOG=1'}\nSTATUS={' '.join(summary.split())}".lstrip())
        if self._folder:
            with suppress(OSError):
                draft = Path(self._folder, f"{HEALTH_FILE}.draft")
                draft.write_bytes(msgspec.json.encode(health))
                draft.replace(draft.with_name(HEALTH_FILE))
