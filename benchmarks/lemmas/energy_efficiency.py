"""Rate over consumed power. `circuit` is what the radio uses while it sends nothing."""

from lemmas._ranges import PER_USER, POSITIVE
from powerproof.verify import claim, every, implies, log, maximum, size, total

CARRIERS = {"K": size(1), "g": PER_USER, "p": PER_USER}


def efficiency(K, g, power, circuit):
    return total(lambda k: log(1 + g[k] * power(k)), K) / (circuit + total(power, K))


def of_one_link(snr):
    return log(1 + snr) / (1 + snr)


@claim(over=CARRIERS | {"a": (1, None)}, expect="proved")
def without_circuit_power_less_is_better(K, g, p, a):
    louder, quieter = efficiency(K, g, lambda k: a * p[k], 0), efficiency(K, g, lambda k: p[k], 0)
    return implies(total(lambda k: p[k], K) > 0, louder <= quieter)


@claim(over=CARRIERS | {"circuit": POSITIVE, "price": POSITIVE}, expect="proved")
def dinkelbachs_fixed_point_is_optimal(K, g, p, circuit, price):
    def filled(k):
        return maximum(1 / price - 1 / g[k], 0)

    usable = every(lambda k: g[k] > 0, K) & (circuit > 0) & (price > 0)
    return implies(
        usable & (efficiency(K, g, filled, circuit) == price),
        efficiency(K, g, lambda k: p[k], circuit) <= price,
    )


@claim(over={"rate": POSITIVE}, expect="proved")
def a_bit_costs_more_than_ln_2(rate):
    return implies(rate > 0, (2**rate - 1) / rate > log(2))


@claim(over={"K": size(1), "p": PER_USER}, expect="proved")
def one_concave_amplifier_uses_less_than_several(K, p):
    return total(lambda k: p[k], K) ** 0.6 <= total(lambda k: p[k] ** 0.6, K)


@claim(over={"p": POSITIVE, "q": POSITIVE}, expect="refuted")
def efficiency_is_concave(p, q):
    return of_one_link((p + q) / 2) >= (of_one_link(p) + of_one_link(q)) / 2


@claim(over={"snr": POSITIVE, "peak": (1.718, 1.718)}, expect="refuted")
def efficiency_peaks_at_1_718(snr, peak):
    """The peak is at e - 1."""
    return of_one_link(snr) <= of_one_link(peak)
