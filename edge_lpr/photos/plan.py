"""Which files a batch reads, and where the pictures that it makes go."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import Path

from edge_lpr.errors import ImageError
from edge_lpr.images import find_images

STANDARD_INPUT = "-"
ANNOTATED, EXPLAINED = ".plates.jpg", ".explain.jpg"


@dataclass(frozen=True, slots=True)
class Job:
    source: str
    annotate_to: Path | None = None
    explain_to: Path | None = None


def find_sources(
    paths: Iterable[str], output_folders: Iterable[Path] = ()
) -> tuple[list[str], list[ImageError]]:
    """Files as they were named and the pictures in folders, and what is wrong with any folder."""
    outputs = [folder.resolve() for folder in output_folders]

    def is_ours(path: Path) -> bool:
        made = path.name.endswith((ANNOTATED, EXPLAINED))
        return made and any(path.resolve().is_relative_to(folder) for folder in outputs)

    sources: list[str] = []
    errors: list[ImageError] = []
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):  # noqa: PTH112 - it never raises
            sources.append(path)
            continue
        try:
            found = [str(image) for image in find_images(Path(path)) if not is_ours(image)]
            if not found:
                errors.append(ImageError(f"{path}: there are no pictures in this folder"))
            sources += found
        except ImageError as error:
            errors.append(error)
    return sources, errors


def plan_jobs(sources: Sequence[str], annotate: Path | None, explain: Path | None) -> Iterator[Job]:
    return map(
        Job,
        sources,
        output_paths(sources, annotate, ANNOTATED) if annotate else repeat(None),
        output_paths(sources, explain, EXPLAINED) if explain else repeat(None),
    )


def output_paths(sources: Sequence[str], folder: Path, ending: str) -> Iterator[Path]:
    """A path for each source, laid out as the sources are. None is a source, and no two clash."""
    whole = [os.path.abspath(source) for source in sources]  # noqa: PTH100 - keeps links' names
    root = os.path.commonpath([path.rpartition(os.sep)[0] + os.sep for path in whole])
    # Memory cards ignore letter case.
    taken = {os.path.realpath(source).casefold() for source in sources}
    for source, path in zip(sources, whole, strict=True):
        relative = Path("stdin") if source == STANDARD_INPUT else Path(path).relative_to(root)
        for number in count(1):
            stem = relative.stem if number == 1 else f"{relative.stem}-{number}"
            target = folder / relative.parent / f"{stem}{ending}"
            if (key := os.path.realpath(target).casefold()) not in taken:
                break
        taken.add(key)
        yield target
