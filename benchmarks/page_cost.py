"""What the page costs the reading loop: python -m benchmarks.page_cost

The loop reads flat out, and shares one core with the page: the worst case. A viewer in another
process makes the requests that the Live section makes. The cases take turns, to share any noise.
On a busy machine the loop gets less than the core, and the page's cost is overstated.
"""

import http.client
import json
import multiprocessing
import os
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import cv2
import typer

from benchmarks.report import machine, print_table
from edge_lpr import PlateReader
from edge_lpr.config import Config, load_config
from edge_lpr.status import Status
from edge_lpr.types import Frame
from edge_lpr.web.server import Page
from model_build.render.road import road_scene

PASSWORD = "benchmark"
CASES = {"No page": None, "No viewer": 0, "One viewer": 1, "Three viewers": 3}
OTHER_REQUESTS = {"visits?limit=4": 3, "health": 5}  # seconds apart


class Round(NamedTuple):
    frames_per_second: float
    page_share: float  # of one core
    pictures_per_second: float


def view(port: int, cores: set[int], pictures: Any) -> None:
    os.sched_setaffinity(0, cores)
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def get(path: str) -> dict[str, Any]:
        connection.request("GET", f"/api/{path}", headers={"Authorization": f"Bearer {PASSWORD}"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)

    after, due = "", dict.fromkeys(OTHER_REQUESTS, 0.0)
    while True:
        live = get(f"live?after={after}")
        if live["frame"]:
            after = live["frame"]["number"]
            pictures.value += 1
        for path, seconds in OTHER_REQUESTS.items():
            if time.monotonic() >= due[path]:
                get(path)
                due[path] = time.monotonic() + seconds
        time.sleep(live["next_in_s"])


@contextmanager
def viewer(port: int, cores: set[int]) -> Iterator[Any]:
    """Gives the count of pictures that it has been sent. A fork would slow this process down."""
    pictures = multiprocessing.RawValue("i")
    process = multiprocessing.get_context("spawn").Process(
        target=view, args=(port, cores, pictures)
    )
    process.start()
    try:
        while not pictures.value:
            assert process.is_alive(), "the viewer failed"
            time.sleep(0.1)
        yield pictures
        assert process.is_alive(), "the viewer failed"
    finally:
        process.kill()
        process.join()


def read_for(
    seconds: float, reader: PlateReader, frames: Sequence[Frame], status: Status
) -> tuple[float, float]:
    """Frames for each CPU second of the whole process, and the other threads' share of a core."""
    started, all_before, own_before = time.monotonic(), time.process_time(), time.thread_time()
    for frame in cycle(frames):
        status.show(frame, reader.read(frame.image), 0)
        if (elapsed := time.monotonic() - started) >= seconds:
            break
    used, own = time.process_time() - all_before, time.thread_time() - own_before
    return (status.frames - 1) / used, (used - own) / elapsed


def camera_frame(width: int, height: int, seed: int) -> Frame:
    """As the Pi camera gives it: grey at once, and colour at the cost of a conversion."""
    yuv = cv2.cvtColor(road_scene(width, height, 1, seed)[0], cv2.COLOR_BGR2YUV_I420)
    return Frame(yuv[:height], 0, 0, to_colour=partial(cv2.cvtColor, yuv, cv2.COLOR_YUV2BGR_I420))


def page_config(data_dir: str) -> tuple[Config, int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    return load_config(
        None, {"data_dir": data_dir, "web": {"password": PASSWORD, "port": port}}
    ), port


def main(width: int = 1920, height: int = 1080, rounds: int = 5, seconds: float = 3) -> None:
    print(machine())
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    cv2.setNumThreads(1)
    reader, frames = PlateReader(), [camera_frame(width, height, seed) for seed in range(4)]
    results: dict[str, list[Round]] = {name: [] for name in CASES}
    for name, viewers in list(CASES.items()) * rounds:
        with ExitStack() as parts:
            status = Status()
            status.show(frames[0], [], 0)
            config, port = page_config(parts.enter_context(tempfile.TemporaryDirectory()))
            if viewers is not None:
                parts.enter_context(Page(config, status))
            elsewhere = cores - {max(cores)} or cores
            seen = [parts.enter_context(viewer(port, elsewhere)) for _ in range(viewers or 0)]
            rate, share = read_for(seconds, reader, frames, status)
            results[name].append(Round(rate, share, (seen[0].value - 1) / seconds if seen else 0))
    medians = {
        name: Round(*map(statistics.median, zip(*taken, strict=True)))
        for name, taken in results.items()
    }
    alone = medians["No page"].frames_per_second
    print_table(
        f"The page beside a loop that reads {width}x{height} frames",
        ["Case", "Reading rate", "The page's share of the core", "Pictures a second"],
        [
            [name, f"{rate / alone:.1%}", f"{abs(share):.2%}", f"{pictures:.1f}"]
            for name, (rate, share, pictures) in medians.items()
        ],
    )


if __name__ == "__main__":
    typer.run(main)
