"""Checks of the reader and what it reads from: the models, the camera and the service."""

import json
from pathlib import Path

import numpy as np

from edge_lpr.config import Config, ReaderConfig
from edge_lpr.doctor.finding import Finding
from edge_lpr.errors import ModelError
from edge_lpr.sources.capture import SourceError, SourceSetupError
from edge_lpr.sources.open import PI_CAMERA, first_frame
from edge_lpr.store.lock import service_is_running
from edge_lpr.supervision import HEALTH_FILE
from edge_lpr.types import Image
from edge_lpr.vision.tflite import BUNDLED_MODELS, ModelFolder

RUNTIME_FOLDER = Path("/run/edge-lpr")  # as in the systemd unit
BLACK, WHITE = 30, 230  # video often runs from 16 to 235
SEE_JOURNAL = "See `journalctl -u edge-lpr -n 50`."


def check_models(settings: ReaderConfig) -> Finding:
    """Runs every model once, not only those of the chosen engine."""
    try:
        folder = ModelFolder(settings.models or BUNDLED_MODELS)
        kinds = sorted(path.stem for path in folder.folder.glob("*.tflite"))
        for kind in kinds:
            model = folder.load(kind)
            model.run(np.zeros(model.input_shape, np.int8))
        settings.build().read(np.zeros((360, 640), np.uint8))
    except ModelError as error:
        advice = "Put `models` under [reader] right." if settings.models else "Install again."
        return Finding("problem", str(error), advice)
    return Finding("ok", f"{', '.join(kinds)} load and run")


def check_service(config: Config, installed: bool) -> Finding:
    """`installed` says that this is the config and the data of the system's service."""
    if not service_is_running(config.data_dir):
        if not installed:
            return Finding("skipped", f"none is running on {config.data_dir}")
        advice = f"Run `sudo systemctl start edge-lpr`. {SEE_JOURNAL}"
        return Finding("problem", "it is not running, so no plates are being logged", advice)
    health = _service_health() if installed else None
    if health is None:
        return Finding("ok", f"running on {config.data_dir}")
    if health["problems"]:
        return Finding("problem", _listed(health["problems"]), SEE_JOURNAL)
    if health["notices"]:
        return Finding("warning", _listed(health["notices"]), SEE_JOURNAL)
    return Finding(
        "ok", f"running for {health['uptime_s'] / 3600:.1f} h: {health['visits']} visits"
    )


def check_camera(config: Config, installed: bool) -> Finding:
    # A camera has one user at a time, so a running service is asked instead.
    if service_is_running(config.data_dir):
        return _camera_as_the_service_sees_it(config, _service_health() if installed else None)
    return try_camera(config)


def try_camera(config: Config) -> Finding:
    try:
        return _judge_picture(str(config.source.url), first_frame(config.source).image)
    except SourceSetupError as error:
        return Finding("problem", str(error), "Run the installer, or set `url` under [source].")
    except SourceError as error:
        return Finding("problem", str(error), _camera_advice(config))


def _camera_as_the_service_sees_it(config: Config, health: dict | None) -> Finding:
    if health is None:
        return Finding("skipped", "the running service has it")
    if problem := health["problems"].get("source"):
        return Finding("problem", problem, _camera_advice(config))
    if health["last_frame_age_s"] is None:
        return Finding("warning", "the service has had no frame yet", "Run this again shortly.")
    return Finding("ok", f"{config.source.url}: {health['frames_per_second']} frames a second")


def _judge_picture(name: str, grey: Image) -> Finding:
    detail = f"{name}: {grey.shape[1]}x{grey.shape[0]}"
    dark, light = np.percentile(grey[::4, ::4], (5, 99.9))
    if light < BLACK:
        advice = "Take off the lens cap. At night, plates need a lamp: see docs/camera.md."
        return Finding("warning", f"{detail}, but the picture is black", advice)
    if dark > WHITE:
        advice = "Point it away from the sun and from lamps, or lower `max_shutter_us`."
        return Finding("warning", f"{detail}, but the picture is white", advice)
    return Finding("ok", detail)


def _camera_advice(config: Config) -> str:
    url = config.source.url
    if url.reveal() == PI_CAMERA:
        return (
            "`rpicam-hello --list-cameras` should list it. If not, power off and seat both ends "
            "of its cable. For another kind of camera, set `url` under [source]."
        )
    if url.scheme:
        return "Check the camera's power, and its address, path and password in `url`."
    return "Check `url` under [source]. `ls /dev/v4l/by-id` lists the USB cameras."


def _service_health() -> dict | None:
    try:
        return json.loads((RUNTIME_FOLDER / HEALTH_FILE).read_bytes())
    except (OSError, ValueError):
        return None


def _listed(by_part: dict[str, str]) -> str:
    return "; ".join(f"{part}: {text}" for part, text in by_part.items())
