"""Outage, error rates and ergodic rates."""

from powerproof.verify import (
    array,
    claim,
    erf,
    exp,
    expectation,
    exponential,
    implies,
    log2,
    maximum,
    normal,
    probability,
    product,
    size,
    sqrt,
    total,
)

NONNEGATIVE = (0, None)
RAYLEIGH = exponential(1)


def outage_of_two_branches(combine, threshold):
    def given(a):
        return probability(lambda b: combine(a, b) < threshold, RAYLEIGH)

    return expectation(given, RAYLEIGH)


@claim(over={"snr": NONNEGATIVE, "threshold": NONNEGATIVE})
def outage_of_selection_combining(snr, threshold):
    """The better of two Rayleigh branches is in outage when both are."""
    outage = outage_of_two_branches(lambda a, b: snr * maximum(a, b), threshold)
    return implies(snr > 0, outage == (1 - exp(-threshold / snr)) ** 2)


@claim(over={"x": NONNEGATIVE})
def combining_has_diversity_two(x):
    """Tse and Viswanath: two combined Rayleigh branches fall below x with chance at most x^2/2."""
    return outage_of_two_branches(lambda a, b: a + b, x) <= x**2 / 2


@claim(over={"x": (0, 2)}, expect="refuted")
def two_antennas_always_lower_outage(x):
    """Splitting the power over two antennas lowers outage. False from x = 1.26 (Telatar)."""
    split = outage_of_two_branches(lambda a, b: (a + b) / 2, x)
    return split <= probability(lambda h: h < x, RAYLEIGH)


@claim(over={"snr": NONNEGATIVE})
def fading_costs_at_most_2_5_db(snr):
    """Oyman et al.: ergodic capacity is at least log(1 + snr exp(-0.5772...)), and 0.56 is less."""
    return expectation(lambda h: log2(1 + snr * h), RAYLEIGH) >= log2(1 + 0.56 * snr)


@claim(over={"snr": NONNEGATIVE})
def error_rate_of_bpsk_falls_as_one_over_snr(snr):
    """The mean error rate of BPSK in Rayleigh fading is at most 1 / (4 snr)."""
    error_rate = expectation(lambda h: (1 - erf(sqrt(snr * h))) / 2, RAYLEIGH)
    return implies(snr > 0, error_rate <= 1 / (4 * snr))


@claim(over={"K": size(1), "G": array(("K", "K"), NONNEGATIVE), "p": array("K", NONNEGATIVE)})
def fading_of_the_interference_helps(K, G, p):
    """The ergodic sum rate is no lower when the interference fades than when it is constant."""

    def rate(k, h):
        return log2(1 + G[k, k] * p[k] / (1 + h * total(lambda j: G[k, j] * p[j], K, without=k)))

    ergodic = total(lambda k: expectation(lambda h: rate(k, h), RAYLEIGH), K)
    return ergodic >= total(lambda k: rate(k, 1), K)


@claim(over={"snr": (1, 100), "inr": (0, 10)}, expect="refuted")
def the_ratio_of_means_bounds_the_ergodic_rate(snr, inr):
    """Putting each gain's mean in the SINR gives an upper bound. False at snr = 1, inr = 10."""

    def given(g):
        return expectation(lambda h: log2(1 + snr * h / (1 + inr * g)), RAYLEIGH)

    return expectation(given, RAYLEIGH) <= log2(1 + snr / (1 + inr))


@claim(over={"K": size(1), "z": array("K", NONNEGATIVE)})
def outage_and_the_certainty_equivalent_margin(K, z):
    """Kandukuri and Boyd: two bounds on outage among K Rayleigh interferers of strengths z."""
    outage = 1 - product(lambda k: 1 / (1 + z[k]), K)
    return (z.sum() / (1 + z.sum()) <= outage) & (outage <= 1 - exp(-z.sum()))


@claim(over={"estimate": "complex", "u": "complex", "sigma": NONNEGATIVE})
def error_with_an_imperfect_estimate(estimate, u, sigma):
    """Robust WMMSE: a complex Gaussian error in the channel adds its variance to the MSE."""
    part = normal(0, sigma / sqrt(2))

    def given(x):
        return expectation(lambda y: abs(1 - u.conj() * (estimate + x + 1j * y)) ** 2, part)

    nominal = abs(1 - u.conj() * estimate) ** 2
    return implies(sigma > 0, expectation(given, part) == nominal + abs(u) ** 2 * sigma**2)


@claim(over={"sigma": (1, 8)}, expect="refuted")
def shadowing_raises_the_mean_gain_at_most_fivefold(sigma):
    """Up to 8 dB of shadowing, the mean gain is at most 5 times the median. At 8 dB it is 5.46."""
    return expectation(lambda x: 10 ** (x / 10), normal(0, sigma)) <= 5
