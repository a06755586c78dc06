"""The bundled models and the tracker together, on real video."""

from edge_lpr import PlateReader
from edge_lpr.similar import edit_distance
from model_build.clips import evaluate_clip, load_clips

CAPTION = "14B02819"  # burnt into the toll lane's video


def test_nine_plates_in_ten_are_logged_none_twice_and_never_the_caption(real_data):
    reader = PlateReader()
    scores = [evaluate_clip(reader, clip) for clip in load_clips(real_data / "dev/videos")]
    logged = [text for score in scores for text in score.logged]
    assert sum(score.right for score in scores) >= 0.9 * sum(score.labelled for score in scores)
    assert not any(score.logged_twice for score in scores)
    assert all(edit_distance(text, CAPTION) > 3 for text in logged)
    assert sum(score.stray for score in scores) <= 2
