"""Successive convex approximation: SCALE, condensation and linearisation. z is an SINR."""

from lemmas._ranges import PER_USER, REAL
from powerproof.verify import array, claim, every, exp, implies, log, log2, product, size, total

LOG_POWERS = {"K": size(1), "x": array("K", REAL), "y": array("K", REAL)}


@claim(over={"K": size(1), "w": PER_USER, "z": PER_USER, "z0": PER_USER}, expect="proved")
def scale_bound(K, w, z, z0):
    def bound(k):
        alpha = z0[k] / (1 + z0[k])
        beta = log2(1 + z0[k]) - alpha * log2(z0[k])
        return alpha * log2(z[k]) + beta

    rate = total(lambda k: w[k] * log2(1 + z[k]), K)
    positive = every(lambda k: (z[k] > 0) & (z0[k] > 0), K)
    return implies(positive, total(lambda k: w[k] * bound(k), K) <= rate)


@claim(over=LOG_POWERS, expect="proved")
def log_sum_exp_is_midpoint_convex(K, x, y):
    def log_sum_exp(entry):
        return log(total(lambda k: exp(entry(k)), K))

    middle = log_sum_exp(lambda k: (x[k] + y[k]) / 2)
    return middle <= (log_sum_exp(lambda k: x[k]) + log_sum_exp(lambda k: y[k])) / 2


@claim(over={"K": size(1), "u": PER_USER, "a": PER_USER}, expect="proved")
def a_monomial_condenses_a_posynomial(K, u, a):
    shares = every(lambda k: (a[k] > 0) & (u[k] > 0), K) & (total(lambda k: a[k], K) == 1)
    return implies(shares, product(lambda k: (u[k] / a[k]) ** a[k], K) <= total(lambda k: u[k], K))


@claim(over={"K": size(1), "g": PER_USER, "p": PER_USER, "q": PER_USER}, expect="proved")
def linearised_interference_is_an_upper_bound(K, g, p, q):
    def heard(powers):
        return 1 + total(lambda j: g[j] * powers[j], K)

    step = total(lambda j: g[j] / heard(q) * (p[j] - q[j]), K)
    return log(heard(p)) <= log(heard(q)) + step


@claim(over=LOG_POWERS, expect="refuted")
def rates_are_concave_in_log_sinrs(K, x, y):
    middle = total(lambda k: log(1 + exp((x[k] + y[k]) / 2)), K)
    return middle >= total(lambda k: log(1 + exp(x[k])) + log(1 + exp(y[k])), K) / 2


@claim(over={"K": size(1), "z": array("K", (10, None))}, expect="refuted")
def high_sinr_approximation_loses_at_most_a_bit(K, z):
    """It first fails at K = 8."""
    return total(lambda k: log2(1 + z[k]), K) - total(lambda k: log2(z[k]), K) <= 1
