from dataclasses import replace

import numpy as np
import pytest

from edge_lpr.errors import ImageError, ModelError, SettingError
from edge_lpr.vision.hmax import Hmax, standard_picture
from model_build.hmax.evaluation import feature_correlations
from model_build.hmax.experiment import Experiment, random_split
from model_build.hmax.export import save_classifier, save_extractor
from model_build.hmax.folders import load_classes
from model_build.hmax.front_end import FrontEnd
from model_build.hmax.selection import Recipe
from model_build.hmax.training import train
from tests.hmax.shapes import KINDS, draw

SIZES = [(140, 140), (196, 140), (140, 238)]
UNSEEN = [draw(kind, 50 + n, SIZES[n % 3]) for kind in (*KINDS, "background") for n in range(6)]


def trained(recipe):
    images = [draw(kind, seed) for kind in KINDS for seed in range(4)]
    return train(images, np.repeat([0, 1, 2], 4), recipe)


@pytest.fixture(scope="module")
def model():
    return trained(Recipe(patch_count=96).dphmax())


@pytest.fixture
def classifier(model, tmp_path):
    save_classifier(tmp_path / "m.tflite", model.dictionary, model.linear, KINDS)
    return Hmax(tmp_path / "m.tflite")


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(patch_count=96).dphmax(),
        Recipe(patch_count=60),
        Recipe(patch_count=40, span_orientations=True),
        Recipe(patch_count=1),
    ],
    ids=["dphmax", "hmax", "serre", "one patch"],
)
def test_every_feature_follows_float_on_any_shape(recipe, tmp_path):
    dictionary = trained(recipe).dictionary
    save_extractor(tmp_path / "m.tflite", dictionary)
    correlations = feature_correlations(Hmax(tmp_path / "m.tflite"), dictionary, UNSEEN)
    assert np.median(correlations) > 0.99
    assert np.percentile(correlations, 5) > 0.95


def test_flat_patches_from_line_drawings_follow_float_too(tmp_path):
    images = [np.where(image < 95, 0, 255).astype(np.uint8) for image in UNSEEN[:12]]
    dictionary = train(images[::2], np.repeat([0, 1], 3), Recipe(patch_count=100)).dictionary
    save_extractor(tmp_path / "m.tflite", dictionary)
    found = list(map(Hmax(tmp_path / "m.tflite").features, images))
    exact = dictionary.features(dictionary.front_end.c1_of_all(images))
    assert np.abs(found - exact).mean(axis=0).max() < 0.15


def test_the_margin_follows_float(model, classifier):
    maps = model.dictionary.front_end.c1_of_all(UNSEEN[:18])
    margins = model.linear.margins(model.dictionary.features(maps))
    predictions = [classifier.classify(image) for image in UNSEEN[:18]]
    assert [each.label for each in predictions] == [KINDS[n] for n in margins.argmax(axis=1)]
    np.testing.assert_allclose([each.score for each in predictions], margins.max(axis=1), atol=0.15)


def test_colour_and_size_do_not_change_the_class(classifier):
    large = np.dstack([draw("wheel", 70).repeat(9, axis=0).repeat(9, axis=1)] * 3)
    assert classifier.classify(large).label == "wheel"


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((31, 200), np.uint8), "200x31 pixels is too small"),
        (np.zeros((40, 4000), np.uint8), "elongated"),
        (np.zeros((140, 140)), "uint8"),
    ],
)
def test_a_picture_that_cannot_be_used_is_refused(image, cause):
    with pytest.raises(ImageError, match=cause):
        standard_picture(image)


def test_each_kind_of_model_refuses_the_others_job(model, classifier, tmp_path):
    save_extractor(tmp_path / "c2.tflite", model.dictionary)
    with pytest.raises(ModelError, match="features only"):
        Hmax(tmp_path / "c2.tflite").classify(UNSEEN[0])
    with pytest.raises(ModelError, match="--features-only"):
        classifier.features(UNSEEN[0])


def test_patches_from_the_full_size_filters_do_not_export(model, tmp_path):
    with pytest.raises(SettingError, match="pyramid"):
        save_extractor(tmp_path / "m", replace(model.dictionary, front_end=FrontEnd(pyramid=False)))


def test_real_photos(real_data, tmp_path):
    folder = real_data / "objects" / "caltech101"
    classes = load_classes([folder / "background", folder / "car_side"])
    few = replace(classes, images=classes.images[::4], labels=classes.labels[::4])
    experiment, split = Experiment(few), random_split(few.labels, 15, (0,))
    model, accuracy = next(experiment.hmax(Recipe().dphmax(), [split]))
    assert accuracy > 0.9
    assert experiment.int8(model, split) == pytest.approx(accuracy, abs=0.06)
    save_extractor(tmp_path / "m.tflite", model.dictionary)
    unseen = [few.images[row] for row in split.test]
    correlations = feature_correlations(Hmax(tmp_path / "m.tflite"), model.dictionary, unseen)
    assert np.median(correlations) > 0.99
    assert np.percentile(correlations, 5) > 0.95
