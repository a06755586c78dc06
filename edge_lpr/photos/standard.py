"""Picture files at HMAX's standard size, loaded one way for training and for classifying."""

from edge_lpr.errors import ImageError
from edge_lpr.images import load_image
from edge_lpr.photos.batch import file_and_name
from edge_lpr.types import Image
from edge_lpr.vision.hmax import standard_picture


def load_standard_picture(source: str) -> Image:
    file, name = file_and_name(source)
    image = load_image(file, grey=True, name=name)
    try:
        return standard_picture(image)
    except ImageError as error:
        raise ImageError(f"{name}: {error}") from None
