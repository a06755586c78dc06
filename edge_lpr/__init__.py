"""A licence-plate reader for a headless Raspberry Pi."""

from typing import TYPE_CHECKING, Any

from edge_lpr.errors import EdgeLprError, ImageError, ModelError
from edge_lpr.types import Box, Plate

if TYPE_CHECKING:
    from edge_lpr.vision.plate_reader import PlateReader

__all__ = ["Box", "EdgeLprError", "ImageError", "ModelError", "Plate", "PlateReader"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `edge-lpr --help` and `log` never pay for OpenCV.
    if name == "PlateReader":
        from edge_lpr.vision.plate_reader import PlateReader

        return PlateReader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
