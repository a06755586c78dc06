"""Scores the visits that `edge-lpr run` would log for labelled clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from edge_lpr.replay import visits_in_video
from edge_lpr.similar import edit_distance, zero_for_o
from edge_lpr.text import normalise_plate
from edge_lpr.visits.watcher import ReadsPlates
from model_build.dataset import DatasetError

SAME_VEHICLE = 2  # visits within this many edits are one vehicle, logged twice


class Clip(msgspec.Struct, frozen=True):
    video: str
    visits: list[str]
    optional: list[str] = msgspec.field(default_factory=list)  # barely legible


@dataclass(frozen=True, slots=True)
class ClipScore:
    clip: str
    labelled: int
    right: int
    stray: int
    logged_twice: int
    missed: list[str]
    logged: list[str]


def holds_clips(folder: Path) -> bool:
    try:
        with (folder / "labels.jsonl").open(encoding="utf-8-sig") as lines:
            return "video" in msgspec.json.decode(next(filter(str.strip, lines), "{}"), type=dict)
    except (OSError, ValueError):
        return False  # loading it as pictures names the cause


def load_clips(folder: Path) -> list[Clip]:
    path = folder / "labels.jsonl"
    try:
        return [
            Clip(
                str(folder / clip.video),
                [normalise_plate(text) for text in clip.visits],
                [normalise_plate(text) for text in clip.optional],
            )
            for clip in msgspec.json.Decoder(Clip).decode_lines(path.read_text("utf-8-sig"))
        ]
    except (OSError, ValueError) as error:
        raise DatasetError(f"{path}: {error}") from None


def evaluate_clip(reader: ReadsPlates, clip: Clip) -> ClipScore:
    return score_clip(clip, [visit.text for visit in visits_in_video(Path(clip.video), reader)])


def score_clip(clip: Clip, logged: Sequence[str]) -> ClipScore:
    texts = [zero_for_o(text) for text in logged]
    known = {zero_for_o(text) for text in (*clip.visits, *clip.optional)}
    missed = [text for text in clip.visits if zero_for_o(text) not in texts]
    twice = sum(
        any(edit_distance(text, earlier) <= SAME_VEHICLE for earlier in texts[:index])
        for index, text in enumerate(texts)
    )
    stray = sum(text not in known for text in texts)
    labelled = len(clip.visits)
    return ClipScore(clip.video, labelled, labelled - len(missed), stray, twice, missed, [*logged])
