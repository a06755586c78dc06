"""Against real servers on loopback."""

import functools
import http.server
import logging
import shutil
import socket
import threading
import time
import traceback
from contextlib import closing, contextmanager

import av
import pytest

from benchmarks.rtsp_server import PASSWORD, RtspCamera
from benchmarks.service_rig import BarCodeReader, Car, hold, plate_text, scene
from edge_lpr.config import SourceConfig
from edge_lpr.images import encode_jpeg
from edge_lpr.secret import Address
from edge_lpr.sources import stream
from edge_lpr.sources.capture import SourceError
from edge_lpr.sources.open import connect, first_frame, is_live
from edge_lpr.sources.stream import CaptureClock
from tests.service.rig import clip, config_for, records, running, texts, wait_for


@pytest.fixture
def rtsp(tmp_path):
    if not (shutil.which("mediamtx") and shutil.which("ffmpeg")):
        pytest.skip("needs mediamtx and ffmpeg on PATH")
    with RtspCamera(clip(tmp_path / "parked.mp4", hold(2, Car(1)))) as camera:
        yield camera


@contextmanager
def serving(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class MotionJpeg(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        jpeg = encode_jpeg(scene(Car(1)))
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        for _ in range(40):
            self.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(0.1)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True


@pytest.mark.parametrize("fault", ["kill", "freeze"])
def test_a_lost_stream_is_noticed_and_read_again_within_ten_seconds(rtsp, tmp_path, caplog, fault):
    caplog.set_level(logging.INFO)
    data = tmp_path / "data"
    with running(config_for(data, rtsp.url)) as status:
        wait_for(lambda: status.visits)
        getattr(rtsp, fault)()
        noticed = wait_for(lambda: "source" in status.health().problems)
        problem, frames = status.health().problems["source"], status.frames
        rtsp.kill()
        rtsp.start()
        back = wait_for(lambda: status.frames > frames + 1 and status.health().ok)
        wait_for(lambda: status.frames > frames + 8)
    print(f"{fault}: noticed after {noticed:.1f} s, read again after {back:.1f} s")
    assert noticed < 10
    assert back < 10
    assert texts(data) == [plate_text(1)]
    assert f"rtsp://127.0.0.1:{rtsp.port}" in problem
    assert PASSWORD not in problem + caplog.text


def test_a_wrong_password_is_named_and_not_shown(rtsp):
    url = rtsp.url.replace(PASSWORD, "swordfish")
    with pytest.raises(SourceError, match="401") as caught:
        first_frame(SourceConfig(Address(url)))
    assert "swordfish" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_server_that_never_answers_has_a_deadline(scheme, monkeypatch):
    monkeypatch.setattr(stream, "OPEN_TIMEOUT_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"{scheme}://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(SourceError, match="no answer in time"):
            first_frame(SourceConfig(Address(url)))


def test_motion_jpeg_over_http(tmp_path):
    with serving(MotionJpeg) as url, running(config_for(tmp_path, f"{url}/video")) as status:
        wait_for(lambda: status.visits)
    (record,) = records(tmp_path)
    assert record.text == plate_text(1)
    assert record.first_seen == pytest.approx(time.time(), abs=20)


def test_a_video_file_behind_a_url_plays_in_real_time_and_is_not_live(tmp_path):
    clip(tmp_path / "a.mkv", hold(1, Car(1)))
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with serving(files) as url, closing(connect(SourceConfig(Address(f"{url}/a.mkv")))) as video:
        captures = [next(video) for _ in range(6)]
    assert captures[-1].time - captures[0].time > 0.3
    assert not any(capture.live for capture in captures)


def test_a_stream_that_is_joined_between_key_frames_starts_with_a_whole_picture(tmp_path):
    with av.open(tmp_path / "a.ts", "w") as container:
        options = {"x265-params": "keyint=20:bframes=0:log-level=none", "preset": "ultrafast"}
        video = container.add_stream("libx265", 10, options, width=640, height=360)
        pictures = [av.VideoFrame.from_ndarray(image, "gray") for image in hold(3, Car(1))]
        packets = [packet for picture in (*pictures, None) for packet in video.encode(picture)]
        # As an RTSP client gets it: the parameter sets, then whatever comes next.
        first = bytes(packets[0])
        sets = first[: first.index(b"\0\0\1\x28")]
        (tmp_path / "a.hevc").write_bytes(sets + b"".join(map(bytes, packets[5:])))
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with serving(files) as url:
        frame = first_frame(SourceConfig(Address(f"{url}/a.hevc")))
    assert [plate.text for plate in BarCodeReader().read(frame.image)] == [plate_text(1)]


def test_an_unplugged_usb_camera_is_a_live_source_that_says_so():
    config = SourceConfig(Address("/dev/v4l/by-id/edge-lpr-no-such-camera"))
    assert is_live(config)
    with pytest.raises(SourceError, match="No such file"):
        first_frame(config)


def test_pictures_keep_the_streams_own_pace_while_decoding_lags():
    clock = CaptureClock()
    assert clock.date(7.0, now=100.0, caught_up=True) == 100
    assert clock.date(7.5, now=103.0, caught_up=False) == 100.5
    assert clock.date(17.5, now=103.1, caught_up=False) == 103.1  # never in the future
    assert clock.date(0.0, now=104.0, caught_up=False) == 104  # the stamps began again
