"""The whole service, with its threads, against faults."""

import json
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from benchmarks.service_rig import BarCodeReader, Car, hold, plate_text, traffic
from edge_lpr import supervision
from edge_lpr.images import load_image
from edge_lpr.recorder import take_snapshot
from edge_lpr.service import run_service
from edge_lpr.sources import live
from edge_lpr.store.database import StoreError
from edge_lpr.store.lock import service_is_running
from edge_lpr.store.writer import VisitWriter
from edge_lpr.types import Box, Frame, Plate
from edge_lpr.visits.track import Shot
from tests.service.rig import (
    ROOT,
    a_snapshot,
    a_visit,
    clip,
    config_for,
    process,
    records,
    running,
    texts,
    wait_for,
)


def pi_config(data, **keys):
    return config_for(data, "picamera", source__width=640, source__height=360, **keys)


class Heard(list):
    def on_event(self, event):
        self.append(event)


@pytest.fixture
def manager(monkeypatch):
    """systemd's end of the notify socket."""
    name = f"edge-lpr-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as end:
        end.bind(f"\0{name}")
        end.settimeout(20)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        monkeypatch.setenv("WATCHDOG_USEC", "200000")
        yield end


def messages_within(manager, seconds):
    """Those sent from now on."""
    heard = []
    for span in (0.3, seconds):
        heard, until = [], time.monotonic() + span
        while (left := until - time.monotonic()) > 0:
            manager.settimeout(left)
            try:
                heard.append(manager.recv(4096).decode())
            except TimeoutError:
                break
    return "\n".join(heard)


def test_a_video_gives_one_row_a_car_each_with_its_own_picture(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    heard, reader = Heard(), BarCodeReader()
    config = config_for(tmp_path / "data", clip(tmp_path / "a.mp4", traffic(20)))
    assert run_service(config, reader, listeners=[heard]).visits == 20
    assert texts(config.data_dir) == [plate_text(number) for number in range(20)]
    for record in records(config.data_dir):
        (plate,) = reader.read(load_image(record.snapshot, grey=True))
        assert plate.text == record.text
        assert plate.box.overlap(record.box) > 0.9
        assert (record.ended, record.unsent) == (True, None)
        events = [event for event in heard if event.visit.id == record.id]
        assert [event.kind for event in events] == ["confirmed", "ended"]
        assert events[-1].snapshot.jpeg == record.snapshot.read_bytes()
        assert record.id in caplog.text
        assert record.text not in caplog.text


def test_a_snapshot_of_a_large_frame_is_cut_round_the_plate_at_full_sharpness(tmp_path):
    image, box = np.zeros((2160, 3840), np.uint8), Box(3600, 2000, 120, 40)
    image[2000:2040, 3600:3720] = 255
    snapshot = take_snapshot(Shot(Frame(image, 0, 0), Plate("A1", 1, box)))
    (tmp_path / "a.jpg").write_bytes(snapshot.jpeg)
    rows, columns = np.nonzero(load_image(tmp_path / "a.jpg", grey=True) > 128)
    assert (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) == snapshot.box


def test_a_parked_car_is_on_disk_at_once_and_stays_one_visit_across_a_restart(tmp_path, camera):
    camera.show(Car(1))
    for _ in range(2):
        with running(pi_config(tmp_path)) as status:
            wait_for(lambda: status.frames > 5 and records(tmp_path))
            assert records(tmp_path)[0].snapshot.exists()
    (record,) = records(tmp_path)
    assert not record.ended
    assert record.last_seen - record.first_seen > 0.5


def test_the_stored_time_is_the_capture_time_when_reading_lags(tmp_path, camera):
    class Slow(BarCodeReader):
        began = None

        def read(self, frame):
            if self.began is None:
                self.began = time.time()
                time.sleep(3)
            return super().read(frame)

    camera.show(Car(1))
    with running(pi_config(tmp_path), reader := Slow()) as status:
        wait_for(lambda: status.visits)
        assert status.frames < 20  # the 45 frames of the lag did not queue
    assert records(tmp_path)[0].first_seen == pytest.approx(reader.began, abs=1)


def test_reading_goes_on_while_the_store_and_outputs_hang(tmp_path, camera):
    class Hanging(threading.Event):
        def on_event(self, _):
            self.wait()

    with running(pi_config(tmp_path), listeners=[hanging := Hanging()]) as status:
        try:
            for number in (100, 200, 300):
                camera.show(Car(number))
                frames = status.frames
                wait_for(lambda frames=frames: status.frames > frames + 6)
        finally:
            hanging.set()
    assert texts(tmp_path) == [plate_text(number) for number in (100, 200, 300)]


def test_what_a_killed_run_left_is_announced_ended_and_tidied(tmp_path):
    data, heard, picture = tmp_path / "data", Heard(), a_snapshot()
    with VisitWriter(data) as writer:
        writer.save(a_visit(), picture, new=True, unsent="confirmed")
        with pytest.raises(KeyboardInterrupt), writer.snapshots.changing("orphan"):
            writer.snapshots.write("orphan", b"no row names this")
            raise KeyboardInterrupt
    config = config_for(data, clip(tmp_path / "a.mp4", hold(0.2)))
    run_service(config, BarCodeReader(), listeners=[heard])
    assert [(e.kind, e.snapshot) for e in heard] == [("confirmed", picture), ("ended", picture)]
    files = [path for path in (data / "snapshots").rglob("*") if path.is_file()]
    assert files == [records(data)[0].snapshot]


def test_sigkills_lose_nothing():
    command = [sys.executable, "-m", "benchmarks.service_kills", "12"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| lost visits | 0 |" in done.stdout


def test_a_second_service_on_one_folder_is_refused(tmp_path, camera):
    with running(pi_config(tmp_path)) as status:
        wait_for(lambda: status.frames)
        assert service_is_running(tmp_path)
        with pytest.raises(StoreError, match="already running"):
            run_service(pi_config(tmp_path), BarCodeReader())
    assert not service_is_running(tmp_path)


def test_ready_and_watchdog_need_no_camera_and_sigterm_stops_cleanly(tmp_path, manager):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"rtsp://admin:hunter2@127.0.0.1:{closed.getsockname()[1]}/camera"
        arguments = ("run", "--source", url, "--data-dir", tmp_path / "data")
        with process(*arguments, RUNTIME_DIRECTORY=str(tmp_path)) as service:
            assert manager.recv(4096) == b"READY=1"
            heard = messages_within(manager, 1)
            service.send_signal(signal.SIGTERM)
            manager.settimeout(20)
            while manager.recv(4096) != b"STOPPING=1":
                pass
            printed = "".join(service.communicate(timeout=20))
    health = (tmp_path / supervision.HEALTH_FILE).read_text()
    assert service.returncode == 0
    assert "WATCHDOG=1\nSTATUS=source: " in heard
    assert "refused" in json.loads(health)["problems"]["source"]
    assert "hunter2" not in heard + printed + health


@pytest.mark.parametrize("hung", ["reader", "camera"])
def test_a_hang_starves_the_watchdog(tmp_path, camera, manager, monkeypatch, hung):
    monkeypatch.setattr(live, "STUCK_S", 0.25)
    free, picture = threading.Event(), camera.picture
    free.set()

    class Reader:
        def read(self, _):
            if hung == "reader":
                free.wait()
            return []

    camera.picture = lambda: (hung != "camera" or free.wait()) and picture
    with running(pi_config(tmp_path, scene__skip_still=False), Reader()) as status:
        wait_for(lambda: status.frames)
        assert "WATCHDOG=1" in messages_within(manager, 0.7)
        free.clear()
        time.sleep(0.3)
        starved = "WATCHDOG=1" not in messages_within(manager, 0.7)
        free.set()
    assert starved


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_disk_that_takes_no_writes(tmp_path, fault):
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    probe = [*private_mounts, "mount", "-t", "tmpfs", "tmpfs", str(tmp_path)]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    command = [*private_mounts, sys.executable, "-m", "tests.service.bad_disk", tmp_path, fault]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
