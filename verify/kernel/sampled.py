"""The decision rules for recorded outcomes of running code: properties and experiments."""

import math
import statistics
from collections.abc import Iterable
from typing import Any

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.statements import Experiment, Property
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict


def judge_property(statement: Property, cases: list[Any], worst: Any) -> Finding:
    if not all(isinstance(case, str) for case in cases) or (cases and worst is None):
        raise Rejected("the recorded cases are malformed")
    if worst is not None:
        value, limit, tolerance = _floats(worst.get(key) for key in ("value", "limit", "tolerance"))
        if not all(map(math.isfinite, (value, limit, tolerance))):
            return Finding(Verdict.ERROR, Trust.SAMPLED, "the code gave a non-finite value")
        if value - limit > tolerance:
            return Finding(Verdict.CONTRADICTED, Trust.SAMPLED)
    if 2 * len(set(cases)) < statement.examples:
        reason = (
            f"only {len(set(cases))} distinct examples of the {statement.examples} asked for "
            "reached a comparison; the test must return one, and not skip most examples"
        )
        return Finding(Verdict.UNDECIDED, Trust.SAMPLED, reason)
    return Finding(Verdict.SUPPORTED, Trust.SAMPLED)


def judge_experiment(statement: Experiment, recorded: list[Any], unfinished: str) -> Finding:
    values, count = _floats(recorded), statement.samples
    if len(values) != count:
        raise Rejected(f"{count} samples were fixed beforehand, but {len(values)} are recorded")
    if not all(abs(value) < 1e150 for value in values):
        return Finding(Verdict.ERROR, Trust.SAMPLED, "the experiment gave a non-finite value")
    if statement.test == "proportion" and not set(values) <= {0, 1}:
        raise Rejected("a proportion needs outcomes of 0 and 1")
    low, high = _confidence_interval(statement, values)
    verdict, reason = Verdict.UNDECIDED, "the interval straddles the edge of the claimed range"
    if statement.low <= low and high <= statement.high:
        verdict, reason = Verdict.SUPPORTED, ""
    elif high < statement.low or statement.high < low:
        verdict, reason = Verdict.UNDECIDED if unfinished else Verdict.CONTRADICTED, unfinished
    return Finding(verdict, Trust.SAMPLED, reason, interval=(low, high))


def _confidence_interval(statement: Experiment, values: list[float]) -> tuple[float, float]:
    """Two-sided: Clopper and Pearson's for a proportion, otherwise Student's."""
    from scipy.special import betaincinv, stdtrit

    count, tail = len(values), (1 - statement.confidence) / 2
    if statement.test == "proportion":
        hits = sum(values)
        return (
            float(betaincinv(hits, count - hits + 1, tail)) if hits else 0.0,
            float(betaincinv(hits + 1, count - hits, 1 - tail)) if hits < count else 1.0,
        )
    reach = float(stdtrit(count - 1, 1 - tail)) * statistics.stdev(values) / math.sqrt(count)
    return statistics.fmean(values) - reach, statistics.fmean(values) + reach


def _floats(recorded: Iterable[Any]) -> list[float]:
    """JSON has no NaN or infinity, so those are recorded as the string "non-finite"."""
    values = [math.nan if value == "non-finite" else value for value in recorded]
    if not all(isinstance(value, float) for value in values):
        raise Rejected("a recorded value is not a floating-point number")
    return values
