"""Visits as a labelled folder, which `model-build` can train on."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edge_lpr.errors import SettingError
from edge_lpr.store.database import store_errors
from edge_lpr.store.files import make_private_folder
from edge_lpr.store.schema import Record


@dataclass(slots=True)
class Exported:
    pictures: int = 0
    corrected: int = 0
    skipped: int = 0


def export_dataset(records: Iterable[Record], folder: Path) -> Exported:
    done = Exported()
    with store_errors(folder):
        make_private_folder(folder)
        if any(folder.iterdir()):
            raise SettingError(f"{folder} is not empty: name a new folder")
        with (folder / "labels.jsonl").open("w") as labels:
            for record in records:
                if _copy_picture(record, folder):
                    labels.write(json.dumps(_label(record)) + "\n")
                    done.pictures += 1
                    done.corrected += record.original_text is not None
                else:
                    done.skipped += 1
    return done


def _copy_picture(record: Record, folder: Path) -> bool:
    if record.snapshot is None or record.box is None:
        return False
    try:
        shutil.copyfile(record.snapshot, folder / record.snapshot.name)
    except FileNotFoundError:  # the quota has just taken it
        return False
    return True


def _label(record: Record) -> dict[str, object]:
    text_by = "model" if record.original_text is None else "source"
    plate = {"text": record.text, "box": record.box, "text_by": text_by, "box_by": "model"}
    return {"image": f"{record.id}.jpg", "source": "site", "plates": [plate]}
