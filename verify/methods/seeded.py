"""Running hypothesis so that the seed alone decides the examples."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, configuration
from hypothesis.internal.conjecture import providers
from hypothesis.strategies import SearchStrategy


class Found(Exception):
    """Raised by a visitor at a failing example."""


def explore(
    strategy: SearchStrategy[Any],
    visit: Callable[[Any], None],
    *,
    examples: int,
    seed: int,
    shrink: bool = False,
) -> None:
    """Visit examples until they run out, or `visit` raises Found."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        derandomize=False,
        deadline=None,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(example: Any) -> None:
        visit(example)

    # Hypothesis mixes in numbers from whichever modules happen to be imported, and has no switch.
    no_constants = providers.Constants()  # type: ignore[attr-defined]
    providers.CONSTANTS_CACHE.cache.clear()
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.object(providers, "_get_local_constants", return_value=no_constants),
        suppress(Found, hypothesis.errors.Unsatisfiable),
    ):
        configuration.set_hypothesis_home_dir(scratch)
        try:
            run()
        finally:
            configuration.set_hypothesis_home_dir(None)
