"""Picture files in and out, as people really save them."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import PIL.Image

from edge_lpr.errors import ImageError
from edge_lpr.types import Image

MAX_PIXELS = 150_000_000
MAX_PIPED_BYTES = 512 * 2**20
FORMATS = {"JPEG", "MPO", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "JPEG2000"}
# HEIC is listed so that a folder of such photos gets an error, and is not passed over.
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".pgm", ".ppm", ".pnm", ".avif", ".jp2", ".heic", ".heif"),
}

_EXIF_ORIENTATION = 0x0112
_TO_UPRIGHT = {
    2: PIL.Image.Transpose.FLIP_LEFT_RIGHT,
    3: PIL.Image.Transpose.ROTATE_180,
    4: PIL.Image.Transpose.FLIP_TOP_BOTTOM,
    5: PIL.Image.Transpose.TRANSPOSE,
    6: PIL.Image.Transpose.ROTATE_270,
    7: PIL.Image.Transpose.TRANSVERSE,
    8: PIL.Image.Transpose.ROTATE_90,
}
_ADVICE = {
    **dict.fromkeys((".heic", ".heif"), "convert HEIC to JPEG first"),
    **dict.fromkeys(
        (".mp4", ".mov", ".mkv", ".avi", ".webm", ".h264"), "for video, use `edge-lpr run --source`"
    ),
}
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)

# The size is checked here, against a limit of our own.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def load_image(
    source: str | os.PathLike[str] | IO[bytes],
    *,
    grey: bool = False,
    name: str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Image:
    """An upright BGR or grey uint8 picture, or an `ImageError` that names the file and the cause.

    Reading plates needs only grey, which a JPEG gives in about half the time.
    """
    is_path = isinstance(source, str | os.PathLike)
    name = name or str(source if is_path else getattr(source, "name", "the picture"))
    with _named_errors(name, max_pixels), _opened(source) as file:
        if not file.read(1):
            raise ImageError(f"{name}: the file is empty")
        picture = PIL.Image.open(file)
        if picture.format not in FORMATS:
            raise PIL.UnidentifiedImageError
        if picture.width * picture.height > max_pixels:
            raise PIL.Image.DecompressionBombError
        if grey:
            picture.draft("L", None)
        picture.load()
        return _pixels(_upright(picture), grey)


def encode_jpeg(image: Image, quality: int = 90) -> bytes:
    done, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    if not done:
        raise ImageError(f"a picture of {image.shape[1]}x{image.shape[0]} does not fit in a JPEG")
    return encoded.tobytes()


def save_image(path: Path, image: Image) -> None:
    """As PNG if it is so named, or else JPEG. A link at the path is replaced, and not followed."""
    is_png = path.suffix.lower() == ".png"
    with _named_errors(f"cannot write {path}"):
        encoded = cv2.imencode(".png", image)[1].tobytes() if is_png else encode_jpeg(image)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.write_bytes(encoded)


def find_images(folder: Path) -> Iterator[Path]:
    """The pictures in a folder and below it, by name, without hidden ones."""
    with _named_errors(str(folder)), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        if not entry.is_dir(follow_symlinks=False):
            if path.suffix.lower() in SUFFIXES:
                yield path
        elif os.access(path, os.R_OK):
            yield from find_images(path)
        else:
            yield path  # loading it names the cause, and the batch goes on


@contextmanager
def _opened(source: str | os.PathLike[str] | IO[bytes]) -> Iterator[IO[bytes]]:
    """A file at its start that can seek, which a pipe cannot."""
    with (
        Path(source).open("rb") if isinstance(source, str | os.PathLike) else nullcontext(source)
    ) as file:
        if file.seekable():
            file.seek(0)
            yield file
        else:
            yield io.BytesIO(file.read(MAX_PIPED_BYTES))


@contextmanager
def _named_errors(name: str, max_pixels: int = MAX_PIXELS) -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except PIL.UnidentifiedImageError:
        advice = _ADVICE.get(Path(name).suffix.lower(), "expected JPEG, PNG, WebP, TIFF or BMP")
        cause = f"not a picture that can be read: {advice}"
    except PIL.Image.DecompressionBombError:
        cause = f"the picture is too large: the limit is {max_pixels / 1e6:g} megapixels"
    except MemoryError:
        cause = "there is not enough memory to decode the picture"
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged or cut short ({error})"
    else:
        return
    raise ImageError(f"{name}: {cause}") from None


def _upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    # Not ImageOps.exif_transpose: it rewrites the other tags, and fails on any that is malformed.
    turn = None
    with suppress(*_DAMAGE):  # viewers too show a picture as it is stored when its tags are junk
        turn = _TO_UPRIGHT.get(picture.getexif().get(_EXIF_ORIENTATION, 1))
    return picture if turn is None else picture.transpose(turn)


def _pixels(picture: PIL.Image.Image, grey: bool) -> Image:
    if picture.mode.startswith(("I", "F")):
        picture = _to_eight_bits(picture)
    elif picture.has_transparency_data:
        # On mid-grey, both light and dark lettering stay legible.
        ground = PIL.Image.new("RGBA", picture.size, "grey")
        picture = PIL.Image.alpha_composite(ground, picture.convert("RGBA"))
    if picture.mode == "L":
        pixels = np.asarray(picture)
        return pixels.copy() if grey else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    if grey:
        return np.array(picture.convert("L"))
    return cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR)


def _to_eight_bits(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow would clip. Cameras also save 10 or 12 bits in a 16-bit file, and floats up to 1."""
    levels = np.nan_to_num(np.array(picture, np.float32), copy=False, posinf=0).clip(0)
    peak = float(levels.max())
    white = next((top for top in (1, 255, 1023, 4095, 65535) if peak <= top), peak)
    return PIL.Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / white))
