"""The paper's engine."""

from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.judge import ClassicJudge
from edge_lpr.vision.classic.locator import SobelLocator
from edge_lpr.vision.classic.reader import ComponentReader
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.tflite import ModelFolder

MIN_CONFIDENCE = 0.4


def classic_pipeline(models: ModelFolder, formats: PlateFormats) -> Pipeline:
    reader = ComponentReader(CharacterClassifier(models.load("chars")))
    return Pipeline(SobelLocator(), reader, ClassicJudge(formats, None), formats, MIN_CONFIDENCE)
