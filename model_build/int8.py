"""Turns a TensorFlow function into a full-int8 model file."""

import json
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge_lpr.errors import ModelError
from edge_lpr.vision.tflite import FORMAT_VERSION

INTEGER_TYPES = {schema.TensorType.INT8, schema.TensorType.INT32}


def convert(
    forward: Callable[[Any], Any], input_shape: Sequence[int], calibration: Iterable[np.ndarray]
) -> bytes:
    """Quantise `forward`, taking each tensor's range from the calibration batches."""
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    traced = tf.function(forward).get_concrete_function(tf.TensorSpec(input_shape, tf.float32))
    frozen = convert_variables_to_constants_v2(traced)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen], tf.Module())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([batch.astype(np.float32)] for batch in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Statistics for quantized inputs")  # calibration has them
        graph: bytes = converter.convert()
    return graph


def packed(model: schema.ModelT) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def write_model(path: Path, graph: bytes, kind: str, metadata: Mapping[str, Any]) -> None:
    """Save a graph with what the runtime needs to know. Refuses one with a float tensor."""
    for subgraph in schema.ModelT.InitFromPackedBuf(graph).subgraphs:
        for tensor in subgraph.tensors:
            if tensor.type not in INTEGER_TYPES:
                raise ModelError(f"{path}: the tensor {tensor.name!r} is not int8")
    record = {
        **metadata,
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "graph_crc32": zlib.crc32(graph),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(graph + b"\n" + json.dumps(record).encode())
    partial.replace(path)
