"""Loads and runs the int8 models.

A model file is a TFLite flatbuffer followed by a line of JSON metadata, which TFLite ignores.
"""

import json
import os
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from edge_lpr.errors import ModelError

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:  # 32-bit Arm has LiteRT only under its former name
    from tflite_runtime.interpreter import Interpreter

FORMAT_VERSION = 1
BUNDLED_MODELS = Path(__file__).parent.parent / "models"
MAX_INPUT_SHAPES = 2  # kept ready at once; each holds its own buffers and packed weights


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}") from None
    except (KeyError, ValueError, TypeError, RuntimeError):
        raise ModelError(f"{path}: the file is damaged, or is not an edge-lpr model") from None


_banner_is_due = threading.Lock()  # taken once, and never released


@contextmanager
def _without_banner() -> Iterator[None]:
    """LiteRT announces XNNPACK on standard error, once a process, and has no setting against it."""
    if sys.__stderr__ is None or not _banner_is_due.acquire(blocking=False):
        yield
        return
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def check_version(path: Path, metadata: dict[str, Any]) -> None:
    if metadata["format_version"] != FORMAT_VERSION:
        raise ModelError(
            f"{path}: the model has format version {metadata['format_version']}, "
            f"and this edge-lpr reads version {FORMAT_VERSION}"
        )


def read_model_file(path: Path, kind: str) -> tuple[bytes, dict[str, Any]]:
    """The flatbuffer and its metadata, checked for kind, version and damage."""
    with named_errors(path):
        graph, _, last_line = path.read_bytes().rpartition(b"\n")
        metadata = json.loads(last_line)
        check_version(path, metadata)
        if metadata["kind"] != kind:
            raise ModelError(f"{path}: this is a {metadata['kind']} model, not a {kind} model")
        if zlib.crc32(graph) != metadata["graph_crc32"]:
            raise ModelError(f"{path}: the model is damaged: its checksum does not match")
    return graph, metadata


class Model:
    """A full-int8 graph with one input and one output. Not for two threads at once."""

    def __init__(self, path: Path, kind: str, threads: int = 1) -> None:
        self._graph, self.metadata = read_model_file(path, kind)
        self._threads = threads
        with named_errors(path), _without_banner():
            interpreter = Interpreter(model_content=self._graph, num_threads=threads)
            interpreter.allocate_tensors()
            source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
        self._input, self._output = source["index"], result["index"]
        self.input_shape = tuple(int(size) for size in source["shape"])
        self._ready = {self.input_shape: interpreter}
        self.input_scale, self.input_zero = source["quantization"]
        self.output_scale, self.output_zero = result["quantization"]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Real values in and out, both with a batch axis."""
        return self.dequantize(self.run(self.quantize(values)))

    def run(self, levels: np.ndarray) -> np.ndarray:
        """Int8 in and out, for callers that quantise more cheaply themselves."""
        interpreter = self._ready.pop(levels.shape, None) or self._prepare(levels.shape)
        self._ready[levels.shape] = interpreter  # the last used goes last
        interpreter.set_tensor(self._input, levels)
        interpreter.invoke()
        output: np.ndarray = interpreter.get_tensor(self._output)
        return output

    def quantize(self, values: np.ndarray) -> np.ndarray:
        levels = np.rint(values / self.input_scale) + self.input_zero
        return levels.clip(-128, 127).astype(np.int8)

    def dequantize(self, levels: np.ndarray) -> np.ndarray:
        return (levels.astype(np.float32) - self.output_zero) * self.output_scale

    def _prepare(self, shape: tuple[int, ...]) -> Interpreter:
        if len(self._ready) >= MAX_INPUT_SHAPES:
            interpreter = self._ready.pop(next(iter(self._ready)))
        else:
            interpreter = Interpreter(model_content=self._graph, num_threads=self._threads)
        interpreter.resize_tensor_input(self._input, shape)
        interpreter.allocate_tensors()
        return interpreter


class ModelFolder:
    """A folder of `<kind>.tflite` files."""

    def __init__(self, folder: Path = BUNDLED_MODELS, threads: int = 1) -> None:
        if not folder.is_dir():
            raise ModelError(f"{folder}: there is no such model folder")
        self.folder, self.threads = folder, threads

    def load(self, kind: str) -> Model:
        return Model(self.folder / f"{kind}.tflite", kind, self.threads)
