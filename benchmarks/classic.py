"""The classic engine's accuracy and speed: `python -m benchmarks.classic [--no-speed]`."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import Annotated

import cv2
import numpy as np
import typer

from benchmarks.peers import RAPIDOCR_OVER_FAST_ALPR, race
from benchmarks.report import machine, print_table
from edge_lpr.cli.app import run_app
from edge_lpr.images import load_image
from edge_lpr.similar import zero_for_o
from edge_lpr.types import Image
from edge_lpr.vision.classic.attempt import Attempt
from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.engine import classic_pipeline
from edge_lpr.vision.classic.glyphs import scale_glyphs
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.reader import ComponentReader
from edge_lpr.vision.classic.strips import TEXT_HEIGHT
from edge_lpr.vision.formats import PlateFormats
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.pixels import resize_grey
from edge_lpr.vision.tflite import ModelFolder
from model_build.dataset import Example, load_examples
from model_build.scoring import evaluate

FLOAT_WEIGHTS = Path(__file__).parent.parent / "model_build/weights/chars.npz"
SETS = {"my-photos": "my", "my-road": "my", "eu": None, "us": None, "br": None, "no-plates": None}
PAPER_FRAME = (1280, 800)

app = typer.Typer(add_completion=False)


def cut_photo(example: Example, engine: Pipeline) -> tuple[str, Attempt] | None:
    """The label, and the cut that the engine settles on at the plate, however unsure it is.

    These photos have no boxes. A cut counts if it has the label's number of characters, and at
    least half of them are read as the label's, which shows that it is in the right place.
    """
    assert isinstance(engine.reader, ComponentReader)
    frame = load_image(example.path, grey=True)
    texts = [zero_for_o(label.text or "") for label in example.plates]
    for plate, text in product(replace(engine, min_confidence=0).read(frame), texts):
        if len(plate.text) == len(text) <= 2 * sum(map(str.__eq__, text, zero_for_o(plate.text))):
            for candidate in engine.locator.locate(frame):
                attempt = engine.reader.best_attempt(frame, candidate)
                if attempt and attempt.box() == plate.box and len(attempt.characters) == len(text):
                    return text, attempt
    return None


def single_glyph(image: Image) -> Image:
    """The largest component of a picture of one character, whose border gives the polarity."""
    height = TEXT_HEIGHT + 4
    ink = resize_grey(image, max(round(image.shape[1] * height / image.shape[0]), 1), height)
    if np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]).mean() > ink.mean():
        ink = 255 - ink
    binary = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)[1]
    stats = cv2.connectedComponentsWithStats(binary)[2][1:]
    x, y, width, height, _ = stats[stats[:, 4].argmax()].tolist()
    return scale_glyphs(ink, [Piece(x, x + width, y, y + height, True)])[0]


def character_row(
    name: str, labelled: Sequence[tuple[str, Image]], classifier: CharacterClassifier
) -> list[str]:
    from model_build.chars.export import load_weights
    from model_build.chars.trainer import float_outputs

    known = [
        (character, glyph) for character, glyph in labelled if character in classifier.alphabet
    ]
    labels = [classifier.alphabet.index(character) for character, _ in known]
    glyphs = np.stack([glyph for _, glyph in known])
    versions = classifier.outputs(glyphs), float_outputs(load_weights(FLOAT_WEIGHTS), glyphs)
    return [name, *(share((each.argmax(1) == labels).sum(), len(labels)) for each in versions)]


def share(count: int, total: int) -> str:
    return f"{count}/{total} ({count / total:.1%})"


def report_stages(dev: Path, models: ModelFolder) -> None:
    classifier = CharacterClassifier(models.load("chars"))
    photos = load_examples([dev / "my-photos"])
    engine = classic_pipeline(models, PlateFormats("my"))
    cuts = [cut for photo in photos if (cut := cut_photo(photo, engine))]
    print(f"Found and cut into the right number of characters: {share(len(cuts), len(photos))}")
    from_photos = [
        (character, each.glyph)
        for text, attempt in cuts
        for character, each in zip(text, attempt.characters, strict=True)
    ]
    singles = [
        (zero_for_o(each.plates[0].text or ""), single_glyph(load_image(each.path, grey=True)))
        for each in load_examples([dev / "my-chars"])
    ]
    rows = [
        character_row("Cut from my-photos", from_photos, classifier),
        character_row("my-chars", singles, classifier),
    ]
    print_table("The CNN", ("Characters", "int8", "float"), rows)


def variants(models: ModelFolder, region: str | None) -> Iterator[tuple[str, Pipeline]]:
    from edge_lpr.vision.neural.locator import NeuralLocator

    formats = PlateFormats(region)
    classic = classic_pipeline(models, formats)
    yield "classic", classic
    yield "without the verifier", classic_pipeline(models, formats, verify=False)
    yield "neural locator, classic reader", replace(classic, locator=NeuralLocator(models))


def report_plates(dev: Path, models: ModelFolder) -> None:
    rows = [
        (name, variant, score, f"{score.median_cpu_ms:.1f}")
        for name, region in SETS.items()
        for variant, pipeline in variants(models, region)
        for score in [evaluate(pipeline, load_examples([dev / name]))]
    ]
    columns = ("Set", "Engine", "Score", "Median CPU ms")
    print_table("Whole plates", columns, rows)


def report_speed(dev: Path) -> None:
    """On the landscape photos, scaled to the paper's frame."""
    with tempfile.TemporaryDirectory() as folder:
        frames = []
        for photo in load_examples([dev / "my-photos"]):
            image, path = load_image(photo.path), Path(folder) / photo.path.name
            if image.shape[1] > 1.2 * image.shape[0]:
                cv2.imwrite(
                    str(path), cv2.resize(image, PAPER_FRAME, interpolation=cv2.INTER_CUBIC)
                )
                frames.append(replace(photo, path=path))
        results = race(["classic", "rapidocr"], frames)
    ours, theirs = (result.milliseconds for result in results.values())
    rows = [
        (of.__name__, f"{of(ours):.1f}", f"{of(theirs):.0f}", f"1/{of(theirs) / of(ours):.0f}")
        for of in (median, mean)
    ]
    title = f"CPU ms on {len(frames)} colour frames of 1280x800"
    print_table(title, ("", "classic", "rapidocr", "Ratio"), rows)
    print(f"\nHalf of fast-alpr's time is 1/{2 * RAPIDOCR_OVER_FAST_ALPR}. {machine()}.")


@app.command(help=__doc__)
def main(
    stages: Annotated[bool, typer.Option(help="Cutting, and the CNN alone.")] = True,
    plates: Annotated[bool, typer.Option(help="Whole plates on every set.")] = True,
    speed: Annotated[bool, typer.Option(help="Beside rapidocr, which is installed apart.")] = True,
) -> None:
    cv2.setNumThreads(1)
    dev = Path(os.environ.get("EDGE_LPR_DATA", "data")) / "dev"
    if stages:
        report_stages(dev, ModelFolder())
    if plates:
        report_plates(dev, ModelFolder())
    if speed:
        report_speed(dev)


if __name__ == "__main__":
    run_app(app)
