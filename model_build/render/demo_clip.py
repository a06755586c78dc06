"""Renders the clip that `edge-lpr demo` reads: `python -m model_build.render.demo_clip FILE`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import av

from edge_lpr.types import Image
from model_build.render.road import (
    HORIZON,
    PAINTS,
    PLATES,
    draw_car,
    empty_road,
    place_car,
    road_half_width,
)

DEMO_PLATES = PLATES[:4]
FPS = 15
EMPTY_S, PASS_S, HEADWAY_S = 1.0, 4.2, 2.2
FAR, NEAR = 0.05, 3.2  # how far down the road a car appears, and how far until it has left


def passing_cars(
    plates: Sequence[str] = DEMO_PLATES, width: int = 960, height: int = 540
) -> Iterator[Image]:
    """BGR frames of cars that come towards the camera in two lanes, after an empty road."""
    road = empty_road(width, height)
    cars = [draw_car(text, PAINTS[index % len(PAINTS)]) for index, text in enumerate(plates)]
    for number in range(round((EMPTY_S + HEADWAY_S * (len(cars) - 1) + PASS_S + 0.5) * FPS)):
        frame = road.copy()
        for index, car in reversed(list(enumerate(cars))):  # the farthest is drawn first
            done = (number / FPS - EMPTY_S - index * HEADWAY_S) / PASS_S
            if 0 <= done <= 1:
                y = HORIZON + (1 - HORIZON) * (FAR + (NEAR - FAR) * done**2)
                lane = road_half_width(y) * width
                place_car(
                    frame, car, width / 2 + (-1) ** index * 0.4 * lane, y * height, lane * 0.7
                )
        yield frame


def write_clip(path: Path, frames: Iterable[Image], fps: int = FPS, quality: int = 27) -> int:
    """H.264 as a camera would send it, at x264's `quality` (lower is better). Counts the frames."""
    count = 0
    with av.open(path, "w") as container:
        options = {"crf": str(quality), "preset": "veryfast", "g": str(4 * fps), "bf": "0"}
        stream = container.add_stream("libx264", fps, options)
        for count, frame in enumerate(frames, 1):
            if count == 1:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        container.mux(stream.encode())
    return count


if __name__ == "__main__":
    write_clip(Path(sys.argv[1]), passing_cars())
