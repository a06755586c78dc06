"""Kills the service at random moments, and checks what is left on disk after each.

python -m benchmarks.service_kills [KILLS]
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.report import print_table
from benchmarks.service_rig import FPS, BarCodeReader, in_colour, traffic
from edge_lpr.config import Config, load_config
from edge_lpr.images import load_image
from edge_lpr.service import run_service
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog
from edge_lpr.types import VisitEvent
from model_build.render.demo_clip import write_clip

FAULTS = ("lost visits", "rows without a picture", "pictures without a row", "never announced")


class Witness:
    """Hears of each visit as an output does, and tells the parent at once."""

    def __init__(self, pipe: int) -> None:
        self._pipe = pipe

    def on_event(self, event: VisitEvent) -> None:
        if event.kind == "confirmed":
            os.write(self._pipe, f"{event.visit.id}\n".encode())


def run_and_kill(config: Config, after_s: float | None) -> set[str]:
    """The visits that a service announced before it died."""
    reading, writing = os.pipe()
    child = os.fork()  # so that the kills land in the service, and not in Python's imports
    if child == 0:
        try:
            while run_service(config, BarCodeReader(), listeners=[Witness(writing)]):
                if after_s is None:
                    os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    if after_s is not None:
        time.sleep(after_s)
        os.kill(child, signal.SIGKILL)
    with os.fdopen(reading) as pipe:
        announced = set(pipe.read().split())
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code != (0 if after_s is None else -signal.SIGKILL):
        raise RuntimeError(f"the service ended by itself, with {code}")
    return announced


def survive(folder: Path, kills: int) -> Counter[str]:
    data, rng, tally = folder / "data", random.Random(0), Counter[str]()
    write_clip(folder / "long.mp4", in_colour(traffic(12)), FPS)
    write_clip(folder / "short.mp4", in_colour(traffic(1)), FPS)
    long, short = (
        load_config(Path(os.devnull), {"source.url": str(folder / name), "data_dir": data})
        for name in ("long.mp4", "short.mp4")
    )
    announced: set[str] = set()
    for _ in range(kills):
        heard = run_and_kill(long, rng.uniform(0, 0.5))
        announced |= heard
        with VisitLog(data) as log:
            records = list(log.oldest_first(Query()))
            tally["kills while a picture was being saved"] += bool(log.snapshots.unfinished())
        tally["lost visits"] += len(announced - {record.id for record in records})
        tally["rows without a picture"] += sum(
            record.snapshot is None or not record.snapshot.exists() for record in records
        )
    announced |= run_and_kill(short, None)
    with VisitLog(data) as log:
        records = list(log.oldest_first(Query()))
        assert log.connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    pictures = {path for path in (data / "snapshots").rglob("*") if path.is_file()}
    for path in pictures:
        load_image(path, grey=True)  # raises if it is cut short
    tally["pictures without a row"] += len(pictures - {record.snapshot for record in records})
    tally["never announced"] += len({record.id for record in records} - announced)
    tally["visits"] = len(records)
    return tally


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        tally = survive(Path(folder), kills)
    print_table(f"{kills} SIGKILLs", ["What", "Count"], tally.items())
    sys.exit(any(tally[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
