"""Which kind of source a setting names."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from edge_lpr.config import SourceConfig
from edge_lpr.sources.capture import Capture, SourceError
from edge_lpr.sources.pi_camera import camera_captures
from edge_lpr.sources.stream import stream_captures
from edge_lpr.sources.video_file import VideoFile
from edge_lpr.types import Frame

PI_CAMERA = "picamera"


def is_live(config: SourceConfig) -> bool:
    if config.url.scheme:
        return config.url.scheme != "file"
    address = config.url.reveal()
    # A USB camera that is unplugged now is still a camera.
    is_usb = address.startswith(("/dev/video", "/dev/v4l/")) or Path(address).is_char_device()
    return is_usb or address == PI_CAMERA


def open_file(config: SourceConfig) -> VideoFile:
    path = Path(config.url.reveal().removeprefix("file://")).expanduser()
    return VideoFile(path, config.rotation, name=None if config.url.scheme else str(config.url))


def connect(config: SourceConfig) -> Generator[Capture, None, None]:
    """One connection to a live source."""
    return camera_captures(config) if config.url.reveal() == PI_CAMERA else stream_captures(config)


def first_frame(config: SourceConfig) -> Frame:
    """Opens any source once, for a check. Raises SourceError."""
    if not is_live(config):
        with closing(open_file(config)) as video:
            return next(video.frames())
    try:
        with closing(connect(config)) as captures:
            return next(captures).turned(config.rotation).stamped(connection=0)
    except SourceError as error:
        raise type(error)(f"{config.url}: {error}") from None
