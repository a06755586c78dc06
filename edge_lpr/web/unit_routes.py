"""The API's routes for the unit itself: its view, its health, and reading a photo."""

import io
import os
import shutil
import threading
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from flask import Blueprint, request
from werkzeug.exceptions import RequestEntityTooLarge, TooManyRequests

from edge_lpr import board
from edge_lpr.config import Config
from edge_lpr.explain import explain
from edge_lpr.images import load_image
from edge_lpr.status import Status
from edge_lpr.web.fields import number_parameter
from edge_lpr.web.live import LiveView, data_url, describe_plate

MAX_UPLOAD_BYTES = 25 * 2**20
# Decoding takes up to 16 bytes a pixel, and must leave the reading loop its memory.
MAX_PIXELS = min(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 32, 64_000_000)


def unit_routes(config: Config, status: Status) -> Blueprint:
    routes = Blueprint("unit", __name__)
    live_view = LiveView(status, config.scene)
    one_photo = threading.Lock()
    release = version("edge-lpr")

    @routes.get("/live")
    def live() -> dict[str, Any]:
        return live_view.newest(number_parameter("after"))

    @routes.get("/health")
    def health() -> dict[str, Any]:
        temperature = board.temperature()
        return {
            **asdict(status.health()),
            "unit_id": config.unit_id,
            "source": str(config.source.url),
            "engine": config.reader.engine,
            "version": release,
            "temperature_c": None if temperature is None else round(temperature, 1),
            "disk_free_gb": _free_gigabytes(config.data_dir),
        }

    @routes.post("/read")
    def read() -> dict[str, Any]:
        if not one_photo.acquire(blocking=False):
            raise TooManyRequests("Another photo is being read. Try again soon.", retry_after=2)
        try:
            return _read_photo(config)
        finally:
            one_photo.release()

    return routes


def _read_photo(config: Config) -> dict[str, Any]:
    request.max_content_length = MAX_UPLOAD_BYTES
    if (request.content_length or 0) > MAX_UPLOAD_BYTES:
        raise RequestEntityTooLarge(f"The limit for a photo is {MAX_UPLOAD_BYTES >> 20} MB.")
    name = request.args.get("name", "the photo")[:200]
    upload = io.BytesIO(request.get_data(cache=False))
    photo = load_image(upload, grey=True, name=name, max_pixels=MAX_PIXELS)
    # A reader of its own: the loop's is not for two threads, and this one's memory is given back.
    plates, sheet = explain(config.reader.build().read, photo)
    return {
        "width": photo.shape[1],
        "height": photo.shape[0],
        "plates": [describe_plate(photo, plate) for plate in plates],
        "stages": data_url(sheet, 85),
    }


def _free_gigabytes(folder: Path) -> float | None:
    try:
        return round(shutil.disk_usage(folder).free / 1e9, 1)
    except OSError:
        return None
