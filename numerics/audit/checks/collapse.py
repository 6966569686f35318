"""Policies that have stopped looking at the channel."""

import numpy as np

from powerproof.numerics.audit.checks.stationarity import NEAR_BEST
from powerproof.numerics.audit.phrases import listed, percent
from powerproof.numerics.audit.problems import fractions, rate_of
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.solvers import Allocation
from powerproof.plurals import counted

MOST_SAMPLES = 0.95
SAME_POWER = 0.05
"""Of the policy's largest usual power."""

NO_RATE = 1e-3
"""Of the best known rate."""


def collapse_warning(batch: Instances, policy: Allocation, best: Allocation) -> str | None:
    rate, best_rate = policy.rate.mean(), best.rate.mean()
    if not policy.powers.any():
        return "This is a collapsed policy: every power is zero."
    if rate < NO_RATE * best_rate and fractions(batch, policy.powers).max() < SAME_POWER:
        return (
            "This is a collapsed policy: every power is so near zero that it earns almost nothing."
        )
    if batch.samples < 2:
        return None

    shares = fractions(batch, policy.powers)
    usual = np.median(shares, axis=0)
    if (
        np.ptp(shares, axis=0).max() <= 1e-6 * usual.max()
        or not np.ptp(policy.powers, axis=0).any()
    ):
        extent = "the same for every sample"
    elif (
        (same := _share_near_median(shares)) >= MOST_SAMPLES
        # Good powers may hardly vary, and at high SNR a small variation may be all that matters.
        and _share_near_median(fractions(batch, best.powers)) < MOST_SAMPLES - 0.05
        and rate_of(batch, usual * batch.p_max).mean() >= MOST_SAMPLES * rate
    ):
        extent = f"nearly the same for {percent(same)} of samples"
    else:
        return None
    harmless = " On these channels that loses under 1%." * bool(rate >= (1 - NEAR_BEST) * best_rate)
    return f"This is a collapsed policy: the powers are {extent} ({_pattern(usual)}).{harmless}"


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
