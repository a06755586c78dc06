"""Mends wrong texts in labelled folders that are not ours to edit."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from edge_lpr.text import normalise_plate
from model_build.dataset import DatasetError, Example, Label


def corrected(examples: Iterable[Example], path: Path | None) -> list[Example]:
    """Apply a CSV file of `image` (folder/name), `was` and `text`, which is empty if illegible."""
    texts = _load(path) if path else {}

    def mended(example: Example, label: Label) -> Label:
        key = ("/".join(example.path.parts[-2:]), label.text)
        return replace(label, text=texts[key]) if key in texts else label

    return [
        replace(example, plates=tuple(mended(example, label) for label in example.plates))
        for example in examples
    ]


def _load(path: Path) -> dict[tuple[str, str | None], str | None]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            return {(row["image"], _plate(row["was"])): _plate(row["text"]) for row in rows}
    except KeyError:
        raise DatasetError(f"{path}: the first line must be image,was,text") from None
    except (OSError, ValueError, csv.Error) as error:
        raise DatasetError(f"{path}: cannot read the corrections: {error}") from None


def _plate(cell: str) -> str | None:
    return normalise_plate(cell) if cell else None
