"""CPU time and peak memory beside other readers: `python -m benchmarks.peers [FOLDER]`.

Each contender has its own process and one thread. They take turns over the same frames, so that
other load on the machine falls on all alike. Decoding a frame is not timed.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Annotated

import typer

from benchmarks.report import machine, print_table
from edge_lpr.cli.app import run_app
from edge_lpr.errors import EdgeLprError
from edge_lpr.types import Box, Plate
from model_build.dataset import Example, load_examples
from model_build.scoring import Outcome, Score

ENGINES = ("neural", "classic")
PEER_PACKAGES = ("rapidocr==3.10.0", "fast-alpr==0.4.0", "onnxruntime")
PEERS_VENV = Path.home() / ".cache/edge-lpr/peers"
# fast-alpr fetches these at its first use. This script never does.
FAST_ALPR_WEIGHTS = (
    Path.home() / ".cache/open-image-models/yolo-v9-t-384-license-plate-end2end",
    Path.home() / ".cache/fast-plate-ocr/cct-xs-v2-global-model",
)
RAPIDOCR_OVER_FAST_ALPR = 14  # 285 ms against 20.3 ms, from a run that had both
TURN = 12  # frames in a row, so that a fast reader is not timed on caches that a slow one emptied

app = typer.Typer(add_completion=False)


@dataclass
class Result:
    outcomes: list[Outcome] = field(default_factory=list)
    peak_mb: float = 0.0

    @property
    def milliseconds(self) -> list[float]:
        return [1000 * outcome.cpu_seconds for outcome in self.outcomes]


def peers_python(venv: Path = PEERS_VENV) -> Path:
    """The peers live apart, as they would change the project's OpenCV and NumPy."""
    python, ready = venv / "bin/python", venv / "installed.txt"
    if not ready.exists() or ready.read_text().split() != list(PEER_PACKAGES):
        print(f"Installing the peers in {venv}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)
        ready.write_text("\n".join(PEER_PACKAGES))
    return python


def race(names: Sequence[str], examples: Sequence[Example]) -> dict[str, Result]:
    """Names are engines, "rapidocr" or "fast-alpr"."""
    results = {name: Result() for name in names}
    with ExitStack() as stack:
        processes = {name: stack.enter_context(_start(name)) for name in names}
        for name in names:
            _ask(name, processes[name], examples[0], Result())  # warms up
        for first in range(0, len(examples), TURN):
            for name in names:
                for example in examples[first : first + TURN]:
                    _ask(name, processes[name], example, results[name])
    return results


def _start(name: str) -> subprocess.Popen[str]:
    python = sys.executable if name in ENGINES else peers_python()
    return subprocess.Popen(
        [python, "-P", Path(__file__).with_name("contender.py"), name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def _ask(name: str, process: subprocess.Popen[str], example: Example, result: Result) -> None:
    assert process.stdin and process.stdout
    print(example.path, file=process.stdin, flush=True)
    if not (line := process.stdout.readline()):
        raise EdgeLprError(f"{name} stopped at {example.path}")
    reply = json.loads(line)
    texts = (re.sub("[^A-Z0-9]", "", text.upper()) for text in reply["texts"])
    plates = tuple(Plate(text, 1, Box(0, 0, 0, 0)) for text in texts)
    result.outcomes.append(Outcome(example, plates, reply["seconds"]))
    result.peak_mb = reply["peak_mb"]


def _rows(results: dict[str, Result]) -> list[list[str]]:
    medians = {name: median(result.milliseconds) for name, result in results.items()}
    fast_alpr = medians.get("fast-alpr", medians["rapidocr"] / RAPIDOCR_OVER_FAST_ALPR)
    how = "" if "fast-alpr" in medians else " (derived)"
    rows = []
    for name, result in results.items():
        score = Score(tuple(result.outcomes))
        rows.append(
            [
                f"edge-lpr, {name}" if name in ENGINES else name,
                f"{medians[name]:.2f}",
                f"{mean(result.milliseconds):.2f}",
                f"{medians['rapidocr'] / medians[name]:.0f}x",
                f"{fast_alpr / medians[name]:.1f}x{how}" if name != "rapidocr" else "",
                f"{result.peak_mb:.0f}",
                f"{score.right}/{score.labelled}",
            ]
        )
    return rows


@app.command(help=__doc__)
def main(
    folder: Annotated[Path | None, typer.Argument(help="Default: $EDGE_LPR_DATA/dev/us.")] = None,
    engine: Annotated[list[str] | None, typer.Option(help="Default: both.")] = None,
    frames: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
) -> None:
    folder = folder or Path(os.environ.get("EDGE_LPR_DATA", "data")) / "dev/us"
    examples = load_examples([folder])[:frames]
    has_weights = all(any(weights.glob("*.onnx")) for weights in FAST_ALPR_WEIGHTS)
    names = [*(engine or ENGINES), *(["fast-alpr"] if has_weights else []), "rapidocr"]
    where = machine()
    print_table(
        f"Beside the peers: {len(examples)} frames of {folder.name}, one thread",
        (
            *("Reader", "Median CPU ms", "Mean CPU ms", "Speed against rapidocr"),
            *("Speed against fast-alpr", "Peak MB", "Right"),
        ),
        _rows(race(names, examples)),
    )
    print(f"\n{where}.")
    if not has_weights:
        print(
            "fast-alpr did not run, as its weights are not on disk. Derived figures take its "
            f"time as 1/{RAPIDOCR_OVER_FAST_ALPR} of rapidocr's, from an earlier run of both."
        )


if __name__ == "__main__":
    run_app(app)
