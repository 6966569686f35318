"""Yates's standard interference functions: the power that user k needs, given the others'."""

from lemmas._ranges import GAINS, PER_USER, POSITIVE, UNIT
from powerproof.verify import claim, every, exact, implies, minimum, size, total

NETWORK = {"K": size(2), "g": GAINS, "target": PER_USER, "noise": POSITIVE, "p": PER_USER}


def needed(K, g, target, noise, power):
    return lambda k: (
        target[k] * (noise + total(lambda j: g[k, j] * power(j), K, without=k)) / g[k, k]
    )


def usable(K, g, target):
    return every(lambda k: (g[k, k] > 0) & (target[k] > 0), K)


@claim(over=NETWORK | {"q": PER_USER, "a": (1, None)}, expect="proved")
def the_sinr_target_function_is_standard(K, g, target, noise, p, q, a):
    at_p = needed(K, g, target, noise, lambda j: p[j])
    at_q = needed(K, g, target, noise, lambda j: q[j])
    scaled = needed(K, g, target, noise, lambda j: a * p[j])
    network = usable(K, g, target) & (noise > 0)
    return {
        "positive": implies(network, every(lambda k: at_p(k) > 0, K)),
        "monotone": implies(
            network & every(lambda k: p[k] >= q[k], K), every(lambda k: at_p(k) >= at_q(k), K)
        ),
        "scalable": implies(network & (a > 1), every(lambda k: a * at_p(k) > scaled(k), K)),
    }


@claim(over=NETWORK | {"limit": POSITIVE, "a": (1, None)}, expect="proved")
def a_power_limit_keeps_scalability(K, g, target, noise, p, limit, a):
    at_p = needed(K, g, target, noise, lambda j: p[j])
    scaled = needed(K, g, target, noise, lambda j: a * p[j])
    return implies(
        usable(K, g, target) & (noise > 0) & (limit > 0) & (a > 1),
        every(lambda k: a * minimum(limit, at_p(k)) > minimum(limit, scaled(k)), K),
    )


@claim(
    over={"K": size(1), "F": GAINS, "p": PER_USER, "q": PER_USER, "c": UNIT, "d": POSITIVE},
    expect="proved",
)
def foschini_miljanic_contracts(K, F, p, q, c, d):
    def change(k):
        return total(lambda j: F[k, j] * p[j], K) - total(lambda j: F[k, j] * q[j], K)

    small_rows = every(lambda k: total(lambda j: F[k, j], K) <= c, K)
    near = every(lambda k: abs(p[k] - q[k]) <= d, K)
    return implies(small_rows & near, every(lambda k: abs(change(k)) <= c * d, K))


def uplink_sinr(K, p, k):
    return p[k] / (1 + total(lambda j: p[j], K, without=k))


@claim(over={"K": size(1), "p": PER_USER, "target": PER_USER}, expect="proved")
def a_feasible_cell_has_load_under_one(K, p, target):
    met = every(lambda k: uplink_sinr(K, p, k) >= target[k], K)
    return implies(met, total(lambda k: target[k] / (1 + target[k]), K) < 1)


@claim(over=NETWORK | {"a": (1, None)}, expect="refuted")
def scalability_needs_no_noise(K, g, target, noise, p, a):
    at_p = needed(K, g, target, noise, lambda j: p[j])
    scaled = needed(K, g, target, noise, lambda j: a * p[j])
    active = usable(K, g, target) & every(lambda k: p[k] > 0, K) & (a > 1)
    return implies(active, every(lambda k: a * at_p(k) > scaled(k), K))


@claim(over={"K": size(1), "p": PER_USER}, expect="refuted")
def pole_capacity_off_by_one(K, p):
    """Sixteen users fit."""
    return implies(every(lambda k: uplink_sinr(K, p, k) >= exact("1/16"), K), K <= 15)
