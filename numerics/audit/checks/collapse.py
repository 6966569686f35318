"""Policies that have stopped looking at the channel."""

import numpy as np

from powerproof.numerics.audit.phrases import listed, percent
from powerproof.numerics.audit.problems import NEAR_BEST, Problem, Scored, fractions
from powerproof.numerics.instances import Floats
from powerproof.plurals import counted

MOST_SAMPLES = 0.95
SAME_POWER = 0.05
"""Of the policy's largest usual power."""

NO_MERIT = 1e-3
"""Of the best known merit."""


def collapse_warning(problem: Problem, policy: Scored, best: Scored) -> str | None:
    merit, best_merit = policy.merit.mean(), best.merit.mean()
    harmless = bool(merit >= (1 - NEAR_BEST) * best_merit)
    best_varies = _share_near_median(fractions(problem, best.powers)) < MOST_SAMPLES - 0.05
    # Some objectives and constraints leave no choice, as max-min does with on/off powers.
    if harmless and not best_varies and not problem.objective.is_plain:
        return None
    if not policy.powers.any():
        return "This is a collapsed policy: every power is zero."
    if merit < NO_MERIT * best_merit and fractions(problem, policy.powers).max() < SAME_POWER:
        return (
            "This is a collapsed policy: every power is so near zero that it earns almost nothing."
        )
    if problem.samples < 2:
        return None

    shares = fractions(problem, policy.powers)
    usual = np.median(shares, axis=0)
    if (
        np.ptp(shares, axis=0).max() <= 1e-6 * usual.max()
        or not np.ptp(policy.powers, axis=0).any()
    ):
        extent = "the same for every sample"
    elif (
        (same := _share_near_median(shares)) >= MOST_SAMPLES
        # Good powers may hardly vary, and at high SNR a small variation may be all that matters.
        and best_varies
        and problem.merit(usual * problem.p_max).mean() >= MOST_SAMPLES * merit
    ):
        extent = f"nearly the same for {percent(same)} of samples"
    else:
        return None
    excuse = " On these channels that loses under 1%." * harmless
    return f"This is a collapsed policy: the powers are {extent} ({_pattern(usual)}).{excuse}"


def _share_near_median(shares: Floats) -> float:
    usual = np.median(shares, axis=0)
    return float((np.abs(shares - usual).max(-1) <= SAME_POWER * usual.max()).mean())


def _pattern(usual: Floats) -> str:
    on = np.flatnonzero(usual > SAME_POWER * usual.max())
    if usual.min() >= 1 - SAME_POWER:
        return "full power"
    if len(on) in (0, len(usual)):
        return "every user is on" if len(on) else "every user is off"
    return f"only {counted(len(on), 'user')} on: {listed(on)}"
