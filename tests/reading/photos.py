"""Picture files for tests, and a way to run the commands."""

import json
import subprocess
import sys
from functools import cache

import PIL.Image

from model_build.render.road import road_scene

Turn = PIL.Image.Transpose
# How a camera that sets each EXIF orientation has stored an upright scene.
STORED = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


@cache
def scene(plates=1, seed=0, width=640, height=480):
    """A rendered RGB picture, and its labels."""
    frame, labels = road_scene(width, height, plates, seed)
    return PIL.Image.fromarray(frame[:, :, ::-1]), labels


def save_scene(path, **options):
    picture, labels = scene(**options)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, quality=92)
    return labels


def save_turned(picture, path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    stored = picture.transpose(STORED[orientation]) if orientation in STORED else picture
    stored.save(path, exif=exif)


def command(*arguments, program="edge_lpr"):
    return [sys.executable, "-m", program, *map(str, arguments)]


def run(*arguments, program="edge_lpr", **options):
    return subprocess.run(
        command(*arguments, program=program), capture_output=True, text=True, timeout=300, **options
    )


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]
