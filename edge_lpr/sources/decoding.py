"""PyAV's pictures as arrays, shared by files and streams."""

from functools import partial
from typing import Any, cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from edge_lpr.sources.capture import Capture, SourceError
from edge_lpr.types import Image

_SMALL_PIXELS = 640 * 480  # up to here, handing pictures between threads costs more than it saves
_LUMA_COMES_FIRST = frozenset(
    ["gray", "nv12", "nv21"]
    + [f"yuv{full}{sampling}p" for full in ("", "j") for sampling in (411, 420, 422, 440, 444)]
)


def open_container(address: str, **options: Any) -> av.container.InputContainer:
    if int(av.__version__.partition(".")[0]) < 19:  # cameras' titles are often not UTF-8
        options["metadata_errors"] = "replace"
    return av.open(address, "r", **options)


class Decoder:
    def __init__(self, container: av.container.InputContainer, threads: int) -> None:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise SourceError("it holds no video that can be decoded")
        self.stream = stream
        stream.codec_context.thread_type = "AUTO"
        is_small = 0 < stream.codec_context.width * stream.codec_context.height <= _SMALL_PIXELS
        stream.codec_context.thread_count = 1 if is_small else threads
        self.bad_packets = 0
        self._to_grey = VideoReformatter()

    def decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        """A damaged packet costs its own picture, not the whole source."""
        try:
            return self.stream.decode(packet)
        except av.InvalidDataError:
            self.bad_packets += 1
            return []

    def capture(self, picture: av.VideoFrame, time: float, live: bool) -> Capture:
        return Capture(self._grey(picture), partial(_colour, picture), time, live)

    def _grey(self, picture: av.VideoFrame) -> Image:
        if picture.format.name not in _LUMA_COMES_FIRST:
            picture = self._to_grey.reformat(picture, format="gray")
        plane = picture.planes[0]
        rows = np.frombuffer(cast(bytes, plane), np.uint8, plane.height * plane.line_size)
        return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


def _colour(picture: av.VideoFrame) -> Image:
    # The picture's own reformatter is not for two threads, and the page and the store both call.
    return VideoReformatter().reformat(picture, format="bgr24").to_ndarray()
