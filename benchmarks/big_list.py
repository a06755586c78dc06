"""How long a big list takes to import, and what it costs each frame.

python -m benchmarks.big_list [PLATES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from benchmarks.report import machine, print_table
from edge_lpr.config import Config
from edge_lpr.outputs.hub import Outputs
from edge_lpr.outputs.settings import GateSettings
from edge_lpr.status import Status
from edge_lpr.store.live_lists import LiveLists
from edge_lpr.types import Box, Frame, Plate, Sighting, Visit

FRAMES, ROUNDS = 2000, 7


def import_list(folder: Path, plates: int) -> tuple[float, float]:
    """The wall and CPU seconds of the whole command."""
    sheet = folder / "cars.csv"
    with sheet.open("w", encoding="utf-8-sig") as file:
        print("Residents;;\nPlate;Note;Until", file=file)
        for number in range(plates):
            until = date.today() + timedelta(1 + number % 1000)
            print(f"wx {number};Flat {number};{until:%d/%m/%Y}", file=file)
    command = [sys.executable, "-m", "edge_lpr", "list", "import", "allow", str(sheet)]
    cpu, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run([*command, "--date-order", "dmy", "--data-dir", folder], check=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def load_seconds(folder: Path) -> float:
    began = time.process_time()
    LiveLists(folder).refresh()
    return time.process_time() - began


def frame_seconds(outputs: Outputs) -> float:
    """CPU time of every thread, with an unlisted car in view: it is looked up at each frame."""
    plate, image = Plate("ABC1204", 0.99, Box(200, 200, 120, 30)), np.zeros((480, 640), np.uint8)
    sightings = [Sighting(Visit("id", plate.text, 0.99, 0, 1, plate.box, (640, 480)), plate)]
    began = time.process_time()
    for _ in range(FRAMES):
        outputs.on_frame(Frame(image, time.monotonic(), time.time()), sightings)
    return (time.process_time() - began) / FRAMES


def main(sizes: tuple[int, ...]) -> None:
    Device.pin_factory = MockFactory()
    rows, units = [], []
    with ExitStack() as stack:
        for pin, plates in enumerate(sizes, 17):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            wall, cpu = import_list(folder, plates)
            rows.append([f"{plates:,}", f"{wall:.2f}", f"{cpu:.2f}", f"{load_seconds(folder):.3f}"])
            config = Config(data_dir=folder, gate=GateSettings(pin=pin, direction="approaching"))
            units.append(stack.enter_context(Outputs(config, True, Status(), lambda *_: None)))
        best = np.min([[frame_seconds(unit) for unit in units] for _ in range(ROUNDS)], axis=0)
    columns = ["Plates", "Import, s", "Import, CPU s", "Reload, CPU s", "A frame, µs"]
    cells = [[*row, f"{seconds * 1e6:.1f}"] for row, seconds in zip(rows, best, strict=True)]
    print_table("The allow list", columns, cells)


if __name__ == "__main__":
    print(machine())
    main((1, int(sys.argv[1]) if sys.argv[1:] else 100_000))
