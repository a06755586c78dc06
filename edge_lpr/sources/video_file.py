"""Every frame of a video file, in video time."""

import logging
import os
import time
from collections.abc import Generator, Iterator
from pathlib import Path

import av

from edge_lpr.clock import clock_is_synced
from edge_lpr.sources.capture import SourceError
from edge_lpr.sources.decoding import Decoder, open_container
from edge_lpr.types import Frame

log = logging.getLogger(__name__)


class VideoFile:
    """Its frames are dated as if the video began to play when it was opened."""

    def __init__(self, path: Path, rotation: int = 0, name: str | None = None) -> None:
        self._name, self._rotation = name or str(path), rotation
        try:
            self._container = open_container(f"file:{path}")
        except av.FFmpegError as error:
            cause = "it is not a video" if isinstance(error, ValueError) else error.strerror
            raise SourceError(f"cannot read {self._name}: {cause}") from None
        try:
            self._decoder = Decoder(self._container, threads=min(os.cpu_count() or 1, 4))
        except SourceError as error:
            self._container.close()
            raise SourceError(f"cannot read {self._name}: {error}") from None
        self._rate = float(self._decoder.stream.guessed_rate or 25)
        seconds = (self._container.duration or 0) / av.time_base
        self.frame_count = self._decoder.stream.frames or round(seconds * self._rate)  # roughly

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Generator[Frame, None, None]:
        began, synced = time.time(), clock_is_synced()
        step = 1 / self._rate
        now, previous, turn = -step, None, None
        for picture in self._pictures():
            if turn is None:  # a phone stores its video sideways, and says so
                turn = self._rotation - picture.rotation
            # Joined recordings start their stamps again, and a bare H.264 file has none.
            passed = 0 if previous is None or picture.time is None else picture.time - previous
            now, previous = now + (passed if passed > 0 else step), picture.time
            capture = self._decoder.capture(picture, now, live=False).turned(turn)
            yield Frame(capture.grey, now, began + now, synced, False, 0, capture.to_colour)
        if turn is None:
            raise SourceError(f"cannot read {self._name}: it holds no frame that can be decoded")
        if self._decoder.bad_packets or self._is_cut_short(now):
            log.warning("%s is damaged or cut short: some frames were not read", self._name)

    def _pictures(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._decoder.stream):
                yield from self._decoder.decode(packet)
        except av.FFmpegError as error:
            raise SourceError(f"cannot read all of {self._name}: {error.strerror}") from None

    def _is_cut_short(self, seconds_read: float) -> bool:
        return seconds_read + 1 < 0.9 * (self._container.duration or 0) / av.time_base
