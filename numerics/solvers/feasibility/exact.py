"""Whether powers meet the constraints, in exact arithmetic, for when doubles cannot tell."""

from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.interface import Search


def meets_exactly(search: Search, sample: int, powers: Floats, doubtful_users: Floats) -> bool:
    """Check the total power, and the minimum rates of the users that are flagged."""
    objective, batch = search.objective, search.batch
    exact = [Fraction(power) for power in powers]
    if objective.spendable is not None and sum(exact) > objective.spendable:
        return False
    for k in np.flatnonzero(doubtful_users):
        received = [Fraction(g) * p for g, p in zip(batch.gains[sample, k], exact, strict=True)]
        sinr = received[k] / (Fraction(batch.noise[sample, k]) + sum(received) - received[k])
        if not carries(objective, sinr, search.min_rate[sample, k]):
            return False
    return True


@lru_cache(maxsize=1024)
def _power_of_two(rate: float, digits: int) -> Fraction:
    return Fraction(Context(prec=digits).power(2, Decimal(rate)))


def carries(objective: Objective, sinr: Fraction, rate: float) -> bool:
    """Whether log2(1 + sinr / gap) is at least `rate`. The cap is checked apart."""
    reached = 1 + sinr / Fraction(objective.snr_gap)
    if rate == int(rate):
        return bool(reached >= 2 ** int(rate))
    # 2^rate is irrational, so enough digits tell the two apart.
    digits = 40
    while abs((needed := _power_of_two(rate, digits)) - reached) < needed / 10 ** (digits - 3):
        digits *= 2
    return reached > needed
