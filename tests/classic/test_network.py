import json
from random import Random

import cv2
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from typer.testing import CliRunner

from benchmarks.classic import FLOAT_WEIGHTS
from edge_lpr.errors import SettingError
from edge_lpr.types import Box
from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.witness import Witness
from edge_lpr.vision.tflite import BUNDLED_MODELS, ModelFolder, read_model_file
from model_build.chars.architecture import (
    ALPHABET,
    INITIALISATIONS,
    TABLE,
    Architecture,
    first_weights,
    parse_maps,
)
from model_build.chars.cutting import cut_rendered
from model_build.chars.export import load_weights
from model_build.chars.labelling import NONE, label_by_count, label_by_network
from model_build.chars.network import Pass, forward
from model_build.chars.optimisers import Step, sdlm
from model_build.chars.study import CrossValidation, Result, Setting, run_study
from model_build.chars.study_report import write_report
from model_build.chars.trainer import float_outputs
from model_build.cli.main import app
from model_build.render.plates import clean_plate

MASKS = Architecture().masks()
IMAGES = np.random.default_rng(0).uniform(-1, 1, (2, 22, 12, 1)).astype("f")


@pytest.fixture(scope="module")
def cuts():
    return list(cut_rendered(150, Random(0)))


@pytest.fixture(scope="module")
def samples(cuts):
    return label_by_count(cuts, ALPHABET)


def run(weights, images=IMAGES):
    return Pass([tf.constant(weight[None]) for weight in weights], tf.constant(images[None]))


def numerical_slopes(weights, index, place, step=0.01):
    """Of every output for every image with respect to one weight, through the convolutions."""
    sides = []
    for change in (step, -step):
        moved = [weight.copy() for weight in weights]
        moved[index].flat[place] += change
        sides.append(forward(moved, IMAGES).numpy()[:, 0, 0])
    return (sides[0] - sides[1]) / (2 * step)


def places(index, count):
    return np.random.default_rng(index).choice(np.flatnonzero(MASKS[index]), count, replace=False)


def test_the_network_is_the_papers():
    assert len(ALPHABET) == 33
    assert Architecture().links().sum() == 43
    assert sum(mask.sum() for mask in MASKS) == 8446


@pytest.mark.parametrize("maps", ["3-14-60", "6-14-60", "1-1-1", "2-5-9"])
def test_other_sizes_leave_no_map_unconnected(maps):
    links = Architecture(parse_maps(maps)).links()
    assert links.any(axis=1).all() and links[-1].all()


@pytest.mark.parametrize(("maps", "alphabet"), [("5-12", "AB"), ("5-0-9", "AB"), ("5-5-5", "AA")])
def test_bad_options_are_named(maps, alphabet):
    with pytest.raises(SettingError):
        Architecture(parse_maps(maps), alphabet)


@pytest.mark.parametrize("method", INITIALISATIONS)
def test_training_and_export_compute_the_same_function(method):
    weights = first_weights(MASKS, method, 0)
    assert not (weights[2] * (1 - MASKS[2])).any()
    exported = forward(weights, IMAGES).numpy()[:, 0, 0]
    assert run(weights).outputs.numpy()[0] == pytest.approx(exported, abs=1e-5)


def test_the_gradient_matches_a_numerical_one():
    weights = [3 * weight for weight in first_weights(MASKS, "gaussian", 0)]
    passed = run(weights)
    errors = passed.outputs.numpy()[0] + 1
    for index, gradient in enumerate(passed.gradient(-tf.ones_like(passed.outputs))):
        for place in places(index, 3):
            expected = (numerical_slopes(weights, index, place) * errors).sum()
            assert gradient.numpy().flat[place] == pytest.approx(expected, rel=0.01, abs=2e-3)


def numerical_diagonal(weights, index, place):
    return np.square(numerical_slopes(weights, index, place)).sum() / len(IMAGES)


@pytest.mark.parametrize("index", [4, 5, 6, 7])
def test_the_curvature_of_the_top_layers_is_the_gauss_newton_diagonal(index):
    weights = [3 * weight for weight in first_weights(MASKS, "gaussian", 0)]
    curvature = run(weights).curvature()[index].numpy()
    for place in places(index, 5):
        expected = numerical_diagonal(weights, index, place)
        assert curvature.flat[place] == pytest.approx(expected, rel=0.01, abs=1e-5)


@pytest.mark.parametrize("index", [0, 1, 2, 3])
def test_the_curvature_of_the_shared_layers_is_that_diagonal_on_average(index):
    """The rule drops cross terms between paths, and those cancel over random weights."""
    ours = expected = 0
    for seed in range(25):
        weights = [3 * weight for weight in first_weights(MASKS, "gaussian", seed)]
        curvature = run(weights).curvature()[index].numpy()
        for place in places(index, 2):
            ours += curvature.flat[place]
            expected += numerical_diagonal(weights, index, place)
    assert ours == pytest.approx(expected, rel=0.15)


def test_sdlm_follows_its_rule():
    change, (mean, _) = sdlm(2.0, 3.0, (1.0, 0.0), Step(0.1, 0.04, 0.01, number=2, samples=1))
    assert float(mean) == pytest.approx(1.02)
    assert float(change) == pytest.approx(0.1 * 2 / 1.06)


def test_absent_links_are_exactly_zero_in_the_shipped_model():
    graph, _ = read_model_file(BUNDLED_MODELS / "chars.tflite", "chars")
    model = schema.ModelT.InitFromPackedBuf(graph)
    (tensor,) = (each for each in model.subgraphs[0].tensors if list(each.shape) == [12, 4, 3, 5])
    kernel = np.reshape(model.buffers[tensor.buffer].data, tensor.shape)
    assert not tensor.quantization.zeroPoint.any()
    assert (kernel.any(axis=(1, 2)) == Architecture().links()).all()


def test_the_shipped_model_is_its_float_weights(samples):
    known = samples[samples.labels != NONE]
    int8 = CharacterClassifier(ModelFolder().load("chars")).outputs(known.glyphs).argmax(axis=1)
    assert (
        int8 == float_outputs(load_weights(FLOAT_WEIGHTS), known.glyphs).argmax(1)
    ).mean() > 0.98
    assert (int8 == known.labels).mean() > 0.9


def test_a_network_labels_more_plates_than_counting_does_and_finds_non_characters(cuts, samples):
    classifier = CharacterClassifier(ModelFolder().load("chars"))
    glyphs = np.concatenate([cut.glyphs for cut in cuts])
    labelled = label_by_network(cuts, classifier(glyphs), ALPHABET)
    assert (labelled.labels != NONE).sum() > (samples.labels != NONE).sum()
    assert (labelled.labels == NONE).sum() > (samples.labels == NONE).sum() > 0


def test_cross_validation_keeps_its_parts_apart_and_sdlm_learns(samples):
    validate = CrossValidation(samples[samples.labels != NONE], folds=3, epochs=8, seed=0)
    for parts in zip(*validate.parts(), strict=True):
        assert len(set(np.concatenate(parts))) == sum(map(len, parts))
    result = validate(Setting())
    assert result.accuracy[-1].min() > 60
    assert result.error[-1].mean() < result.error[0].mean()


def test_the_study_picks_each_row_by_its_error_and_reports_it(tmp_path):
    def validate(setting):
        error = 0.1 + 0.01 * sum(
            ours != paper for ours, paper in zip(setting.table, TABLE, strict=True)
        )
        return Result(np.full((2, 3), 90.0), np.full((2, 3), error), np.full(3, 80.0))

    trials = list(run_study(validate))
    assert sum(trial.search == "maps" for trial in trials) == 12
    assert f"Our table: `{' '.join(TABLE)}`" in write_report(trials, tmp_path)
    assert cv2.imread(str(tmp_path / "cnn-study.png")) is not None


def test_train_chars_takes_another_alphabet_and_other_maps(tmp_path):
    rng, lines = Random(0), []
    for number in range(24):
        text = "".join(rng.choices("Z0247", k=6))
        cv2.imwrite(str(tmp_path / f"{number}.png"), clean_plate(text))
        lines.append(json.dumps({"image": f"{number}.png", "plates": [{"text": text}]}))
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    options = ["--maps=4-8-20", "--alphabet=z0247", "--shown=40000", "--rendered=0", "--out"]
    result = CliRunner().invoke(app, ["train", "chars", str(tmp_path), *options, str(tmp_path)])
    assert result.exit_code == 0, result.exception
    plate = clean_plate("Z7420")
    witness = Witness(ModelFolder(tmp_path))
    assert witness.support(plate, Box(0, 0, *plate.shape[::-1]), "Z7420") > 0.1
    assert not (load_weights(tmp_path / "chars.npz")[2][:, :, :2, 0]).any()
