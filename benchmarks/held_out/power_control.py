"""Standard interference functions, successive cancellation, water-filling and fairness."""

import numpy as np

from powerproof.verify import array, claim, every, implies, log, log2, size, total

NONNEGATIVE = (0, None)
VECTOR = array("K", NONNEGATIVE)
LINEAR = {"K": size(1), "F": array(("K", "K"), NONNEGATIVE), "u": VECTOR, "p": VECTOR}


@claim(over=LINEAR | {"target": VECTOR, "v": VECTOR, "c": (0, 1), "d": NONNEGATIVE})
def foschini_miljanic_contracts(K, F, u, p, target, v, c, d):
    """Each step shrinks the distance to the fixed point by c, in the max norm with weights v."""
    return implies(
        (F @ v <= c * v).all()
        & (target == F @ target + u).all()
        & (abs(p - target) <= d * v).all(),
        (abs(F @ p + u - target) <= c * d * v).all(),
    )


@claim(over=LINEAR | {"cap": NONNEGATIVE, "alpha": (1, None)})
def a_power_cap_keeps_scalability(K, F, u, p, cap, alpha):
    """Yates: the capped update is scalable."""

    def update(x):
        return np.minimum(cap, F @ x + u)

    return implies(
        (alpha > 1) & (cap > 0) & (u > 0).all(), (alpha * update(p) > update(alpha * p)).all()
    )


@claim(over=LINEAR)
def feasible_powers_stay_feasible(K, F, u, p):
    """Yates: the update of a feasible vector is feasible."""
    updated = F @ p + u
    return implies((p >= updated).all(), (updated >= F @ updated + u).all())


@claim(over=LINEAR, expect="refuted")
def feasibility_needs_small_row_sums(K, F, u, p):
    """Feasible targets need row sums below 1. False at F = ((0, 2), (0, 0)), u = 1, p = (3, 1)."""
    return implies(
        (np.diag(F) == 0).all() & (u > 0).all() & (p >= F @ p + u).all(), (F.sum(axis=1) < 1).all()
    )


@claim(over={"K": size(1), "g": VECTOR, "p": VECTOR})
def superposition_is_below_the_best_user(K, g, p):
    """The sum rate of downlink NOMA is at most the rate of the best user with all the power."""

    def rate(k):
        return log2(1 + g[k] * p[k] / (1 + g[k] * total(lambda j: p[j], k)))

    return implies(
        every(lambda k: g[k + 1] <= g[k], K - 1), total(rate, K) <= log2(1 + g[0] * p.sum())
    )


@claim(over={"K": size(1), "q": VECTOR, "gamma": NONNEGATIVE})
def power_of_a_cancellation_chain(K, q, gamma):
    """The received power that gives K users one SINR under cancellation grows geometrically."""
    return implies(
        every(lambda k: q[k] == gamma * (1 + total(lambda j: q[j], k)), K),
        q.sum() == (1 + gamma) ** K - 1,
    )


@claim(over={"K": size(1), "snr": (0.1, 1)}, expect="refuted")
def cancellation_is_fair_at_low_snr(K, snr):
    """At equal powers below 0 dB, Jain's index of the rates is over 1/2. False at K = 20, 0 dB."""

    def rate(k):
        return log2(1 + snr / (1 + k * snr))

    return total(rate, K) ** 2 / (K * total(lambda k: rate(k) ** 2, K)) >= 0.5


@claim(over={"K": size(1), "g": VECTOR, "w": VECTOR, "p": VECTOR, "level": NONNEGATIVE})
def weighted_water_filling(K, g, w, p, level):
    """Water-filling to levels in proportion to the weights maximises the weighted sum rate."""
    best = np.maximum(w * level - 1 / g, 0)
    return implies(
        (g > 0).all() & (level > 0) & (p.sum() <= best.sum()),
        w @ log(1 + g * p) <= w @ log(1 + g * best),
    )


@claim(over={"K": size(1), "x": VECTOR, "y": VECTOR, "w": VECTOR})
def proportional_fairness_maximises_log_utility(K, x, y, w):
    """Kelly: if the weighted relative changes sum to at most 0, the log utility does not rise."""
    return implies(
        (x > 0).all() & (y > 0).all() & (w @ ((y - x) / x) <= 0), w @ log(y) <= w @ log(x)
    )


@claim(over={"K": size(1), "g": VECTOR, "p": VECTOR, "best": NONNEGATIVE, "circuit": NONNEGATIVE})
def bits_per_joule_are_bounded(K, g, p, best, circuit):
    """Verdu's limit: no allocation sends more bits per joule than the best gain over ln 2."""
    efficiency = log2(1 + g * p).sum() / (circuit + p.sum())
    return implies((circuit > 0) & (g <= best).all(), efficiency <= best / log(2))


@claim(
    over={"K": size(1), "g": array("K", (1, 100)), "p": array("K", (0.1, 1)), "alpha": (1, 2)},
    expect="refuted",
)
def more_power_is_less_efficient(K, g, p, alpha):
    """Efficiency falls as powers rise, if circuits use 0.01 each. False at g = 1 and p = 0.1."""

    def efficiency(x):
        return log2(1 + g * x).sum() / (0.01 * K + x.sum())

    return efficiency(alpha * p) <= efficiency(p)
