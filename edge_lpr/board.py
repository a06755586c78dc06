"""What the board says of itself. Each answer is None on a machine that does not say."""

import enum
import subprocess
from pathlib import Path

MODEL_FILE = Path("/proc/device-tree/model")
TEMPERATURE_FILE = Path("/sys/class/thermal/thermal_zone0/temp")


class Throttling(enum.IntFlag):
    """The firmware's `get_throttled` bits: the state now, then the same since boot."""

    UNDER_VOLTAGE = 1 << 0
    FREQUENCY_CAPPED = 1 << 1
    THROTTLED = 1 << 2
    SOFT_TEMPERATURE_LIMIT = 1 << 3
    HAD_UNDER_VOLTAGE = 1 << 16
    WAS_FREQUENCY_CAPPED = 1 << 17
    WAS_THROTTLED = 1 << 18
    HAD_SOFT_TEMPERATURE_LIMIT = 1 << 19


def model() -> str | None:
    """Such as `Raspberry Pi 4 Model B Rev 1.5`."""
    try:
        return MODEL_FILE.read_text().rstrip("\0")
    except OSError:
        return None


def temperature() -> float | None:
    """The processor's, in degrees Celsius."""
    try:
        return int(TEMPERATURE_FILE.read_text()) / 1000
    except (OSError, ValueError):
        return None


def throttling() -> Throttling | None:
    """Starts a program, so it is not for the reading loop. Needs the `video` group."""
    try:
        answer = subprocess.run(
            ["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=2, check=True
        )
        return Throttling(int(answer.stdout.removeprefix("throttled="), 16))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
