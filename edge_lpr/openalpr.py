"""Results as OpenALPR's JSON document, so that its consumers keep working."""

from collections.abc import Sequence
from typing import Any, Protocol

from edge_lpr.types import Plate


class Formats(Protocol):
    @property
    def region(self) -> str | None: ...

    def matches(self, text: str) -> bool: ...


def openalpr_document(
    plates: Sequence[Plate],
    width: int,
    height: int,
    *,
    epoch_time: float,
    processing_time: float = 0.0,
    formats: Formats | None = None,
) -> dict[str, Any]:
    """Times are in seconds. OpenALPR's daemon adds `uuid`, `camera_id` and `site_id` to this."""
    milliseconds = round(processing_time * 1000, 3)
    return {
        "version": 2,
        "data_type": "alpr_results",
        "epoch_time": round(epoch_time * 1000),
        "img_width": width,
        "img_height": height,
        "processing_time_ms": milliseconds,
        "regions_of_interest": [{"x": 0, "y": 0, "width": width, "height": height}],
        "results": [
            _result(plate, index, round(milliseconds / len(plates), 3), formats)
            for index, plate in enumerate(plates)
        ],
    }


def _result(
    plate: Plate, index: int, milliseconds: float, formats: Formats | None
) -> dict[str, Any]:
    x, y, width, height = plate.box
    corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
    candidate = {
        "plate": plate.text,
        "confidence": round(plate.confidence * 100, 2),
        "matches_template": int(formats is not None and formats.matches(plate.text)),
    }
    return {
        **candidate,
        "plate_index": index,
        "region": (formats.region if formats is not None else None) or "",
        "region_confidence": 0,  # the region is set by the user, never recognised
        "processing_time_ms": milliseconds,
        "requested_topn": 1,
        "coordinates": [{"x": x, "y": y} for x, y in corners],
        "candidates": [candidate],
    }
