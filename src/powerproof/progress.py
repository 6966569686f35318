"""Progress on standard error: a bar on a terminal, an occasional plain line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

SECONDS_BETWEEN_LINES = 10

Advance = Callable[[int], None]
"""Called with the number of units finished since the last call."""


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    if sys.stderr.isatty():
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda units: bar.advance(task, units)
        return

    done, last_line = 0, time.monotonic()

    def advance(units: int) -> None:
        nonlocal done, last_line
        done += units
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)
            last_line = time.monotonic()

    yield advance
