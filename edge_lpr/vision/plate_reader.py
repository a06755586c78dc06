"""The public way to read plates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge_lpr.errors import SettingError
from edge_lpr.types import Image, Plate
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.pixels import checked_frame
from edge_lpr.vision.stages import Trace
from edge_lpr.vision.tflite import BUNDLED_MODELS, ModelFolder


class PlateReader:
    """Finds and reads the plates in a frame. Give each thread its own.

    `region` names a country whose plate formats settle look-alike characters, and `patterns`
    adds formats of your own. `min_confidence` replaces the engine's calibrated threshold.
    """

    def __init__(
        self,
        region: str | None = None,
        engine: str = "neural",
        threads: int = 1,
        *,
        models: str | Path | None = None,
        patterns: Sequence[str] = (),
        min_confidence: float | None = None,
    ) -> None:
        if threads < 1:
            raise SettingError(f"threads must be at least 1, not {threads}")
        folder = ModelFolder(Path(models or BUNDLED_MODELS), threads)
        self.formats = PlateFormats(region, patterns)
        self.pipeline = _build_pipeline(engine, folder, self.formats)
        if min_confidence is not None:
            if not 0 <= min_confidence <= 1:
                raise SettingError(f"min_confidence must be from 0 to 1, not {min_confidence}")
            self.pipeline = replace(self.pipeline, min_confidence=min_confidence)

    def read(self, frame: Image, trace: Trace | None = None) -> list[Plate]:
        """The whole plates in a BGR or grey uint8 frame, surest first."""
        return self.pipeline.read(checked_frame(frame), trace)

    def read_crop(self, crop: Image, trace: Trace | None = None) -> list[Plate]:
        """The plate, or none, in a picture that is already cut to one."""
        return self.pipeline.read_crop(checked_frame(crop), trace)


def _build_pipeline(engine: str, models: ModelFolder, formats: PlateFormats) -> Pipeline:
    if engine == "neural":
        from edge_lpr.vision.neural.engine import neural_pipeline

        return neural_pipeline(models, formats)
    if engine == "classic":
        from edge_lpr.vision.classic.engine import classic_pipeline

        return classic_pipeline(models, formats)
    raise SettingError(f"unknown engine {engine!r}: choose neural or classic")
