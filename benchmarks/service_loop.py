"""What a frame costs the whole service, and whether its memory stays flat.

python -m benchmarks.service_loop cost
python -m benchmarks.service_loop soak [FRAMES] [--nets]
"""

import itertools
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.report import machine, print_table
from benchmarks.service_rig import FPS, BarCodeReader, Car, hold, in_colour, traffic
from edge_lpr.config import Config, load_config
from edge_lpr.service import run_service
from edge_lpr.status import Status
from edge_lpr.types import Image, Plate
from edge_lpr.visits.watcher import ReadsPlates
from model_build.render.demo_clip import passing_cars, write_clip
from model_build.render.road import road_scene

WARM_UP_FRAMES = 10_000
MAX_GROWTH_MB = 5


class Timed:
    def __init__(self, reader: ReadsPlates) -> None:
        self._reader, self.seconds = reader, 0.0

    def read(self, frame: Image) -> list[Plate]:
        began = time.thread_time()
        plates = self._reader.read(frame)
        self.seconds += time.thread_time() - began
        return plates


def config_for(video: Path) -> Config:
    keys = {"source.url": str(video), "data_dir": video.with_suffix(".data")}
    return load_config(Path(os.devnull), keys | {"store.snapshot_quota_mb": 20})


def repeated(clip: Path, times: int) -> Path:
    """A transport stream may simply be joined to itself."""
    long = clip.with_name(f"long-{clip.name}")
    with long.open("wb") as file:
        file.writelines(itertools.repeat(clip.read_bytes(), times))
    return long


def with_noise(frames: Iterator[Image]) -> Iterator[Image]:
    """A sensor's noise, which a still scene has too."""
    noise: list[Image] = []
    for index, frame in enumerate(frames):
        if len(noise) < 7:
            grey = np.random.default_rng(index).normal(0, 3, frame.shape[:2]).astype(np.int8)
            noise.append(cv2.merge([grey] * 3))
        yield cv2.add(frame, noise[index % 7], dtype=cv2.CV_8U)


def decoding_seconds(video: Path) -> float:
    began = time.process_time()
    with av.open(video) as container:
        container.streams.video[0].thread_count = 1
        for _ in container.decode(video=0):
            pass
    return time.process_time() - began


def cost(folder: Path) -> None:
    rows = []
    for width, height in ((640, 480), (1280, 720), (1920, 1080)):
        scenes = {
            "busy": itertools.islice(passing_cars(width=width, height=height), 15, 135),
            "still, a parked car": itertools.repeat(road_scene(width, height, 1)[0], 120),
        }
        for name, frames in scenes.items():
            write_clip(clip := folder / f"{name}-{width}.ts", with_noise(frames))
            config = config_for(video := repeated(clip, 8))
            reader = Timed(config.reader.build())
            began = time.process_time()
            health = run_service(config, reader)
            total, decoding = time.process_time() - began, decoding_seconds(video)
            seconds = (total, decoding, reader.seconds, total - decoding - reader.seconds)
            each = [f"{1000 * part / health.frames:.2f}" for part in seconds]
            rows.append((f"{height}p {name}", f"{health.frames_read / health.frames:.0%}", *each))
    columns = ["Scene", "Frames read", "All", "Decoding alone", "Reading", "The rest"]
    print_table("CPU milliseconds a frame", columns, rows)


def resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak(folder: Path, frames: int, nets: bool) -> float:
    """Megabytes gained between the first and last tenth, after a warm-up."""
    if nets:
        pictures = list(passing_cars(width=640, height=360))
        pictures += pictures[:1] * 60
    else:
        pictures = list(in_colour([*traffic(12, 30), *hold(8, Car(500)), *hold(6)]))
    write_clip(folder / "clip.ts", pictures, FPS)
    times = -(-(frames + WARM_UP_FRAMES) // len(pictures))
    del pictures
    config, status = config_for(repeated(folder / "clip.ts", times)), Status()
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            if status.frames > WARM_UP_FRAMES:
                samples.append(resident_mb())

    threading.Thread(target=sample, daemon=True).start()
    health = run_service(config, None if nets else BarCodeReader(), status=status)
    done.set()
    tenths = [float(np.median(part)) for part in np.array_split(samples, 10)]
    title = f"{health.frames:,} frames, {health.frames_read:,} read, {health.visits:,} visits"
    print_table(
        title, ["Tenth", "Resident MB"], ((n, f"{mb:.1f}") for n, mb in enumerate(tenths, 1))
    )
    return max(tenths) - tenths[0]


def main() -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:2] == ["cost"]:
            cost(Path(folder))
        elif sys.argv[1:2] == ["soak"]:
            frames = next((int(word) for word in sys.argv[2:] if word.isdigit()), 200_000)
            growth = soak(Path(folder), frames, "--nets" in sys.argv)
            print(f"\nMemory grew by {growth:.1f} MB.")
            sys.exit(growth >= MAX_GROWTH_MB)
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
