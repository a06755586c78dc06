"""The live view. It is made only when asked for, and on a budget that all viewers share."""

import base64
import threading
import time
from typing import Any

import cv2

from edge_lpr.config import SceneConfig
from edge_lpr.images import encode_jpeg
from edge_lpr.status import Status, View
from edge_lpr.types import Box, Frame, Image, Plate
from edge_lpr.vision.pixels import cut
from edge_lpr.web.aiming import advice, sharpness

MAX_SIDE = 960
CENTRE_SIZE = 320, 180
QUALITY = 75
MIN_INTERVAL_S = 0.2
CPU_SHARE = 0.05  # of one core: a slower board gets fewer pictures, and reads no more slowly


class LiveView:
    def __init__(self, status: Status, scene: SceneConfig) -> None:
        self._status, self._scene = status, scene
        self._lock = threading.Lock()
        self._described: dict[str, Any] = {}
        self._frame_number = -1
        self._next_allowed = 0.0

    def newest(self, after: int | None = None) -> dict[str, Any]:
        """`frame` is None if there is none yet, or if it is still the one numbered `after`."""
        with self._lock:
            self._refresh()
            is_news = self._described and self._frame_number != after
            return {
                "frame": self._described if is_news else None,
                "age_s": self._status.health().last_frame_age_s,
                "next_in_s": round(max(self._next_allowed - time.monotonic(), MIN_INTERVAL_S), 3),
                "zone": self._scene.zone,
                "masks": self._scene.masks,
            }

    def _refresh(self) -> None:
        number, view = self._status.frames, self._status.view
        if view is None or number == self._frame_number or time.monotonic() < self._next_allowed:
            return
        started, cpu_started = time.monotonic(), time.thread_time()
        self._described, self._frame_number = {"number": number, **_describe(view)}, number
        cost = time.thread_time() - cpu_started
        self._next_allowed = started + max(cost / CPU_SHARE, MIN_INTERVAL_S)


def data_url(image: Image, quality: int = QUALITY) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(encode_jpeg(image, quality)).decode()


def describe_plate(grey: Image, plate: Plate) -> dict[str, Any]:
    plate_sharpness = sharpness(cut(grey, plate.box))
    return {
        "text": plate.text,
        "confidence": round(plate.confidence, 4),
        "box": list(plate.box),
        "sharpness": plate_sharpness,
        "advice": advice(plate.box, plate_sharpness),
        "picture": data_url(_shrunk(cut(grey, plate.box, 0.1, 0.25)), 90),
    }


def _describe(view: View) -> dict[str, Any]:
    frame = view.frame
    height, width = frame.image.shape[:2]
    centre = _centre(frame)
    return {
        "width": width,
        "height": height,
        "picture": data_url(_shrunk(frame.picture())),
        "centre": {"picture": data_url(centre, 90), "sharpness": sharpness(centre)},
        "plates": [describe_plate(frame.image, plate) for plate in view.plates],
    }


def _centre(frame: Frame) -> Image:
    """At full size, to focus by when no plate can be read yet."""
    rows, columns = frame.image.shape[:2]
    width, height = CENTRE_SIZE
    return cut(frame.image, Box((columns - width) // 2, (rows - height) // 2, width, height))


def _shrunk(image: Image) -> Image:
    rows, columns = image.shape[:2]
    scale = MAX_SIDE / max(rows, columns)
    if scale >= 1:
        return image
    return cv2.resize(image, (max(round(columns * scale), 1), max(round(rows * scale), 1)))
