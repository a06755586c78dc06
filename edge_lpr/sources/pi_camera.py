"""One session with a Raspberry Pi camera, through picamera2."""

import os
import time
from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import Any

import cv2

from edge_lpr.config import SourceConfig
from edge_lpr.sources.capture import Capture, SourceError, SourceSetupError
from edge_lpr.types import Image

CAPTURE_TIMEOUT_S = 4.0
_MANUAL_FOCUS = 0  # libcamera's AfModeManual
_AUTOMATIC = 0  # as an ExposureTime


def camera_captures(config: SourceConfig) -> Generator[Capture, None, None]:
    """Ends only by raising SourceError."""
    try:
        with closing(_open(config)) as camera:
            width, height = _start(camera, config)
            shutter = Shutter(camera, config.max_shutter_us)
            while True:
                yuv, metadata = _capture(camera)
                captured = _capture_time(metadata)
                shutter.adjust(metadata, captured)
                yield Capture(yuv[:height, :width], partial(_colour, yuv, width), captured)
    except (RuntimeError, OSError) as error:
        raise SourceError(str(error.__cause__ or error)) from error


class Shutter:
    """Holds the shutter at its limit while gain can make up the light, and frees it at noon.

    Automatic exposure alone blurs moving plates at dusk; a fixed shutter alone burns them out
    in sun, once the gain is as low as it goes.
    """

    SETTLE_S = 1.0

    def __init__(self, camera: Any, limit_us: int) -> None:
        self._camera, self._limit_us = camera, limit_us
        self._least_gain = camera.camera_controls["AnalogueGain"][0]
        self._held = True
        self._changed: float | None = None

    def adjust(self, metadata: dict[str, Any], now: float) -> None:
        if self._changed is None:
            self._changed = now
        if now - self._changed < self.SETTLE_S:
            return
        if self._held:
            hold = metadata["AnalogueGain"] > 1.05 * self._least_gain
        else:
            hold = metadata["ExposureTime"] > 1.1 * self._limit_us
        if hold != self._held:
            self._camera.set_controls({"ExposureTime": self._limit_us if hold else _AUTOMATIC})
            self._held, self._changed = hold, now


def _open(config: SourceConfig) -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: built for another numpy
        raise SourceSetupError(
            f"picamera2 cannot be loaded ({error}). On a Pi, install python3-picamera2 with apt; "
            "elsewhere, name a stream, USB camera or video with --source"
        ) from None
    camera = _construct(Picamera2, config.camera, None)
    if not config.noir:
        return camera
    # libcamera reads its tuning only as it starts, and it stops when its last camera closes.
    with closing(camera):
        model = camera.camera_properties["Model"].removesuffix("_noir")
    return _construct(Picamera2, config.camera, Picamera2.load_tuning_file(f"{model}_noir.json"))


def _construct(kind: Any, number: int, tuning: dict[str, Any] | None) -> Any:
    # A constructor that fails leaves a pipe open, and we retry for ever: keep hold, and close it.
    camera = kind.__new__(kind)
    try:
        camera.__init__(number, tuning=tuning)
    except (RuntimeError, IndexError) as error:
        if hasattr(camera, "notifyme_w") and not getattr(camera, "is_open", False):
            os.close(camera.notifyme_w)
        raise SourceError(
            f"camera {number} is missing or in use ({error.__cause__ or error})"
        ) from None
    return camera


def _start(camera: Any, config: SourceConfig) -> tuple[int, int]:
    frame_us = round(1e6 / config.fps)
    controls: dict[str, Any] = {
        "FrameDurationLimits": (frame_us, frame_us),
        "ExposureTime": config.max_shutter_us,
    }
    if "LensPosition" in camera.camera_controls:  # autofocus would hunt at night
        controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": 1 / config.focus_m}
    main = {"format": "YUV420", "size": (config.width, config.height)}
    camera.configure(camera.create_video_configuration(main, controls=controls, buffer_count=4))
    camera.start()
    return camera.camera_configuration()["main"]["size"]


def _capture(camera: Any) -> tuple[Image, dict[str, Any]]:
    try:
        with camera.captured_request(wait=CAPTURE_TIMEOUT_S) as request:
            return request.make_array("main"), request.get_metadata()  # the array is a copy
    except TimeoutError:
        camera.cancel_all_and_flush()  # or closing would queue behind the capture
        raise SourceError("the camera gives no frames: check its cable") from None


def _capture_time(metadata: dict[str, Any]) -> float:
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - metadata["SensorTimestamp"] / 1e9
    return time.monotonic() - max(age, 0)


def _colour(yuv: Image, width: int) -> Image:
    # Rows are padded, and the colour planes only line up if the padding is converted too.
    return cv2.cvtColor(yuv, cv2.COLOR_YUV2BGR_I420)[:, :width]
