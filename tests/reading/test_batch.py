import threading
import time
from itertools import count, islice
from pathlib import Path

import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.errors import ImageError
from edge_lpr.photos.batch import JOBS_AHEAD, read_batch, share_cores
from edge_lpr.photos.plan import ANNOTATED, Job, find_sources, output_paths
from edge_lpr.types import Box, Plate


class WidthReader:
    """Reads a picture's width as its plate, slowest for the narrowest, one call at a time."""

    def __init__(self):
        self.busy = threading.Lock()

    def read(self, frame):
        assert self.busy.acquire(blocking=False), "two threads share a reader"
        time.sleep(0.02 / frame.shape[1])
        self.busy.release()
        return [Plate(str(frame.shape[1]), 1, Box(0, 0, 1, 1))]


def picture(folder, width):
    PIL.Image.new("L", (width, 4)).save(path := folder / f"{width}.png")
    return str(path)


def test_results_keep_their_order_past_a_bad_file(tmp_path):
    jobs = [Job(picture(tmp_path, width)) for width in range(1, 40)]
    jobs.insert(5, Job("absent.png"))
    results = list(read_batch(jobs, WidthReader, workers=4))
    assert isinstance(results.pop(5), ImageError)
    assert [photo.plates[0].text for photo in results] == [str(width) for width in range(1, 40)]


def test_a_batch_reads_only_a_little_ahead(tmp_path):
    source, asked = picture(tmp_path, 50), count()
    results = read_batch((Job(source) for _ in asked), WidthReader, workers=2)
    assert len(list(islice(results, 3))) == 3
    results.close()
    assert next(asked) <= 3 + 2 * JOBS_AHEAD


def test_plates_outlive_a_picture_that_cannot_be_saved(tmp_path):
    source = picture(tmp_path, 50)
    (photo,) = read_batch([Job(source, Path(source) / "out.jpg")], WidthReader, workers=1)
    assert photo.plates[0].text == "50"
    assert "cannot write" in str(photo.errors[0])


@pytest.mark.parametrize(
    ("pictures", "cores", "shares"),
    [(1, None, (1, 1)), (1, 4, (1, 4)), (2, 4, (2, 2)), (100, 3, (3, 1)), (0, None, (1, 1))],
)
def test_cores_go_to_pictures_first(pictures, cores, shares):
    assert share_cores(pictures, cores) == shares


def test_outputs_mirror_the_folders():
    sources = ["/in/day/1.jpg", "/in/night/1.jpg", "/in/night/1.png"]
    assert list(map(str, output_paths(sources, Path("/out"), ANNOTATED))) == [
        "/out/day/1.plates.jpg",
        "/out/night/1.plates.jpg",
        "/out/night/1-2.plates.jpg",
    ]


FOLDERS = st.sampled_from(["/", "/in/", "/in/a/", "/in/a/../", "/other/", "", "../"])
NAMES = st.sampled_from(["x.jpg", "X.JPG", "x.png", "x-2.jpg", "x.plates.jpg", "x", "-"])


@given(st.lists(st.builds(str.__add__, FOLDERS, NAMES), min_size=1), FOLDERS)
def test_outputs_stay_in_their_folder_and_never_clash(sources, folder):
    outputs = [path.resolve() for path in output_paths(sources, Path(folder), ANNOTATED)]
    assert len({str(path).lower() for path in outputs}) == len(sources)
    assert not set(outputs) & {Path(source).resolve() for source in sources}
    assert all(path.is_relative_to(Path(folder).resolve()) for path in outputs)


def test_a_second_run_does_not_read_the_first_runs_pictures(tmp_path):
    source = picture(tmp_path, 5)
    (tmp_path / "5.plates.jpg").touch()
    (tmp_path / "empty").mkdir()
    sources, errors = find_sources([str(tmp_path), str(tmp_path / "empty")], [tmp_path])
    assert sources == [source]
    assert "empty: there are no pictures" in str(errors[0])
