"""The entry point of `model-build`."""

import os

from edge_lpr.cli.app import build_app, run_app
from model_build.cli import commands

app = build_app(commands, "Train, export and evaluate the models that edge-lpr runs.")


def main() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # or its notices bury our progress
    run_app(app)
