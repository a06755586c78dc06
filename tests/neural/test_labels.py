"""Mending the training labels."""

from pathlib import Path

import pytest

from model_build.corrections import corrected
from model_build.dataset import DatasetError, Example, Label


def test_a_correction_changes_one_text_of_one_picture(tmp_path):
    (path := tmp_path / "fixes.csv").write_text(
        "image,was,text\nroad/1.jpg,DWB5899,iwb-5899\nroad/2.jpg,AB1,\n"
    )
    plates = (Label("DWB5899", None), Label("AB1", None))
    examples = [Example(Path(f"/data/road/{n}.jpg"), "road", plates) for n in (1, 2, 3)]
    texts = [[label.text for label in each.plates] for each in corrected(examples, path)]
    assert texts == [["IWB5899", "AB1"], ["DWB5899", None], ["DWB5899", "AB1"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("file,old,new\na/1.jpg,A,B\n", "image,was,text"), ("image,was,text\na/1.jpg,A,?\n", "plate")],
)
def test_bad_corrections_are_named(tmp_path, content, cause):
    (path := tmp_path / "fixes.csv").write_text(content)
    with pytest.raises(DatasetError, match=cause):
        corrected([], path)
