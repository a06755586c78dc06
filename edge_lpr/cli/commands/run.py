"""`edge-lpr run`"""

import logging
import signal
import sys
import threading
from typing import Annotated

import typer

from edge_lpr.cli.data_options import ConfigOption, DataDirOption
from edge_lpr.cli.progress import progress
from edge_lpr.cli.reader_options import ModelsOption, RegionOption

app = typer.Typer()


@app.command()
def run(
    config: ConfigOption = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="picamera|URL|DEVICE|FILE", help="Default: the config's source."),
    ] = None,
    data_dir: DataDirOption = None,
    region: RegionOption = None,
    engine: Annotated[
        str | None, typer.Option(metavar="neural|classic", help="How plates are read.")
    ] = None,
    models: ModelsOption = None,
    threads: Annotated[int | None, typer.Option(metavar="N", help="Threads for the nets.")] = None,
) -> None:
    """Watch a camera, stream or video, and log one visit for each vehicle."""
    stop = _stop_on_signals()
    from edge_lpr.config import load_config
    from edge_lpr.service import run_service

    flags = {
        "source.url": source,
        "data_dir": data_dir,
        "reader.region": region,
        "reader.engine": engine,
        "reader.models": models,
        "reader.threads": threads,
    }
    settings = load_config(config, flags)
    _log_to_stderr()
    health = run_service(
        settings,
        stop=stop,
        show_plates=sys.stderr.isatty(),  # a person's screen, and not the system journal
        show_progress=lambda frames, count: progress(frames, count, "Reading"),
    )
    visits = f"{health.visits} visit{'' if health.visits == 1 else 's'}"
    print(
        f"{visits} in {health.frames} frames ({health.frames - health.frames_read} still, "
        f"and skipped); the log is in {settings.data_dir}",
        file=sys.stderr,
    )


class _CurrentStderr(logging.Handler):
    """The progress bar swaps sys.stderr, so that lines appear above it."""

    def emit(self, record: logging.LogRecord) -> None:
        level = "" if record.levelno < logging.WARNING else f"{record.levelname.lower()}: "
        try:
            sys.stderr.write(f"{level}{self.format(record)}\n")
        except OSError:
            self.handleError(record)


def _log_to_stderr() -> None:
    logger = logging.getLogger("edge_lpr")
    logger.handlers = [_CurrentStderr()]
    logger.setLevel(logging.INFO)


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()

    def ask_to_stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, ask_to_stop)
    return stop
