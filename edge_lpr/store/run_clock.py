"""A clock that cannot jump, for telling the age of rows."""

import sqlite3
import time
from pathlib import Path

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class RunClock:
    """Counts the seconds that are known to have passed since a log was made.

    It misses those in which the unit was off, so it never overstates an age.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._boot = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else None
        seconds, boot, uptime = connection.execute("SELECT * FROM run_clock").fetchone()
        now = time.monotonic()
        is_same_boot = self._boot is not None and boot == self._boot and uptime <= now
        self._zero = (uptime if is_same_boot else now) - seconds

    def now(self) -> float:
        return time.monotonic() - self._zero

    def save(self) -> None:
        uptime = time.monotonic()
        self._connection.execute(
            "UPDATE run_clock SET seconds = ?, boot = ?, uptime = ?",
            (uptime - self._zero, self._boot, uptime),
        )
