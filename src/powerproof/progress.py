"""Progress on standard error: a bar on a terminal, an occasional plain line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TextColumn

SECONDS_BEFORE_HINT = 3
SECONDS_BETWEEN_LINES = 10

Advance = Callable[[int], None]
"""Called with the number of units finished since the last call."""


@contextmanager
def progress(
    label: str, total: int, *, note: Callable[[], str] | None = None, hint: str = ""
) -> Iterator[Advance]:
    """`note` gives news to show beside the count. `hint` is said once, if the work is slow."""
    done, started = 0, time.monotonic()

    def hint_if_due() -> str:
        nonlocal hint
        if done >= total or time.monotonic() - started < SECONDS_BEFORE_HINT:
            return ""
        due, hint = hint, ""
        return due

    if sys.stderr.isatty():
        name, line, *estimates = Progress.get_default_columns()
        news = TextColumn("{task.fields[note]}", markup=False)
        # In 80 columns there is room for the news or the estimates, and not for both.
        columns = (name, line, MofNCompleteColumn(), *([news] if note else estimates))
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total, note="")

            def advance_bar(units: int) -> None:
                nonlocal done
                done += units
                bar.update(task, completed=done, note=note and note())
                if due := hint_if_due():
                    console.print(due, markup=False, highlight=False)

            yield advance_bar
        return

    last_line = started

    def advance(units: int) -> None:
        nonlocal done, last_line
        done += units
        due = hint_if_due()
        if due or time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            line = ", ".join(filter(None, [f"{label}: {done}/{total}", note and note()]))
            print(*filter(None, [due, line]), sep="\n", file=sys.stderr, flush=True)
            last_line = time.monotonic()

    yield advance
