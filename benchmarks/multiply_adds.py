"""Counts the multiply-adds of the graphs that a piece of work really invokes.

Time on x86 flatters int8 nets, which a Pi 4 runs without dot-product instructions; a count carries
over. Resizing and other work outside the graphs is not counted.
"""

from collections.abc import Callable
from functools import cache
from math import prod
from unittest.mock import patch

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from edge_lpr.vision.tflite import Model

Op = schema.BuiltinOperator


def count_multiply_adds(work: Callable[[], object]) -> int:
    counts = []
    run = Model.run

    def counted_run(model: Model, levels: np.ndarray) -> np.ndarray:
        counts.append(graph_multiply_adds(model._graph, levels.shape))
        return run(model, levels)

    with patch.object(Model, "run", counted_run):
        work()
    return sum(counts)


@cache
def graph_multiply_adds(graph: bytes, input_shape: tuple[int, ...]) -> int:
    # With no delegate, the interpreter works out the shape of every tensor.
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=graph, experimental_op_resolver_type=plain)
    interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], input_shape)
    interpreter.allocate_tensors()
    shapes = {each["index"]: each["shape"].tolist() for each in interpreter.get_tensor_details()}
    model = schema.ModelT.InitFromPackedBuf(graph)
    total = 0
    for operator in model.subgraphs[0].operators:
        code = model.operatorCodes[operator.opcodeIndex]
        kind = max(code.builtinCode, code.deprecatedBuiltinCode)
        inputs = [shapes[index] for index in operator.inputs if index >= 0]
        total += _operator_cost(kind, inputs, prod(shapes[operator.outputs[0]]))
    return total


def _operator_cost(kind: int, inputs: list[list[int]], outputs: int) -> int:
    if kind in (Op.CONV_2D, Op.FULLY_CONNECTED):
        return outputs * prod(inputs[1][1:])
    if kind == Op.DEPTHWISE_CONV_2D:
        return outputs * prod(inputs[1][1:3])
    if kind == Op.TRANSPOSE_CONV:
        return prod(inputs[2]) * prod(inputs[1][:3])
    if kind == Op.BATCH_MATMUL:
        return outputs * inputs[0][-1]
    return outputs if kind in (Op.MUL, Op.SQUARED_DIFFERENCE) else 0
