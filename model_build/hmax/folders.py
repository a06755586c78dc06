"""Pictures sorted into one folder for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_lpr.images import find_images
from edge_lpr.photos.standard import load_standard_picture
from edge_lpr.types import Image
from model_build.dataset import DatasetError


@dataclass(frozen=True, slots=True, eq=False)
class Classes:
    names: list[str]
    images: list[Image]  # at the standard size
    labels: np.ndarray  # each picture's place in `names`


def class_folders(paths: Sequence[Path]) -> list[Path]:
    """The folders as given, or those inside if one is given."""
    for path in paths:
        if not path.is_dir():
            raise DatasetError(f"{path}: there is no such folder")
    if len(paths) > 1:
        return list(paths)
    inside = [path for path in paths[0].iterdir() if not path.name.startswith((".", "__"))]
    return sorted(path for path in inside if path.is_dir()) or [paths[0]]


def load_classes(folders: Sequence[Path], least_classes: int = 2, least_each: int = 2) -> Classes:
    names = [folder.absolute().name for folder in folders]
    if len(folders) < least_classes:
        raise DatasetError(
            f"{folders[0]} is the only class: give at least {least_classes}, a folder for each"
        )
    for name in names:
        if names.count(name) > 1:
            raise DatasetError(f"two class folders are both named {name!r}")
    files = [_pictures_in(folder, least_each) for folder in folders]
    labels = np.repeat(np.arange(len(folders)), [len(paths) for paths in files])
    images = [load_standard_picture(str(path)) for paths in files for path in paths]
    return Classes(names, images, labels)


def _pictures_in(folder: Path, least: int) -> list[Path]:
    if not folder.is_dir():
        raise DatasetError(f"{folder}: there is no such folder")
    paths = list(find_images(folder))
    if not paths:
        raise DatasetError(f"{folder}: this class folder has no pictures")
    if len(paths) < least:
        raise DatasetError(f"{folder}: this class needs {least} pictures, and has {len(paths)}")
    return paths
