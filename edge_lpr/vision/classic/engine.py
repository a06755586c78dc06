"""The paper's engine, with its stages put together."""

from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.judge import ClassicJudge
from edge_lpr.vision.classic.locator import SobelLocator
from edge_lpr.vision.classic.ranking import VerifiedLocator
from edge_lpr.vision.classic.reader import ComponentReader
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.tflite import ModelFolder
from edge_lpr.vision.verifier import Verifier

MIN_CONFIDENCE = 0.65  # on validation scenes, misreads fall up to here and right readings after


def classic_pipeline(models: ModelFolder, formats: PlateFormats, verify: bool = True) -> Pipeline:
    """Without `verify` it leaves out the HMAX verifier, to measure what that adds."""
    verifier = Verifier(models) if verify else None
    locator = VerifiedLocator(SobelLocator(), verifier) if verifier else SobelLocator()
    reader = ComponentReader(CharacterClassifier(models.load("chars")))
    return Pipeline(locator, reader, ClassicJudge(formats, verifier), formats, MIN_CONFIDENCE)
