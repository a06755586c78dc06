import shutil
import subprocess
import wave
from contextlib import closing

import numpy as np
import pytest

from benchmarks.service_rig import BarCodeReader, Car, hold, plate_text, traffic
from edge_lpr.replay import visits_in_video
from edge_lpr.sources.capture import SourceError
from edge_lpr.sources.video_file import VideoFile
from tests.service.rig import clip


def frames_of(path):
    with closing(VideoFile(path)) as video:
        return list(video.frames())


def convert(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg on PATH")
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *arguments], check=True)
    return arguments[-1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("12:30 é%d.mkv", ["-c", "copy"]),
        ("titled.mkv", ["-c", "copy", "-metadata", b"title=Cam\xe9ra"]),
        ("bare.h264", ["-c", "copy"]),
        ("jpeg.avi", ["-c:v", "mjpeg", "-q:v", "2"]),
        ("deep.mkv", ["-c:v", "ffv1", "-pix_fmt", "yuv420p10le"]),
        ("packed.avi", ["-c:v", "rawvideo", "-pix_fmt", "yuyv422", "-vf", "crop=602:350"]),
        ("rgb.mov", ["-c:v", "png", "-vf", "crop=601:351,format=rgb24"]),
    ],
)
def test_every_frame_of_any_format_comes_in_video_time(tmp_path, name, options):
    path = convert("-i", clip(tmp_path / "a.mp4", hold(0.5, Car(1))), *options, tmp_path / name)
    frames = frames_of(path)
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert frames[0].picture().shape == (*frames[0].image.shape, 3)
    assert not frames[0].live
    assert [visit.text for visit in visits_in_video(path, BarCodeReader())] == [plate_text(1)]


def test_a_phones_sideways_video_is_turned_as_a_player_turns_it(tmp_path):
    upright = clip(tmp_path / "a.mp4", hold(0.2, Car(1, 150, 90)))
    tag = ["-c", "copy", "-metadata:s:v", "rotate=90"]
    tagged = convert("-i", upright, *tag, tmp_path / "b.mp4")
    if frames_of(tagged)[0].image.shape == (360, 640):  # FFmpeg 6.1 renamed the option
        tagged = convert("-display_rotation", "90", "-i", upright, *tag, tmp_path / "c.mp4")
    played = frames_of(convert("-i", tagged, tmp_path / "played.mp4"))[0].image
    assert played.shape == (640, 360)
    assert np.abs(frames_of(tagged)[0].image - played.astype(int)).mean() < 3


def test_joined_recordings_never_run_backwards(tmp_path):
    part = clip(tmp_path / "a.ts", hold(1)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    times = [frame.time for frame in frames_of(tmp_path / "joined.ts")]
    assert np.diff(times) == pytest.approx([0.1] * 19)


def test_a_file_that_is_cut_short_gives_what_it_has_with_a_warning(tmp_path, caplog):
    path = clip(tmp_path / "a.mkv", traffic(10))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 20 < len(frames_of(path)) < 60
    assert "cut short" in caplog.text


def test_what_is_no_video_is_named(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "words.mp4").write_text("not a video")
    (tmp_path / "folder").mkdir()
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    for name in ("empty.mp4", "words.mp4", "folder", "sound.wav", "missing.mp4"):
        with pytest.raises(SourceError, match=f"cannot read .*{name}: "):
            frames_of(tmp_path / name)
