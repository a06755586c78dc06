"""A progress bar for long batches."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

LONG_BATCH = 20

T = TypeVar("T")


@contextmanager
def progress(items: Iterable[T], total: int, title: str) -> Iterator[Iterable[T]]:
    """The same items. The bar shows on a terminal's standard error, below any results."""
    if total < LONG_BATCH or not sys.stderr.isatty():
        yield items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield bar.track(items, total, description=escape(title))
