"""Times each interface that users call, on rendered scenes: `python -m benchmarks.interfaces`.

The stream and the page need mediamtx and ffmpeg on PATH.
"""

import http.client
import json
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import cv2
import typer

from benchmarks.commands import Cost, measure
from benchmarks.multiply_adds import count_multiply_adds
from benchmarks.report import machine, print_table
from benchmarks.rtsp_server import RtspCamera
from edge_lpr import PlateReader
from edge_lpr.cli.app import run_app
from edge_lpr.cli.reader_options import EngineOption
from edge_lpr.images import encode_jpeg
from model_build.render.demo_clip import FPS, passing_cars, write_clip
from model_build.render.road import road_scene

SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
PLATE_COUNTS = (0, 1, 2, 4, 8)
PASSWORD = "benchmark"

Row = list[object]

app = typer.Typer(add_completion=False)


def median_ms(work: Callable[[], object], repeats: int) -> float:
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        timings.append(time.perf_counter() - started)
    return 1000 * median(timings)


def api_rows(engine: str, repeats: int) -> Iterator[Row]:
    readers = [PlateReader("my", engine, threads) for threads in (1, 2)]
    for (name, size), count in product(SIZES.items(), PLATE_COUNTS):
        frame, labels = road_scene(*size, count)
        texts = [{plate.text for plate in reader.read(frame)} for reader in readers]  # warms up
        right = len(texts[0] & {label.text for label in labels})
        one, two = (median_ms(partial(reader.read, frame), repeats) for reader in readers)
        work = count_multiply_adds(partial(readers[0].read, frame))
        yield [name, count, right, f"{one:.2f}", f"{two:.2f}", f"{work / 1e9:.3f}"]


def command_row(name: str, cost: Cost, items: int = 0, unit: str = "") -> Row:
    rate = f"{items / cost.seconds:,.0f} {unit}/s" if items else ""
    return [name, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.peak_mb:.0f}", rate]


def quickest(*arguments: object) -> Cost:
    return min(measure(*arguments) for _ in range(3))


def read_rows(folder: Path, engine: str, files: int) -> Iterator[Row]:
    read = "read", "--engine", engine, "--region", "my", "--format", "json"
    yield command_row("`--help`", quickest("--help"))
    for name in ("720p", "4K"):
        (photo := folder / f"{name}.jpg").write_bytes(encode_jpeg(road_scene(*SIZES[name])[0]))
        yield command_row(f"`read`, one {name} JPEG", quickest(*read, photo))
    (batch := folder / "batch").mkdir()
    jpegs = [encode_jpeg(road_scene(*SIZES["720p"], seed=seed)[0]) for seed in range(8)]
    for number in range(files):
        (batch / f"{number:05}.jpg").write_bytes(jpegs[number % len(jpegs)])
    for threads in (1, 2):
        cost = measure(*read, batch, "--threads", threads)
        name = f"`read`, {files:,} 720p JPEGs, `--threads {threads}`"
        yield command_row(name, cost, cost.lines, "files")


def run_rows(folder: Path, engine: str) -> Iterator[Row]:
    # A config of its own, so that a unit's gate and broker are never reached.
    (config := folder / "empty.toml").touch()
    for name in ("720p", "1080p"):
        width, height = SIZES[name]
        frames = write_clip(
            clip := folder / f"{name}.mp4", passing_cars(width=width, height=height)
        )
        data = "--config", config, "--data-dir", folder / name
        cost = measure("run", *data, "--source", clip, "--engine", engine, "--region", "my")
        yield command_row(f"`run`, {frames} frames of {name} H.264", cost, frames, "frames")
    cost = quickest("log", *data, "--format", "json")
    yield command_row(f"`log`, {cost.lines} visits", cost)


class Unit:
    """A running service, seen through its page's API."""

    def __init__(self, photo: bytes, seconds: float) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._photo, self._seconds = photo, seconds
        self.stream_row: Row = []
        self.page_rows: list[Row] = []

    def ask(self, route: str, body: bytes | None = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        headers = {"Authorization": f"Bearer {PASSWORD}"}
        connection.request("POST" if body else "GET", route, body, headers)
        with connection.getresponse() as response:
            if response.status != 200:
                raise ConnectionError(f"{route} answered {response.status}")
            return json.load(response)

    def watch(self, process: subprocess.Popen[bytes]) -> None:
        before = self._first_health()
        cpu_before, started = _cpu_seconds(process.pid), time.perf_counter()
        time.sleep(self._seconds)
        cpu, seconds = _cpu_seconds(process.pid) - cpu_before, time.perf_counter() - started
        after = self.ask("/api/health")
        seen, read, visits = (
            after[key] - before[key] for key in ("frames", "frames_read", "visits")
        )
        self.stream_row = [
            f"{seen / seconds:.1f}",
            f"{read}/{seen}",
            visits,
            f"{cpu / seconds:.0%}",
        ]
        for route in ("/api/health", "/api/visits", "/api/live", "/api/read"):
            body = self._photo if route == "/api/read" else None
            timings = []
            for _ in range(7):
                time.sleep(0.3)  # so that each live view is a new picture
                timings.append(median_ms(partial(self.ask, route, body), 1))
            name = f"`POST {route}`, a 720p JPEG" if body else f"`GET {route}`"
            self.page_rows.append([name, f"{median(timings):.1f}"])

    def _first_health(self) -> Any:
        for _ in range(300):
            time.sleep(0.2)
            try:
                if (health := self.ask("/api/health"))["frames"] > FPS:
                    return health
            except ConnectionRefusedError:
                continue
        raise TimeoutError("the service got no frames")


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100  # user and system time, in ticks


def report_stream(folder: Path, engine: str, seconds: float) -> None:
    unit = Unit((folder / "720p.jpg").read_bytes(), seconds)
    with RtspCamera(folder / "1080p.mp4") as camera:
        (config := folder / "stream.toml").write_text(
            f'data_dir = "stream"\nsource.url = "{camera.url}"\n'
            f'web = {{password = "{PASSWORD}", port = {unit.port}}}\n'
        )
        cost = measure(
            "run", "--config", config, "--engine", engine, "--region", "my", meanwhile=unit.watch
        )
    print_table(
        f"`run` on a 1080p RTSP stream of {FPS} frames/s, for {seconds:g} s",
        (
            "Frames/s",
            "Frames not skipped as still",
            "Visits",
            "Share of a core",
            "Peak MB, with page",
        ),
        [[*unit.stream_row, f"{cost.peak_mb:.0f}"]],
    )
    print_table("The page, while that stream is read", ("Request", "Median ms"), unit.page_rows)


@app.command(help=__doc__)
def main(
    engine: EngineOption = "neural",
    quick: Annotated[bool, typer.Option(help="A tenth of the repeats, as a check.")] = False,
) -> None:
    print(f"{machine()}.")
    cv2.setNumThreads(1)
    print_table(
        "`PlateReader.read` on a BGR frame",
        ("Frame", "Plates", "Right", "Median ms, 1 thread", "2 threads", "Multiply-adds, G"),
        api_rows(engine, 4 if quick else 40),
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_table(
            "Commands, from start to exit",
            ("Command", "Seconds", "CPU seconds", "Peak MB", "Rate"),
            [*read_rows(folder, engine, 100 if quick else 1000), *run_rows(folder, engine)],
        )
        if shutil.which("mediamtx") and shutil.which("ffmpeg"):
            report_stream(folder, engine, 2 if quick else 20)
        else:
            print("\nThe stream and the page were not timed: mediamtx or ffmpeg is missing.")


if __name__ == "__main__":
    run_app(app)
