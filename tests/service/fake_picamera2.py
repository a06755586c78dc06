"""As strict as picamera2 0.3.38 and libcamera are, wherever the adapter could go wrong."""

import os
import time
from contextlib import contextmanager

import cv2
import numpy as np

_CONTROLS = {
    "ExposureTime": (26, 220_000, 20_000),
    "AnalogueGain": (1.12, 16.0, 1.0),
    "FrameDurationLimits": (8_000, 220_000, 33_333),
}
_FOCUS = {"AfMode": (0, 2, 0), "LensPosition": (0.0, 15.0, 1.0)}
_PADDING = 7


class Hardware:
    """What is plugged in, and what it sees."""

    def __init__(self, picture):
        self.picture = picture  # BGR, or a function that gives it
        self.model, self.has_focus = "imx708", True
        self.present = self.cable_is_in = True
        self.exposure_needed = 8000.0  # microseconds times gain
        self.latency_s = 0.0
        self.open_camera = None
        self.tuning_in_use = None
        self.held_requests = self.opened = 0


class Request:
    def __init__(self, camera):
        self._camera, self._released = camera, False
        self._stamp = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
        camera.hardware.held_requests += 1

    def make_array(self, name):
        assert name == "main" and not self._released
        picture = self._camera.hardware.picture
        width, height = self._camera.camera_configuration()["main"]["size"]
        padded = np.full((height, -(-(width + 1) // 64) * 64, 3), _PADDING, np.uint8)
        padded[:, :width] = cv2.resize(picture() if callable(picture) else picture, (width, height))
        return cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420)

    def get_metadata(self):
        assert not self._released
        hardware = self._camera.hardware
        least, most, _ = _CONTROLS["AnalogueGain"]
        shutter = self._camera.controls.get("ExposureTime") or min(
            hardware.exposure_needed / least, 66_000
        )
        return {
            "SensorTimestamp": self._stamp - int(hardware.latency_s * 1e9),
            "ExposureTime": int(shutter),
            "AnalogueGain": min(max(hardware.exposure_needed / shutter, least), most),
        }

    def release(self):
        assert not self._released
        self._released = True
        self._camera.hardware.held_requests -= 1


class Picamera2:
    hardware: Hardware

    def __init__(self, camera_num=0, verbose_console=None, tuning=None, allocator=None):
        reading, self.notifyme_w = os.pipe()  # the real one also leaks this when it fails
        os.close(reading)
        self.is_open = False
        if camera_num > 0 or not self.hardware.present:
            raise RuntimeError(f"No camera number {camera_num} found")
        if self.hardware.open_camera:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.hardware.open_camera, self.hardware.tuning_in_use = self, tuning
        self.hardware.opened += 1
        self.is_open, self.started, self.controls = True, False, {}
        self._config, self._jobs = None, 0

    @staticmethod
    def load_tuning_file(tuning_file, dir=None):
        if tuning_file not in ("imx708_noir.json", "imx219_noir.json"):
            raise RuntimeError("Tuning file not found")
        return {"file": tuning_file}

    @property
    def camera_properties(self):
        return {"Model": self.hardware.model} if self.is_open else {}

    @property
    def camera_controls(self):
        return _CONTROLS | (_FOCUS if self.hardware.has_focus else {})

    def create_video_configuration(self, main=None, *, buffer_count=6, controls=None):
        assert set(main) <= {"format", "size"} and main["format"] == "YUV420"
        assert isinstance(main["size"], tuple)
        return {"main": main, "controls": controls or {}}

    def configure(self, camera_config):
        assert not self.started
        self._config = camera_config
        self.set_controls(camera_config["controls"])

    def camera_configuration(self):
        return self._config

    def set_controls(self, controls):
        for name, value in controls.items():
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
            kind = type(self.camera_controls[name][0])
            assert all(type(part) is kind for part in np.ravel(value).tolist()), name
        self.controls |= controls

    def start(self, config=None, show_preview=False):
        assert self._config
        self.started = True

    @contextmanager
    def captured_request(self, wait=None, flush=None):
        assert self.started
        assert isinstance(wait, float), "with a loose cable this would wait for ever"
        assert self.hardware.held_requests == 0, "held requests starve the camera"
        if not self.hardware.cable_is_in:
            self._jobs += 1
            time.sleep(wait)
            raise TimeoutError
        time.sleep(self.controls["FrameDurationLimits"][0] / 1e6)
        request = Request(self)
        try:
            yield request
        finally:
            request.release()

    def cancel_all_and_flush(self):
        self._jobs = 0

    def close(self):
        assert not self._jobs, "stopping would queue for ever behind the capture that timed out"
        if self.is_open:
            os.close(self.notifyme_w)
            self.is_open, self.hardware.open_camera = False, None
