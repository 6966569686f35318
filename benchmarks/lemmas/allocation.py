"""Sharing power and time, and measuring how fair the shares are."""

from lemmas._ranges import PER_USER, POSITIVE
from powerproof.verify import array, claim, every, implies, log, log2, maximum, size, total


def jain(K, x):
    return total(lambda k: x[k], K) ** 2 / (K * total(lambda k: x[k] ** 2, K))


@claim(over={"K": size(1), "noise": PER_USER, "q": PER_USER, "level": POSITIVE}, expect="proved")
def water_filling_is_optimal(K, noise, q, level):
    def filled(k):
        return maximum(level - noise[k], 0)

    affordable = total(lambda k: q[k], K) <= total(filled, K)
    best = total(lambda k: log2(1 + filled(k) / noise[k]), K)
    return implies(
        every(lambda k: noise[k] > 0, K) & (level > 0) & affordable,
        total(lambda k: log2(1 + q[k] / noise[k]), K) <= best,
    )


@claim(over={"K": size(1), "x": PER_USER}, expect="proved")
def jains_index_is_between_one_over_k_and_one(K, x):
    return implies(total(lambda k: x[k] ** 2, K) > 0, (jain(K, x) >= 1 / K) & (jain(K, x) <= 1))


@claim(over={"K": size(1), "x": PER_USER, "y": PER_USER}, expect="proved")
def proportional_fairness_maximises_the_sum_of_logs(K, x, y):
    positive = every(lambda k: (x[k] > 0) & (y[k] > 0), K)
    fair = total(lambda k: (y[k] - x[k]) / x[k], K) <= 0
    return implies(positive & fair, total(lambda k: log(y[k]), K) <= total(lambda k: log(x[k]), K))


@claim(over={"K": size(1), "snr": PER_USER, "t": PER_USER}, expect="proved")
def time_division_is_within_the_sum_capacity(K, snr, t):
    shares = every(lambda k: t[k] > 0, K) & (total(lambda k: t[k], K) == 1)
    rate = total(lambda k: t[k] * log(1 + snr[k] / t[k]), K)
    return implies(shares, rate <= log(1 + total(lambda k: snr[k], K)))


@claim(over={"K": size(1), "p": PER_USER}, expect="refuted")
def unit_power_carries_at_most_1_4_bits(K, p):
    """It first fails at K = 17."""
    return implies(total(lambda k: p[k], K) <= 1, total(lambda k: log2(1 + p[k]), K) <= 1.4)


@claim(over={"K": size(1), "x": array("K", (1, 2))}, expect="refuted")
def rates_within_a_factor_of_two_have_index_0_9(K, x):
    """It first fails at K = 3."""
    return jain(K, x) >= 0.9
