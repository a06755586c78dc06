"""Makes batches, in other processes when there are cores to spare."""

import mmap
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import count
from random import Random

import numpy as np

from model_build.neural.pictures import Pictures
from model_build.neural.reader_samples import reader_sample
from model_build.neural.scene_samples import locator_sample, refiner_sample

Batch = tuple[np.ndarray, np.ndarray]
Sampler = Callable[[Random, Pictures], Batch]
SAMPLERS: dict[str, Sampler] = {
    "locator": locator_sample,
    "refiner": refiner_sample,
    "reader": reader_sample,
}


class Feed:
    """The batch of a step depends only on the seed and the step, whoever makes it.

    Workers are forked, so that they share the pictures. Make the feed before importing Keras.
    """

    def __init__(
        self, sample: Sampler, pictures: Pictures, batch: int, seed: int, workers: int
    ) -> None:
        self._sample, self._pictures, self._seed = sample, pictures, seed
        self._slots = 3 * workers + 1
        self._arrays = [
            _shared((self._slots, batch, *part.shape), part.dtype)
            for part in self._sample(Random(0), pictures)
        ]
        self._pool = None
        if workers:
            context = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(workers, context, _adopt, (self,))
            self._pool.submit(int).result()  # forks them all now

    def batches(self, first_step: int) -> Iterator[Batch]:
        pending: deque[Future[None]] = deque()
        for step in count(first_step):
            if self._pool:
                while len(pending) < self._slots:
                    pending.append(self._pool.submit(_fill, step + len(pending)))
                pending.popleft().result()
            else:
                self.fill(step)
            inputs, targets = (array[step % self._slots].copy() for array in self._arrays)
            yield inputs, targets

    def fill(self, step: int) -> None:
        rng = Random(f"{self._seed}/{step}")
        inputs, targets = (array[step % self._slots] for array in self._arrays)
        for index in range(len(inputs)):
            inputs[index], targets[index] = self._sample(rng, self._pictures)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _shared(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    return np.ndarray(shape, dtype, mmap.mmap(-1, int(np.prod(shape)) * dtype.itemsize))


_worker_feed: Feed


def _adopt(feed: Feed) -> None:
    global _worker_feed
    _worker_feed = feed


def _fill(step: int) -> None:
    _worker_feed.fill(step)
