"""The checks' names, and what each reports."""

from enum import StrEnum, auto
from typing import Literal, NamedTuple


class Check(StrEnum):
    config = auto()
    models = auto()
    service = auto()
    camera = auto()
    clock = auto()
    disk = auto()
    temperature = auto()
    throttling = auto()


class Finding(NamedTuple):
    state: Literal["ok", "warning", "problem", "skipped"]
    detail: str
    advice: str = ""  # what to do about it
