"""The live view. It is made only when asked for, and on a budget that all viewers share."""

import base64
import threading
import time
from typing import Any

import cv2
import numpy as np

from edge_lpr.config import SceneConfig
from edge_lpr.images import encode_jpeg
from edge_lpr.status import Status, View
from edge_lpr.types import Box, Image, Plate
from edge_lpr.vision.pixels import cut
from edge_lpr.web.aiming import advice, plate_sharpness, scene_sharpness

MAX_SIDE = 960
DETAIL_SIZE = 320, 180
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
        self._described = {"number": number, **_describe(view, self._scene)}
        self._frame_number = number
        cost = time.thread_time() - cpu_started
        self._next_allowed = started + max(cost / CPU_SHARE, MIN_INTERVAL_S)


def data_url(image: Image, quality: int = QUALITY) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(encode_jpeg(image, quality)).decode()


def describe_plate(grey: Image, plate: Plate) -> dict[str, Any]:
    sharpness = plate_sharpness(cut(grey, plate.box))
    return {
        "text": plate.text,
        "confidence": round(plate.confidence, 4),
        "box": list(plate.box),
        "sharpness": sharpness,
        "advice": advice(plate.box, sharpness),
        "picture": data_url(_shrunk(cut(grey, plate.box, 0.1, 0.25)), 90),
    }


def _describe(view: View, scene: SceneConfig) -> dict[str, Any]:
    frame = view.frame
    height, width = frame.image.shape[:2]
    detail = _detail(frame.image, scene)
    return {
        "width": width,
        "height": height,
        "picture": data_url(_shrunk(frame.picture())),
        "detail": {"picture": data_url(detail, 90), "sharpness": scene_sharpness(detail)},
        "plates": [describe_plate(frame.image, plate) for plate in view.plates],
    }


def _detail(grey: Image, scene: SceneConfig) -> Image:
    """The middle of the zone at full size, to focus by when no plate can be read yet."""
    rows, columns = grey.shape
    across, down = np.mean(scene.zone or [(0.5, 0.5)], axis=0)
    width, height = DETAIL_SIZE
    x, y = round(across * columns - width / 2), round(down * rows - height / 2)
    return cut(grey, Box(x, y, width, height))


def _shrunk(image: Image) -> Image:
    rows, columns = image.shape[:2]
    scale = MAX_SIDE / max(rows, columns)
    if scale >= 1:
        return image
    return cv2.resize(image, (max(round(columns * scale), 1), max(round(rows * scale), 1)))
