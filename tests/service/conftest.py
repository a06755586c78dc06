import sys

import cv2
import pytest

from benchmarks.service_rig import scene
from tests.service import fake_picamera2


@pytest.fixture
def camera(monkeypatch):
    """A Pi camera that sees an empty road. `camera.show(*cars)` changes that."""
    hardware = fake_picamera2.Hardware(None)
    hardware.show = lambda *cars: setattr(
        hardware, "picture", cv2.cvtColor(scene(*cars), cv2.COLOR_GRAY2BGR)
    )
    hardware.show()
    monkeypatch.setattr(fake_picamera2.Picamera2, "hardware", hardware, raising=False)
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2)
    return hardware
