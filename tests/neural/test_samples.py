from collections import Counter
from contextlib import closing
from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.types import Box
from edge_lpr.vision.neural.grid import CELL, UNIT_SIZE
from model_build.dataset import DatasetError, Example, Label, load_examples, split
from model_build.neural.feed import SAMPLERS, Feed
from model_build.neural.pictures import Crop, Pictures, Pool
from model_build.neural.scene_samples import Window, grid_targets
from tests.neural.rendered_set import write_rendered_set


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    return Pictures(load_examples([write_rendered_set(tmp_path_factory.mktemp("set"))]))


def test_crops_and_scenes_are_told_apart(pictures):
    assert (len(pictures.crops), len(pictures.scenes)) == (24 + 3, 3)


def test_a_rare_letter_is_drawn_more_often_but_does_not_dominate():
    texts = ["Q1", *(f"A{number}" for number in range(99))]
    pool = Pool([Crop(np.zeros((8, 8), np.uint8), Box(0, 0, 8, 8), text) for text in texts])
    rng = Random(0)
    draws = Counter(pool.draw(rng).text for _ in range(20_400))
    assert draws["Q1"] == pytest.approx(600, rel=0.15)
    assert draws["A1"] == pytest.approx(200, rel=0.25)


@pytest.mark.parametrize("net", SAMPLERS)
def test_samples_are_int8_of_one_shape_with_finite_targets(pictures, net):
    rng = Random(0)
    samples = [SAMPLERS[net](rng, pictures) for _ in range(300)]
    inputs, targets = (np.stack(part) for part in zip(*samples, strict=True))
    assert inputs.dtype == np.int8
    assert np.isfinite(targets).all()


def test_a_batch_depends_only_on_the_seed_and_the_step(pictures):
    def inputs(seed, workers, first, count):
        with closing(Feed(SAMPLERS["reader"], pictures, 4, seed, workers)) as feed:
            return np.stack([batch[0] for batch in islice(feed.batches(first), count)])

    alone = inputs(seed=1, workers=0, first=0, count=12)
    assert np.array_equal(inputs(seed=1, workers=1, first=3, count=9), alone[3:])
    assert not np.array_equal(inputs(seed=2, workers=0, first=0, count=1), alone[:1])


@given(st.floats(60, 190), st.floats(40, 150), st.floats(16, 110), st.floats(8, 60))
def test_every_cell_at_a_plate_points_at_its_box(x, y, width, height):
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2) + (x, y)
    targets = grid_targets(Window(np.zeros((192, 256), np.uint8), [corners]), 8, 100)
    rows, columns = np.nonzero(targets[:, :, 0] == 1)
    cells = targets[rows, columns]
    assert len(cells)
    assert (columns + 0.5 + cells[:, 1]) * CELL == pytest.approx(x, abs=0.01)
    assert (rows + 0.5 + cells[:, 2]) * CELL == pytest.approx(y, abs=0.01)
    assert np.exp(cells[:, 3]) * UNIT_SIZE == pytest.approx(width, abs=0.01)


@given(st.lists(st.text("AO01", min_size=1, max_size=3), max_size=60))
def test_no_text_is_in_both_parts(tmp_path_factory, names):
    folder = tmp_path_factory.getbasetemp()
    examples = [Example(folder / str(i), "s", (Label(t, None),)) for i, t in enumerate(names)]
    training, validation = (
        {each.plates[0].text.replace("O", "0") for each in part} for part in split(examples)
    )
    assert not training & validation


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"image": "a.png"}', "plates"),
        ('{"image": "a.png", "plates": [{"text": "A?1"}]}', "not a plate"),
        ('{"image": "a.png", "plates": [{"box": [0, 0, 0, 5]}]}', "no area"),
        ("image,text", "malformed"),
    ],
)
def test_a_bad_label_names_its_line(tmp_path, line, cause):
    (tmp_path / "labels.jsonl").write_text(f'{{"image": "b.png", "plates": []}}\n\n{line}\n')
    with pytest.raises(DatasetError, match=f"line 3.*{cause}"):
        load_examples([tmp_path])
