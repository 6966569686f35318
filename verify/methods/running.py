"""Evidence about running code: properties over a strategy, and experiments."""

import hashlib
import math
import sys
from typing import Any

import numpy as np

from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import Comparison, Experiment, Measurement, Property
from powerproof.verify.kernel.verdicts import Evidence

SHRINKING_CALLS = 100
EXAMPLE_CHARACTERS = 4_000


def test_property(statement: Property, seed: int, *, shrink: bool) -> Evidence:
    from powerproof.verify.methods.seeded import Found, explore

    cases: dict[str, None] = {}
    failing: set[str] = set()
    worst: dict[str, Any] | None = None
    closest, shrinking_calls = -math.inf, 0

    def visit(example: Any) -> None:
        nonlocal worst, closest, shrinking_calls
        with np.printoptions(threshold=sys.maxsize, floatmode="unique", linewidth=sys.maxsize):
            shown = " ".join(repr(example).split())
        case = hashlib.sha256(shown.encode()).hexdigest()[:10]
        shrinking_calls += bool(failing)
        if case not in failing and shrinking_calls <= SHRINKING_CALLS:
            for comparison in _comparisons(statement, example):
                cases[case] = None
                excess = _excess(comparison)
                if case not in failing and (excess > 0 or (excess > closest and not failing)):
                    closest = excess
                    numbers = {key: _recorded(value) for key, value in vars(comparison).items()}
                    worst = {"example": shown[:EXAMPLE_CHARACTERS], **numbers}
                if excess > 0:
                    failing.add(case)
        if case in failing:
            raise Found

    explore(statement.strategy, visit, examples=statement.examples, seed=seed, shrink=shrink)
    return {"cases": list(cases), "worst": worst}


def run_experiment(statement: Experiment) -> Evidence:
    measured = statement.measure()
    if not isinstance(measured, Measurement):
        measured = Measurement(measured)
    values = [_recorded(value) for value in measured.values]
    return {"values": values, "unfinished": measured.unfinished}


def _comparisons(statement: Property, example: Any) -> list[Comparison]:
    try:
        returned = statement.test(example)
    except AssertionError:
        returned = False
    comparisons = []
    for entry in returned if isinstance(returned, list | tuple) else [returned]:
        if isinstance(entry, bool | np.bool_):
            comparisons.append(Comparison(float(not entry), 0.0, 0.0))
        elif isinstance(entry, Comparison):
            comparisons.append(entry)
        elif entry is not None:
            raise StatementError(
                f"a property's test returns at_most(...), close(...) or a bool, not {entry!r:.60}"
            )
    return comparisons


def _excess(comparison: Comparison) -> float:
    if not all(map(math.isfinite, vars(comparison).values())):
        return math.inf
    return comparison.value - comparison.limit - comparison.tolerance


def _recorded(value: float) -> float | str:
    if np.iscomplexobj(value):
        raise StatementError("a measured value is complex: give its abs(...) or .real")
    return float(value) if math.isfinite(value) else "non-finite"
