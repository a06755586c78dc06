"""Checks of the board: its clock, disk, heat and power."""

import os
import shutil
import time
from pathlib import Path

from edge_lpr import board
from edge_lpr.board import Throttling
from edge_lpr.clock import clock_is_synced, iso_time
from edge_lpr.doctor.finding import Finding

FULL_BYTES, LOW_BYTES = 100e6, 1e9
WARM_C, HOT_C = 70, 80  # a Pi slows itself down from 80

COOL_IT = "Shade the box, and fit a heat sink or a fan."
POWER_IT = "Use the official power supply, or a shorter, thicker cable."


def check_clock() -> Finding:
    now = iso_time(time.time())
    if clock_is_synced():
        return Finding("ok", f"synced: {now}")
    return Finding(
        "warning",
        f"not synced: it says {now}, and visits are marked as unsynced",
        "Connect the network and run `sudo timedatectl set-ntp true`. With no network, fit a "
        "clock module.",
    )


def check_disk(data_dir: Path) -> Finding:
    # Before the first run, the folder is not there yet.
    folder = next(path for path in (data_dir, *data_dir.parents) if os.path.exists(path))  # noqa: PTH110
    if not folder.is_dir():
        return Finding("problem", f"{folder} is not a folder", "Set `data_dir` to a folder.")
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        return Finding(
            "problem",
            f"{folder} is on a read-only disk",
            "A failing SD card turns read-only: look at `dmesg`, and copy the data off it.",
        )
    if not os.access(folder, os.R_OK | os.X_OK):
        return Finding(
            "problem",
            f"this user may not read {folder}",
            "Run `sudo adduser $USER edge-lpr`, then log in again.",
        )
    free = shutil.disk_usage(folder).free
    detail = f"{free / 1e9:.1f} GB free for {data_dir}"
    if free >= LOW_BYTES:
        return Finding("ok", detail)
    return Finding(
        "problem" if free < FULL_BYTES else "warning",
        f"only {detail}",
        "Delete other files, or lower `snapshot_quota_mb` under [store].",
    )


def check_temperature() -> Finding:
    degrees = board.temperature()
    if degrees is None:
        return Finding("skipped", "this machine has no sensor")
    if degrees < WARM_C:
        return Finding("ok", f"{degrees:.0f} C")
    detail = f"{degrees:.0f} C, and a Pi slows down from {HOT_C} C"
    return Finding("problem" if degrees >= HOT_C else "warning", detail, COOL_IT)


def check_throttling() -> Finding:
    flags = board.throttling()
    if flags is None:
        if not (board.model() or "").startswith("Raspberry Pi"):
            return Finding("skipped", "this is not a Raspberry Pi")
        return Finding(
            "warning", "`vcgencmd get_throttled` gave no answer", "Run this again with sudo."
        )
    if Throttling.UNDER_VOLTAGE in flags:
        return Finding("problem", "the supply voltage is low, which can ruin the card", POWER_IT)
    if flags & (
        Throttling.FREQUENCY_CAPPED | Throttling.THROTTLED | Throttling.SOFT_TEMPERATURE_LIMIT
    ):
        return Finding("problem", "heat is slowing the processor down", COOL_IT)
    if Throttling.HAD_UNDER_VOLTAGE in flags:
        return Finding("warning", "the supply voltage has been low since boot", POWER_IT)
    if flags:
        return Finding("warning", "heat has slowed the processor down since boot", COOL_IT)
    return Finding("ok", "none since boot")
