"""The entry point of `model-build`."""

from edge_lpr.cli.app import build_app, run_app
from model_build.cli import commands

app = build_app(commands, "Train, export and evaluate the models that edge-lpr runs.")


def main() -> None:
    run_app(app)
