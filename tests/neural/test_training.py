"""Real, very short runs of training, export and fine-tuning."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from typer.testing import CliRunner

from edge_lpr import Box, ModelError, Plate, PlateReader
from edge_lpr.vision.tflite import BUNDLED_MODELS, ModelFolder
from model_build import finetune as tuning
from model_build.cli.main import app
from model_build.dataset import DatasetError, Example, Label, load_examples
from model_build.int8 import write_model
from model_build.model_folder import export_folder
from model_build.neural import export, training
from model_build.neural.feed import SAMPLERS
from model_build.neural.pictures import Pictures
from model_build.neural.weights import SHIPPED_WEIGHTS, load_arrays
from model_build.render.road import road_scene
from model_build.scoring import Outcome, Score
from tests.neural.rendered_set import write_rendered_set

START = tuning.Start(BUNDLED_MODELS, SHIPPED_WEIGHTS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_rendered_set(tmp_path_factory.mktemp("set"), crops=70)


@pytest.fixture(scope="module")
def pictures(folder):
    return Pictures(load_examples([folder]))


@pytest.fixture(autouse=True)
def _quick_export(monkeypatch):
    monkeypatch.setattr(export, "CALIBRATION_SAMPLES", 30)


def test_an_interrupted_run_resumes_to_the_same_weights(pictures, tmp_path, monkeypatch, capsys):
    recipe = training.Recipe("locator", steps=20, batch=2, learning_rate=0.002)
    training.train(recipe, pictures, tmp_path / "whole")
    losses = [float(x.split()[0]) for x in capsys.readouterr().err.split("loss ")[1:]]
    assert losses[-1] < losses[0]
    outcomes = iter([training._fit])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(training, "_fit", lambda *args: next(outcomes)(*args))
        training.train(recipe, pictures, tmp_path / "parts")
    training.train(recipe, pictures, tmp_path / "parts")
    whole, parts = (np.load(tmp_path / run / "locator.npz") for run in ("whole", "parts"))
    assert all(np.allclose(whole[name], parts[name], atol=1e-4) for name in whole)


@pytest.mark.parametrize("net", SAMPLERS)
def test_the_shipped_int8_models_came_from_the_shipped_weights(pictures, net):
    from model_build.neural.nets import BUILDERS

    model, rng = BUILDERS[net](), Random(5)
    load_arrays(SHIPPED_WEIGHTS / f"{net}.npz", model.weights)
    inputs = np.stack([SAMPLERS[net](rng, pictures)[0] for _ in range(4)])
    exact = np.asarray(model(inputs.astype(np.float32)))
    assert np.corrcoef(exact.ravel(), ModelFolder().load(net)(inputs).ravel())[0, 1] > 0.995


def test_export_makes_a_whole_folder_that_reads(folder, tmp_path):
    (tmp_path / "refiner.npz").symlink_to(SHIPPED_WEIGHTS / "refiner.npz")
    assert export_folder(tmp_path, load_examples([folder]), tmp_path / "models") == ["refiner"]
    plates = PlateReader(models=tmp_path / "models").read(road_scene(plates=("WXY 1234",))[0])
    assert [plate.text for plate in plates] == ["WXY1234"]


def test_a_graph_with_a_float_tensor_is_refused(tmp_path):
    import tensorflow as tf

    traced = tf.function(tf.square).get_concrete_function(tf.TensorSpec((1, 4)))
    graph = tf.lite.TFLiteConverter.from_concrete_functions([traced]).convert()
    with pytest.raises(ModelError, match="not int8"):
        write_model(tmp_path / "float.tflite", graph, "reader", {})
    assert not list(tmp_path.iterdir())


def test_a_model_made_worse_by_finetuning_is_not_written(folder, tmp_path, monkeypatch):
    def ruinous(recipe, *rest):
        training.train(replace(recipe, steps=3, batch=4, learning_rate=1), *rest)

    monkeypatch.setattr(tuning, "train", ruinous)
    result = CliRunner().invoke(app, ["finetune", str(folder), "--out", str(tmp_path / "new")])
    assert "no better" in str(result.exception)
    assert "before:" in result.stdout
    assert not (tmp_path / "new").exists()


def test_finetuning_needs_enough_plates(folder, tmp_path):
    with pytest.raises(DatasetError, match="too few plates"):
        tuning.finetune(load_examples([folder])[:12], START, tmp_path, 1, None)


@pytest.mark.parametrize(
    ("after", "is_better"),
    [
        ("AAx", False),
        ("AAAx", True),
        ("AA", True),
        ("AAxx", False),
        ("A", False),
        ("AAAAAAAxx", False),
        ("AAAAAAAAxx", True),
    ],
)
def test_better_means_no_fewer_right_and_a_gain_that_outweighs_mistakes(tmp_path, after, is_better):
    def score(readings):
        example = Example(tmp_path, "", (Label("A", None),))
        read = ([Plate(text, 1, Box(0, 0, 9, 9))] * (text != " ") for text in readings.ljust(10))
        return Score(tuple(Outcome(example, tuple(plates)) for plates in read))

    assert tuning.Comparison(score("AAx"), score(after)).is_better == is_better
