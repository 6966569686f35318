"""Outage and ergodic capacity. Under Rayleigh fading the power gain is exponential."""

from lemmas._ranges import PER_USER, POSITIVE, REAL, UNIT
from powerproof.verify import (
    claim,
    cos,
    exp,
    expectation,
    exponential,
    implies,
    log2,
    maximum,
    normal,
    probability,
    size,
    total,
    uniform,
)


def ergodic(snr):
    return expectation(lambda h: log2(1 + snr * h), exponential(1))


def outage(snr, rate):
    return probability(lambda h: log2(1 + snr * h) < rate, exponential(1))


@claim(over={"snr": POSITIVE, "rate": POSITIVE}, expect="proved")
def outage_is_below_its_high_snr_form(snr, rate):
    return implies(snr > 0, outage(snr, rate) <= (2**rate - 1) / snr)


@claim(over={"snr": POSITIVE, "a": (1, None)}, expect="proved")
def ergodic_capacity_grows_at_most_logarithmically(snr, a):
    return ergodic(a * snr) <= ergodic(snr) + log2(a)


@claim(over={"K": size(1), "snr": PER_USER}, expect="proved")
def fading_carriers_carry_less_than_equal_fixed_ones(K, snr):
    return total(lambda k: ergodic(snr[k]), K) <= K * log2(1 + total(lambda k: snr[k], K) / K)


@claim(over={"own": POSITIVE, "other": POSITIVE, "target": POSITIVE}, expect="proved")
def outage_with_one_interferer(own, other, target):
    def given(interference):
        return probability(lambda signal: signal < target * interference, exponential(own))

    chance = expectation(given, exponential(other))
    return implies((own > 0) & (other > 0), chance == target * other / (own + target * other))


@claim(over={"t": POSITIVE}, expect="proved")
def selection_of_two_has_diversity_two(t):
    def given(first):
        return probability(lambda second: maximum(first, second) < t, exponential(1))

    return expectation(given, exponential(1)) <= t**2


@claim(over={"mean": REAL, "deviation": POSITIVE}, expect="proved")
def shadowing_raises_the_mean_above_the_median(mean, deviation):
    return implies(deviation > 0, expectation(exp, normal(mean, deviation)) > exp(mean))


@claim(over={"snr": POSITIVE}, expect="refuted")
def fading_costs_at_most_0_83_bits(snr):
    """The loss tends to 0.8327."""
    return ergodic(snr) >= log2(1 + snr) - 0.83


@claim(over={"snr": (1, None)}, expect="refuted")
def outage_is_below_its_second_order_form(snr):
    return outage(snr, 1) <= 1 / snr - 1 / (2 * snr**2)


@claim(over={"spread": UNIT}, expect="refuted")
def loss_from_a_phase_error(spread):
    """The right divisor is 6."""
    return implies(spread > 0, expectation(cos, uniform(-spread, spread)) >= 1 - spread**2 / 6.1)
