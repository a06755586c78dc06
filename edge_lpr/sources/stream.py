"""One connection to an RTSP or HTTP stream, or to a USB camera, through PyAV."""

import time
from collections.abc import Generator, Iterator
from itertools import dropwhile
from typing import NamedTuple

import av

from edge_lpr.config import SourceConfig
from edge_lpr.sources.capture import Capture, SourceError, SourceSetupError
from edge_lpr.sources.decoding import Decoder, open_container

OPEN_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 3.0  # a silent RTSP server blocks for twice this
NO_PICTURE_S = 8.0  # packets come, but no picture
FIRST_PICTURE_S = 20.0  # the first one has to wait for a key frame
MAX_LAG_S = 5.0
_WAITED_S = 0.003  # a packet that took longer to come was not already in a buffer


class Arrival(NamedTuple):
    picture: av.VideoFrame
    time: float
    caught_up: bool  # we had to wait for it


def stream_captures(config: SourceConfig) -> Generator[Capture, None, None]:
    """Ends only by raising SourceError."""
    began, container = time.monotonic(), None
    try:
        with _open(config) as container:
            yield from _captures(container)
        problem = "the stream ended"
    except av.ProtocolNotFoundError:
        raise SourceSetupError(f"FFmpeg knows no {config.url.scheme}:// protocol") from None
    except av.ExitError:
        problem = "no answer in time"
    except av.FFmpegError as error:
        problem = str(error.strerror)  # the rest of the error holds the URL's password
        if container is None and time.monotonic() - began >= OPEN_TIMEOUT_S:
            problem = "no answer in time"  # which RTSP calls invalid data
    raise SourceError(problem)


class CaptureClock:
    """Dates pictures by their arrival, or by the stream's own stamps while we lag behind it."""

    def __init__(self) -> None:
        self._time = 0.0
        self._stamp: float | None = None

    def date(self, stamp: float | None, now: float, caught_up: bool) -> float:
        if caught_up or stamp is None or self._stamp is None or stamp < self._stamp:
            self._time = now
        else:
            self._time = min(now, self._time + stamp - self._stamp)
        self._stamp = stamp
        return self._time


def _open(config: SourceConfig) -> av.container.InputContainer:
    address, kind = config.url.reveal().strip(), None
    options = {"analyzeduration": "500000"}
    if config.url.scheme:
        address = config.url.scheme + address[len(config.url.scheme) :]  # in small letters
    if config.url.scheme in ("rtsp", "rtsps"):
        # UDP drops packets, which smears plates.
        options |= {"rtsp_transport": "tcp", "allowed_media_types": "video"}
    elif not config.url.scheme:
        kind = "v4l2"
        options |= {"video_size": f"{config.width}x{config.height}", "framerate": f"{config.fps:g}"}
        try:  # USB 2 carries large frames at speed only as JPEG
            return _connect(address, kind, options | {"input_format": "mjpeg"})
        except av.FFmpegError:
            pass
    return _connect(address, kind, options)


def _connect(
    address: str, kind: str | None, options: dict[str, str]
) -> av.container.InputContainer:
    timeout = (OPEN_TIMEOUT_S, READ_TIMEOUT_S)
    return open_container(address, format=kind, options=options, timeout=timeout)


def _captures(container: av.container.InputContainer) -> Iterator[Capture]:
    decoder, clock = Decoder(container, threads=2), CaptureClock()
    pictures = _from_first_key_frame(_pictures(container, decoder))
    is_recording = bool(container.duration)  # a video file behind a URL
    for picture, arrived, caught_up in _paced(pictures) if is_recording else pictures:
        captured = clock.date(picture.time, arrived, caught_up)
        if arrived - captured > MAX_LAG_S:
            raise SourceError("decoding cannot keep up: lower the camera's size or frame rate")
        yield decoder.capture(picture, captured, live=not is_recording)


def _pictures(container: av.container.InputContainer, decoder: Decoder) -> Iterator[Arrival]:
    asked = time.monotonic()
    deadline, caught_up = asked + FIRST_PICTURE_S, True
    for packet in container.demux():
        arrived = time.monotonic()
        if arrived > deadline:
            raise SourceError("data comes, but no picture")
        caught_up = caught_up or arrived - asked > _WAITED_S
        for picture in decoder.decode(packet) if packet.stream is decoder.stream else ():
            yield Arrival(picture, arrived, caught_up)
            deadline, caught_up = arrived + NO_PICTURE_S, False
        asked = time.monotonic()


def _from_first_key_frame(arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    """Until then a decoder may give grey, from which a standing car would seem to arrive."""
    began = time.monotonic()
    # Some cameras refresh a picture strip by strip, and never send a key frame.
    return dropwhile(
        lambda each: not each.picture.key_frame and each.time - began < FIRST_PICTURE_S, arrivals
    )


def _paced(arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    zero = None
    for picture, arrived, _ in arrivals:
        if picture.time is not None:
            zero = arrived - picture.time if zero is None else zero
            time.sleep(min(max(zero + picture.time - time.monotonic(), 0), 1))
        yield Arrival(picture, time.monotonic(), caught_up=True)
