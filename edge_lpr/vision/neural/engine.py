"""The default engine's stages, put together."""

from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.neural.judge import THRESHOLD, NeuralJudge
from edge_lpr.vision.neural.locator import NeuralLocator
from edge_lpr.vision.neural.reader import NeuralReader
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.tflite import ModelFolder


def neural_pipeline(models: ModelFolder, formats: PlateFormats) -> Pipeline:
    judge = NeuralJudge(models, formats)
    return Pipeline(NeuralLocator(models), NeuralReader(models), judge, formats, THRESHOLD)
