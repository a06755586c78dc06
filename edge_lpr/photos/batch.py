"""Reads many picture files at once, and gives the results in order."""

import io
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import Empty, SimpleQueue

import cv2

from edge_lpr.errors import ImageError
from edge_lpr.images import MAX_PIPED_BYTES, load_image, save_image
from edge_lpr.photos.plan import STANDARD_INPUT, Job
from edge_lpr.types import Plate
from edge_lpr.vision.plate_reader import PlateReader

JOBS_AHEAD = 4  # for each worker: enough that one slow picture does not idle the rest


@dataclass(frozen=True, slots=True)
class Photo:
    source: str
    width: int
    height: int
    plates: list[Plate]
    seconds: float  # spent reading, once decoded
    errors: list[ImageError]  # from saving its pictures


def share_cores(pictures: int, cores: int | None) -> tuple[int, int]:
    """How many workers to run, and the threads of each. Whole pictures share out best."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = max(min(cores or usable, pictures), 1)
    return workers, (cores or workers) // workers


def read_batch(
    jobs: Iterable[Job], new_reader: Callable[[], PlateReader], workers: int, cropped: bool = False
) -> Generator[Photo | ImageError, None, None]:
    """Threads are enough: decoding, resizing and the nets all run outside Python's lock."""
    cv2.setNumThreads(1)
    idle: SimpleQueue[PlateReader] = SimpleQueue()
    idle.put(new_reader())  # a bad setting or model stops the batch before it starts

    def work(job: Job) -> Photo | ImageError:
        try:
            reader = idle.get_nowait()
        except Empty:
            reader = new_reader()
        try:
            return _read_photo(job, reader, cropped)
        except ImageError as error:
            return error.with_traceback(None)
        finally:
            idle.put(reader)

    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Photo | ImageError]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) >= workers * JOBS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def file_and_name(source: str) -> tuple[str | io.BytesIO, str]:
    """What `load_image` needs for a source. Standard input is kept, so it can be loaded twice."""
    if source == STANDARD_INPUT:
        return io.BytesIO(sys.stdin.buffer.read(MAX_PIPED_BYTES)), "standard input"
    return source, source


def _read_photo(job: Job, reader: PlateReader, cropped: bool) -> Photo:
    file, name = file_and_name(job.source)
    read = reader.read_crop if cropped else reader.read
    frame = load_image(file, grey=True, name=name)
    started = time.perf_counter()
    plates = read(frame)
    seconds = time.perf_counter() - started
    errors = []
    if job.annotate_to or job.explain_to:
        from edge_lpr.drawing import annotate
        from edge_lpr.explain import explain

        # Colour is only drawn on, so asking for pictures never changes a reading.
        colour = load_image(file, name=name)
        try:
            if job.annotate_to:
                save_image(job.annotate_to, annotate(colour, plates))
            if job.explain_to:
                save_image(job.explain_to, explain(read, frame, colour)[1])
        except ImageError as error:
            errors.append(error)
    return Photo(job.source, frame.shape[1], frame.shape[0], plates, seconds, errors)
