"""Saves a trained dictionary as a model file."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from edge_lpr.errors import ModelError
from edge_lpr.vision.hmax import KIND, SHORT_SIDE
from model_build.hmax.graph import build_graph
from model_build.hmax.training import Dictionary, Linear
from model_build.int8 import write_model


def save_classifier(
    path: Path, dictionary: Dictionary, linear: Linear, labels: Sequence[str]
) -> None:
    save(path, KIND, dictionary, linear, (SHORT_SIDE, SHORT_SIDE), labels=list(labels))


def save_extractor(path: Path, dictionary: Dictionary) -> None:
    save(path, KIND, dictionary, None, (SHORT_SIDE, SHORT_SIDE), labels=[])


def save(
    path: Path,
    kind: str,
    dictionary: Dictionary,
    linear: Linear | None,
    shape: tuple[int, int],
    **metadata: Any,
) -> None:
    record = {**asdict(dictionary.front_end), "patches": len(dictionary.patches), **metadata}
    try:
        write_model(path, build_graph(dictionary, linear, shape), kind, record)
    except OSError as error:
        raise ModelError(f"{path}: cannot write the model: {error.strerror}") from None
