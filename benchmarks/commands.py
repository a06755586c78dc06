"""Runs `edge-lpr` in a process of its own, and measures it from start to exit."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.contender import peak_megabytes
from edge_lpr.errors import EdgeLprError

# The process reports its own peak: getrusage's would include the process that started it.
_LAUNCHER = """
import atexit, sys
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
from edge_lpr.cli.main import main
main()
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    lines: int  # on standard output


def measure(
    *arguments: object, meanwhile: Callable[[subprocess.Popen[bytes]], None] | None = None
) -> Cost:
    """A command that does not end by itself is stopped when `meanwhile` returns."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCHER, *map(str, arguments)], stdout=output, stderr=messages
        )
        if meanwhile:
            try:
                meanwhile(process)
            finally:
                process.terminate()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        said, _, status_text = messages.read().partition("Name:\t")
        if process.returncode:
            raise EdgeLprError(f"edge-lpr {arguments[0]} failed: {said}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Cost(seconds, cpu_seconds, peak_megabytes(status_text), sum(1 for _ in output))
