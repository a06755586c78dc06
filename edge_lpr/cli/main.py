"""The entry point of `edge-lpr`."""

from edge_lpr.cli import commands
from edge_lpr.cli.app import build_app, run_app

app = build_app(commands, "Read licence plates in photos and video, and log each vehicle.")


def main() -> None:
    run_app(app)
