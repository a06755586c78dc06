"""What `edge-lpr` and `model-build` share: gathering commands, and reporting errors."""

import importlib
import pkgutil
import sys
from types import ModuleType

import typer

from edge_lpr.errors import EdgeLprError


def build_app(commands: ModuleType, summary: str) -> typer.Typer:
    """A program made of the `app` of every module in a package."""
    # Tracebacks stay plain: the pretty ones print local variables, which may hold passwords.
    app = typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def run_app(app: typer.Typer) -> None:
    try:
        app()
    except EdgeLprError as error:
        sys.exit(f"error: {error}")
