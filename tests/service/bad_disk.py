"""Runs in its own mount namespace, on a small tmpfs: `python -m ... FOLDER full|read-only`."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import cv2
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from benchmarks.service_rig import BarCodeReader, Car, plate_text, scene
from edge_lpr.cli.main import app
from edge_lpr.service import run_service
from edge_lpr.store import keeper
from tests.service import fake_picamera2
from tests.service.rig import clip, config_for, records, running, wait_for


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def main(disk, fault):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    data, keeper.RETRY_S = disk / "data", 0.1
    run_service(config_for(data, clip(disk / "a.mp4", [scene(Car(100))] * 5)), BarCodeReader())
    app(["list", "add", "allow", plate_text(200), "--data-dir", str(data)], standalone_mode=False)
    if fault == "full":
        fill(disk)
    else:
        subprocess.run(["mount", "-o", "remount,ro,bind", disk], check=True)

    assert len(records(data)) == 1  # the log can still be searched

    Device.pin_factory = MockFactory()
    pin = Device.pin_factory.pin(17)
    sys.modules["picamera2"] = fake_picamera2
    camera = fake_picamera2.Picamera2.hardware = fake_picamera2.Hardware(None)
    camera.picture = cv2.cvtColor(scene(), cv2.COLOR_GRAY2BGR)
    keys = {"source__width": 640, "source__height": 360, "gate__pin": 17}
    config = config_for(data, "picamera", scene__zone=[[0, 0], [1, 0], [1, 1], [0, 1]], **keys)
    with running(config) as status:
        wait_for(lambda: status.frames > 30)
        camera.picture = cv2.cvtColor(scene(Car(200)), cv2.COLOR_GRAY2BGR)
        wait_for(lambda: any(change.state for change in pin.states))
        wait_for(lambda: status.visits)
        assert f"the disk is {fault}" in status.health().problems["store"]
        assert len(records(data)) == 1
        if fault == "full":
            (disk / "filler").unlink()
        else:
            subprocess.run(["mount", "-o", "remount,rw,bind", disk], check=True)
        wait_for(lambda: status.health().ok)
    before, during = records(data)
    assert (before.text, during.text) == (plate_text(100), plate_text(200))
    assert before.snapshot.exists() and during.snapshot.exists()
    assert "gate" in during.as_json()["notes"]

    if fault == "full":  # nearly so: rows are still saved, and name no picture
        (disk / "filler").write_bytes(bytes(3_200_000))
        health = run_service(config_for(data, disk / "a.mp4"), BarCodeReader())
        assert "nearly full" in health.problems["snapshots"]
        assert [record.snapshot is None for record in records(data)] == [False, False, True]


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
