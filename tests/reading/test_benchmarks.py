import numpy as np
import pytest

from benchmarks.commands import measure
from benchmarks.multiply_adds import count_multiply_adds
from edge_lpr.errors import EdgeLprError
from edge_lpr.vision.tflite import ModelFolder


def test_multiply_adds_follow_each_call_and_its_input_size():
    locator = ModelFolder().load("locator")

    def cost(*sizes):
        inputs = [np.zeros((1, *size, 1), np.int8) for size in sizes]
        return count_multiply_adds(lambda: [locator.run(levels) for levels in inputs])

    assert cost((64, 64)) > 64 * 64
    assert cost((128, 128), (64, 64)) == 5 * cost((64, 64))


def test_a_failed_command_is_never_timed():
    with pytest.raises(EdgeLprError, match="unknown region"):
        measure("read", "a.jpg", "--region", "mars")
