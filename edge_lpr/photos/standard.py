"""Picture files at HMAX's standard size, loaded one way for training and for classifying."""

import io
import sys

from edge_lpr.errors import ImageError
from edge_lpr.images import load_image
from edge_lpr.photos.batch import MAX_PIPED_BYTES
from edge_lpr.photos.plan import STANDARD_INPUT
from edge_lpr.types import Image
from edge_lpr.vision.hmax import standard_picture


def load_standard_picture(source: str) -> Image:
    is_piped = source == STANDARD_INPUT
    name = "standard input" if is_piped else source
    file = io.BytesIO(sys.stdin.buffer.read(MAX_PIPED_BYTES)) if is_piped else source
    image = load_image(file, grey=True, name=name)
    try:
        return standard_picture(image)
    except ImageError as error:
        raise ImageError(f"{name}: {error}") from None
