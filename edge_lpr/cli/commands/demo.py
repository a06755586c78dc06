"""`edge-lpr demo`: the whole service, on a bundled clip."""

import sys
import tempfile
from pathlib import Path

import typer

from edge_lpr.cli.commands.log import log

app = typer.Typer()


@app.command()
def demo() -> None:
    """Watch a bundled clip of rendered cars, and show the log. No camera is needed."""
    from edge_lpr.config import Config, SourceConfig
    from edge_lpr.demo import DEMO_CLIP, DEMO_REGION
    from edge_lpr.secret import Address
    from edge_lpr.service import run_service
    from edge_lpr.vision.plate_reader import PlateReader

    reader = PlateReader(DEMO_REGION)
    print(f"Watching {DEMO_CLIP}", file=sys.stderr)
    # Not the unit's own config or data: a demo must never reach its gate, broker or log.
    folder = Path(tempfile.mkdtemp(prefix="edge-lpr-demo-"))
    health = run_service(
        Config(data_dir=folder, source=SourceConfig(Address(str(DEMO_CLIP)))), reader
    )
    print(f"{health.visits} visits in {health.frames} frames:\n", file=sys.stderr)
    log(data_dir=folder)
    print(
        f"\nThe log and its pictures are in {folder}, which you may delete.\n"
        "Next, try `edge-lpr read PHOTO` or `edge-lpr run --source VIDEO`.",
        file=sys.stderr,
    )
