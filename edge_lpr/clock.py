"""The wall clock, which on a Pi may be wrong until it has synced, and may jump."""

import ctypes
import functools
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

TIMESYNCD_FLAG = Path("/run/systemd/timesync/synchronized")
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
_TIMEX_BYTES = 512  # more than any platform's struct timex


def clock_is_synced() -> bool:
    """Asks the kernel, which hears from any NTP client; failing that, systemd-timesyncd."""
    adjtimex = getattr(_libc(), "adjtimex", None)
    # A zeroed struct has no mode bits, so the call only reads.
    state = adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) if adjtimex else -1
    return TIMESYNCD_FLAG.exists() if state < 0 else state != _TIME_ERROR


def iso_time(unix_seconds: float) -> str:
    """ISO 8601 in the local time zone, with its offset."""
    zone = _zone(time.localtime(unix_seconds).tm_gmtoff)
    return datetime.fromtimestamp(unix_seconds, zone).isoformat("T", "milliseconds")


@functools.cache
def _zone(offset_s: int) -> timezone:
    return timezone(timedelta(seconds=offset_s))


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


class ClockWatch:
    """Trusts the wall clock while it is synced, unless it has jumped since it first was."""

    JUMP_S = 60.0

    def __init__(self) -> None:
        self.is_trusted = False
        self._offset: float | None = None
        self._has_jumped = False

    def check(self) -> None:
        offset, synced = time.time() - time.monotonic(), clock_is_synced()
        if self._offset is not None:
            self._has_jumped |= abs(offset - self._offset) > self.JUMP_S
        if synced or self._offset is not None:
            self._offset = offset
        self.is_trusted = synced and not self._has_jumped
