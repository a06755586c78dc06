"""Folders of pictures described by a `labels.jsonl`."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from edge_lpr.errors import EdgeLprError
from edge_lpr.similar import zero_for_o
from edge_lpr.text import normalise_plate
from edge_lpr.types import Box

VALIDATION_ONE_IN = 16


class DatasetError(EdgeLprError):
    """A labelled folder that cannot be used."""


@dataclass(frozen=True, slots=True)
class Label:
    text: str | None
    box: Box | None


@dataclass(frozen=True, slots=True)
class Example:
    path: Path
    source: str
    plates: tuple[Label, ...]

    def is_held_out(self, one_in: int = VALIDATION_ONE_IN) -> bool:
        """Decided by plate text, so that no text is both trained on and validated on."""
        keys = [zero_for_o(plate.text) for plate in self.plates if plate.text]
        keys = keys or [f"{self.source}/{self.path.name}"]
        return any(zlib.crc32(key.encode()) % one_in == 0 for key in keys)


class _PlateLine(msgspec.Struct):
    text: str | None = None
    box: tuple[float, float, float, float] | None = None


class _Line(msgspec.Struct):
    image: str
    plates: list[_PlateLine]
    source: str = ""


def load_examples(folders: Iterable[Path]) -> list[Example]:
    return [example for folder in folders for example in _load_folder(folder)]


def split(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """The training part and the validation part. Every model uses this one split."""
    parts: tuple[list[Example], list[Example]] = ([], [])
    for example in examples:
        parts[example.is_held_out()].append(example)
    return parts


def _load_folder(folder: Path) -> list[Example]:
    path = folder / "labels.jsonl"
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise DatasetError(f"{path}: cannot read the labels: {error}") from None
    examples = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = msgspec.json.decode(line, type=_Line)
            labels = tuple(_label(plate) for plate in entry.plates)
        except (msgspec.DecodeError, ValueError) as error:
            raise DatasetError(f"{path}, line {number}: {error}") from None
        examples.append(Example(folder / entry.image, entry.source or folder.name, labels))
    if not examples:
        raise DatasetError(f"{path}: it lists no images")
    return examples


def _label(plate: _PlateLine) -> Label:
    box = Box(*(round(value) for value in plate.box)) if plate.box else None
    if box and (box.width <= 0 or box.height <= 0):
        raise ValueError(f"the box {list(box)} has no area")
    return Label(normalise_plate(plate.text) if plate.text else None, box)
