"""The wall clock, which on a Pi may be wrong until it has synced, and may jump."""

import ctypes
import functools
from datetime import UTC, datetime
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
    moment = datetime.fromtimestamp(unix_seconds, UTC).astimezone()
    return moment.isoformat(timespec="milliseconds")


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
