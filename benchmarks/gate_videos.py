"""The gate on real clips, through the whole service, with a mock pin.

    python -m benchmarks.gate_videos [FOLDER]

FOLDER holds videos and a labels.jsonl; the default is $EDGE_LPR_DATA/dev/videos.
"""

import json
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPin

from benchmarks.report import machine, print_table
from benchmarks.service_rig import in_colour
from edge_lpr import Box, PlateReader
from edge_lpr.config import Config, SceneConfig, SourceConfig
from edge_lpr.outputs.settings import GateSettings
from edge_lpr.outputs.whole_plate import is_part_of
from edge_lpr.secret import Address
from edge_lpr.service import run_service
from edge_lpr.similar import within_one_edit, zero_for_o
from edge_lpr.status import Status
from edge_lpr.store.lists import Change, ListName, editing_lists
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog
from model_build.render.demo_clip import write_clip

EMPTY_S = 3
IN_TIME_S = 0.5
WHOLE_FRAME = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


class Run(NamedTuple):
    pulses: list[int]  # the index of the frame that caused each
    decisions: dict[str, str]  # by plate

    @property
    def opened(self) -> list[str]:
        return [text for text, decision in self.decisions.items() if decision == "opened"]


def run_gate(clip: Path, allowed: Iterable[str], reader: PlateReader) -> Run:
    status, pulses = Status(), []

    class WatchedPin(MockPin):
        def _set_state(self, value: bool) -> None:
            if value:
                pulses.append(status.frames)
            super()._set_state(value)

    Device.pin_factory = MockFactory(pin_class=WatchedPin)
    Device.pin_factory.reset()
    with tempfile.TemporaryDirectory() as folder:
        with editing_lists(Path(folder), time.time()) as lists:
            lists.apply(ListName.allow, map(Change, allowed))
        config = Config(
            data_dir=Path(folder),
            source=SourceConfig(Address(str(clip))),
            scene=SceneConfig(zone=WHOLE_FRAME),
            gate=GateSettings(pin=17, pulse_s=0.05, allow_replay=True),
        )
        run_service(config, reader, status=status)
        with VisitLog(Path(folder)) as log:
            rows = [record.as_json() for record in log.oldest_first(Query())]
    return Run(pulses, {row["text"]: row["notes"].get("gate", "") for row in rows})


class Clip:
    def __init__(self, path: Path, scratch: Path, reader: PlateReader) -> None:
        self.path, self._scratch, self._reader = path, scratch, reader
        with av.open(str(path)) as container:
            self.fps = float(container.streams.video[0].average_rate or 25)
        self.lead_in = round(EMPTY_S * self.fps)

    def frames(self) -> Iterator[np.ndarray]:
        with av.open(str(self.path)) as container:
            yield from (frame.to_ndarray(format="gray") for frame in container.decode(video=0))

    def spliced(self, paint: Callable[[np.ndarray], np.ndarray] = lambda frame: frame) -> Path:
        empty = [np.full_like(next(self.frames()), 110)] * self.lead_in
        frames = in_colour(map(paint, chain(empty, self.frames())))
        write_clip(self._scratch, frames, round(self.fps), quality=14)
        return self._scratch

    def first_right(self, texts: list[str]) -> dict[str, tuple[int, Box]]:
        found: dict[str, tuple[int, Box]] = {}
        wanted = {zero_for_o(text): text for text in texts}
        for index, frame in enumerate(self.frames()):
            for plate in self._reader.read(frame):
                if text := wanted.get(zero_for_o(plate.text)):
                    found.setdefault(text, (index, plate.box))
            if len(found) == len(texts):
                break
        return found


def post_over_the_end(box: Box) -> Callable[[np.ndarray], np.ndarray]:
    def paint(frame: np.ndarray) -> np.ndarray:
        painted = frame.copy()
        painted[:, box.x + round(0.8 * box.width) : box.x + round(1.3 * box.width)] = 150
        return painted

    return paint


def main(folder: Path, scratch: Path) -> None:
    reader, delays, misses = PlateReader(), [], []
    wrong = {"near": 0, "standing": 0, "post": 0}
    plates = read_short = 0
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    for label in labels:
        clip, texts = Clip(folder / label["video"], scratch, reader), label["visits"]
        first, spliced = clip.first_right(texts), clip.spliced()
        plates += len(texts)
        run = run_gate(spliced, texts, reader)
        pulse_at = dict(zip(run.opened, run.pulses, strict=True))
        for text in texts:
            if text in pulse_at and text in first:
                delays.append((pulse_at[text] - clip.lead_in - first[text][0]) / clip.fps)
                outcome = "" if delays[-1] <= IN_TIME_S else f"opened after {delays[-1]:.2f} s"
            else:
                outcome = run.decisions.get(text) or f"logged as {', '.join(run.decisions)}"
            if outcome:
                misses.append((label["video"], text, outcome))
        near = set().union(*map(within_one_edit, texts)) - set(texts)
        at_start = [text for text in first if first[text][0] == 0] if len(texts) > 1 else texts
        runs = {"near": run_gate(spliced, near, reader)}
        if at_start:
            runs["standing"] = run_gate(clip.path, at_start, reader)
        if len(texts) == 1 and first:
            text = texts[0]
            parts = {text[:end] for end in range(1, len(text))}
            hidden = clip.spliced(post_over_the_end(first[text][1]))
            runs["post"] = run_gate(hidden, parts, reader)
            read_short += any(is_part_of(logged, text) for logged in runs["post"].decisions)
        for kind, each in runs.items():
            wrong[kind] += len(each.pulses)
            misses += [(label["video"], text, f"OPENED WRONGLY: {kind}") for text in each.opened]
    in_time = sum(delay <= IN_TIME_S for delay in delays)
    rows = [
        (f"Opened within {IN_TIME_S} s of the first right frame", f"{in_time} of {plates}"),
        ("Opened at all", f"{len(delays)} of {plates}"),
        ("Median delay", f"{statistics.median(delays or [np.nan]):.2f} s"),
        ("Pulses with every text one edit away allowed instead", wrong["near"]),
        ("Pulses for a car that is in the first frame", wrong["standing"]),
        (f"Pulses for a plate cut by a post ({read_short} were logged short)", wrong["post"]),
    ]
    print_table(f"The gate on {len(labels)} clips", ["", "Result"], rows)
    print_table("Misses", ["Clip", "Plate", "Outcome"], misses)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(machine())
    videos = sys.argv[1] if sys.argv[1:] else f"{os.environ['EDGE_LPR_DATA']}/dev/videos"
    with tempfile.TemporaryDirectory() as workspace:
        main(Path(videos), Path(workspace) / "clip.mp4")
