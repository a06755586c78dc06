import ast
import inspect
import os
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from edge_lpr.config import SourceConfig
from edge_lpr.sources import live, pi_camera
from edge_lpr.sources.capture import SourceError, SourceSetupError
from edge_lpr.sources.live import LiveSource
from edge_lpr.sources.open import connect, first_frame
from edge_lpr.status import Status
from tests.service import fake_picamera2
from tests.service.rig import wait_for

SMALL = {"width": 200, "height": 120, "fps": 120}


def test_frames_have_no_padding_true_colours_and_the_sensors_time(camera):
    camera.picture, camera.latency_s = np.full((120, 200, 3), (200, 90, 30), np.uint8), 30
    frame = first_frame(SourceConfig(**SMALL))
    assert frame.image.shape == (120, 200)
    assert np.ptp(frame.image) == 0
    assert np.abs(frame.picture() - camera.picture.astype(int)).max() <= 2
    assert frame.wall_time == pytest.approx(time.time() - 30, abs=5)
    assert (camera.open_camera, camera.held_requests) == (None, 0)


def test_rotation_is_clockwise(camera):
    camera.picture = np.zeros((120, 200, 3), np.uint8)
    camera.picture[:20, :20] = 255
    frame = first_frame(SourceConfig(**SMALL, rotation=90))
    assert frame.image.shape == frame.picture().shape[:2] == (200, 120)
    assert frame.image[5, -5] > 200 and frame.picture()[5, -5].min() > 200


@pytest.mark.parametrize(("has_focus", "lens"), [(True, 0.25), (False, None)])
def test_focus_is_fixed_on_cameras_that_have_any(camera, has_focus, lens):
    camera.has_focus = has_focus
    with closing(connect(SourceConfig(**SMALL, focus_m=4))) as captures:
        next(captures)
        assert camera.open_camera.controls.get("LensPosition") == lens


@pytest.mark.parametrize("model", ["imx708", "imx708_noir"])
def test_a_noir_module_gets_its_tuning(camera, model):
    camera.model = model
    first_frame(SourceConfig(**SMALL, noir=True))
    assert camera.tuning_in_use == {"file": "imx708_noir.json"}


def test_the_shutter_is_short_at_dusk_and_shorter_at_noon(camera, monkeypatch):
    monkeypatch.setattr(pi_camera.Shutter, "SETTLE_S", 0)
    with closing(connect(SourceConfig(**SMALL))) as captures:
        for light, shutter in [(20_000, 2000), (112, 100), (20_000, 2000)]:
            camera.exposure_needed = light
            for _ in range(3):
                next(captures)
            with camera.open_camera.captured_request(wait=1.0) as request:
                assert request.get_metadata()["ExposureTime"] == pytest.approx(shutter, abs=1)


def test_a_loose_cable_is_reported_and_retried_until_it_is_back(camera, monkeypatch):
    assert pi_camera.CAPTURE_TIMEOUT_S < 10
    monkeypatch.setattr(pi_camera, "CAPTURE_TIMEOUT_S", 0.02)
    monkeypatch.setattr(live, "RETRY_S", 0.01)
    status = Status()
    with LiveSource(lambda: connect(SourceConfig(**SMALL)), "picamera", status) as source:
        first = source.take(10)
        camera.cable_is_in = False
        wait_for(lambda: camera.opened > 3)
        assert "check its cable" in status.health().problems["source"]
        source.take(0)
        camera.cable_is_in = True
        assert source.take(10).connection > first.connection
        assert status.health().ok


def test_retrying_a_missing_camera_leaks_no_descriptors(camera):
    camera.present, before = False, len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(50):
        with pytest.raises(SourceError, match="camera 0 is missing or in use"):
            first_frame(SourceConfig())
    assert len(list(Path("/proc/self/fd").iterdir())) < before + 10


def test_without_picamera2_the_error_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with (
        LiveSource(lambda: connect(SourceConfig()), "picamera", Status()) as source,
        pytest.raises(SourceSetupError, match=r"python3-picamera2.*--source"),
    ):
        source.take(10)


@pytest.mark.parametrize(
    ("file", "name", "fake"),
    [
        ("picamera2.py", "Picamera2", fake_picamera2.Picamera2),
        ("request.py", "CompletedRequest", fake_picamera2.Request),
    ],
)
def test_the_fake_takes_nothing_that_the_real_package_does_not(file, name, fake):
    folder = os.environ.get("PICAMERA2_SOURCE")
    if not folder:
        pytest.skip("set PICAMERA2_SOURCE to the folder that holds the package's picamera2.py")
    module = ast.parse(Path(folder, file).read_text())
    (real,) = (node for node in module.body if getattr(node, "name", None) == name)
    methods = {node.name: node for node in real.body if isinstance(node, ast.FunctionDef)}
    for member, value in vars(fake).items():
        if member.startswith("_") and (member, name) != ("__init__", "Picamera2"):
            continue
        theirs = [argument.arg for argument in methods[member].args.args]
        if not isinstance(value, property):
            ours = inspect.signature(getattr(fake, member)).parameters.values()
            by_place = [p.name for p in ours if p.kind is p.POSITIONAL_OR_KEYWORD]
            assert by_place == theirs[: len(by_place)]
            assert {p.name for p in ours} <= set(theirs)
    assert "self.notifyme_w" in ast.unparse(real) or name != "Picamera2"
