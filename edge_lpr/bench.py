"""Times the reader on this board, with frames from the bundled clip."""

import resource
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle, islice
from typing import Any

import cv2
import numpy as np

from edge_lpr import board
from edge_lpr.demo import DEMO_CLIP
from edge_lpr.sources.video_file import VideoFile
from edge_lpr.types import Image
from edge_lpr.vision.plate_reader import PlateReader

FRAMES = 16  # more would show up in the memory figure


def demo_frames(width: int, height: int) -> list[Image]:
    """Grey, as a camera gives them, and spread over the whole clip."""
    with closing(VideoFile(DEMO_CLIP)) as video:
        count = sum(1 for _ in video.frames())
    with closing(VideoFile(DEMO_CLIP)) as video:
        spread = islice(video.frames(), 0, None, max(count // FRAMES, 1))
        return [cv2.resize(frame.image, (width, height)) for frame in islice(spread, FRAMES)]


def measure(reader: PlateReader, frames: Sequence[Image], seconds: float) -> dict[str, Any]:
    """Reads the frames round and round, after one pass to warm up."""
    with_plates = sum(bool(reader.read(frame)) for frame in frames)
    timings: list[float] = []
    started, cpu_started = time.perf_counter(), time.process_time()
    for frame in cycle(frames):
        before = time.perf_counter()
        # Only whole passes count: a frame with a car costs more than an empty road.
        if timings and len(timings) % len(frames) == 0 and before - started >= seconds:
            break
        reader.read(frame)
        timings.append(time.perf_counter() - before)
    cpu_seconds = time.process_time() - cpu_started
    median, slow = np.percentile(timings, (50, 95))
    temperature = board.temperature()
    return {
        "frames_per_second": round(len(timings) / sum(timings), 1),
        "median_ms": round(1000 * float(median), 2),
        "p95_ms": round(1000 * float(slow), 2),
        "cpu_ms": round(1000 * cpu_seconds / len(timings), 2),
        "peak_memory_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
        "temperature_c": None if temperature is None else round(temperature),
        "frames": len(timings),
        "share_with_plates": round(with_plates / len(frames), 2),
    }
