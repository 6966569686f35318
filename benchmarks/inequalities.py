"""Inequalities from communications whose truth is known, to measure how many the engine settles.

Run `powerproof check benchmarks/inequalities.py`. Each expects `proved` or `refuted`, so the last
line counts the unsettled ones as "not as expected".
"""

from powerproof.verify import (
    array,
    claim,
    derivative,
    erf,
    exact,
    exp,
    expint,
    implies,
    log,
    log2,
    maximum,
    minimum,
    pi,
    sqrt,
)

SNR, UNIT, REAL = (0, None), (0, 1), (None, None)


def capacity(snr):
    return log(1 + snr)


def q_function(x):
    return (1 - erf(x / sqrt(2))) / 2


def entropy(p):
    return -p * log(p) - (1 - p) * log(1 - p)


def two_links(a, b, c, d, p, q):
    return capacity(a * p / (1 + b * q)) + capacity(d * q / (1 + c * p))


def ergodic_rayleigh(snr):
    return exp(1 / snr) * expint(1 / snr)


TRUE = {
    "low_snr_tangent": ({"x": SNR}, lambda x: capacity(x) <= x),
    "strict_tangent": ({"x": SNR}, lambda x: implies(x > 0, capacity(x) < x)),
    "mmse_lower_bound": ({"x": SNR}, lambda x: capacity(x) >= x / (1 + x)),
    "pade_lower_bound": ({"x": SNR}, lambda x: capacity(x) >= 2 * x / (2 + x)),
    "pade_upper_bound": ({"x": SNR}, lambda x: capacity(x) <= x * (6 + x) / (6 + 4 * x)),
    "second_order_wideband": ({"x": SNR}, lambda x: capacity(x) >= x - x**2 / 2),
    "third_order_wideband": ({"x": SNR}, lambda x: capacity(x) <= x - x**2 / 2 + x**3 / 3),
    "root_bound": ({"x": SNR}, lambda x: capacity(x) <= sqrt(x)),
    "geometric_bound": ({"x": SNR}, lambda x: capacity(x) <= x / sqrt(1 + x)),
    "bits_above_chord": ({"x": UNIT}, lambda x: log2(1 + x) >= x),
    "one_bit_gap": ({"x": (1, None)}, lambda x: log2(1 + x) <= 1 + log2(x)),
    "log_tangent_at_one": ({"x": SNR}, lambda x: implies(x > 0, log(x) <= x - 1)),
    "wideband_limit": ({"w": SNR}, lambda w: implies(w > 0, w * capacity(1 / w) <= 1)),
    "tight_at_infinity": ({"w": (1, None)}, lambda w: capacity(1 / w) >= 1 / (1 + w)),
    "minimum_energy_per_bit": ({"r": SNR}, lambda r: 2**r - 1 >= r * log(2)),
    "outage_is_below_threshold": ({"x": REAL}, lambda x: 1 - exp(-x) <= x),
    "subadditive": (
        {"x": SNR, "y": SNR},
        lambda x, y: capacity(x + y) <= capacity(x) + capacity(y),
    ),
    "successive_decoding": (
        {"x": SNR, "y": SNR},
        lambda x, y: capacity(x / (1 + y)) + capacity(y) == capacity(x + y),
    ),
    "midpoint_concave": (
        {"g": SNR, "p": SNR, "q": SNR},
        lambda g, p, q: 2 * capacity(g * (p + q) / 2) >= capacity(g * p) + capacity(g * q),
    ),
    "concave_in_own_power": (
        {"g": SNR, "i": SNR, "p": SNR, "q": SNR, "t": UNIT},
        lambda g, i, p, q, t: (
            capacity(g * (t * p + (1 - t) * q) / (1 + i))
            >= t * capacity(g * p / (1 + i)) + (1 - t) * capacity(g * q / (1 + i))
        ),
    ),
    "negative_curvature": (
        {"g": SNR, "i": SNR, "p": SNR},
        lambda g, i, p: derivative(derivative(capacity(g * p / (1 + i)), p), p) <= 0,
    ),
    "convex_in_interference": (
        {"s": SNR, "i": SNR},
        lambda s, i: derivative(derivative(capacity(s / (1 + i)), i), i) >= 0,
    ),
    "interference_hurts": (
        {"s": SNR, "i": SNR, "j": SNR},
        lambda s, i, j: implies(i <= j, capacity(s / (1 + j)) <= capacity(s / (1 + i))),
    ),
    "tangent_anywhere": (
        {"x": SNR, "y": SNR},
        lambda x, y: capacity(x) <= capacity(y) + (x - y) / (1 + y),
    ),
    "scale_lower_bound": (
        {"z": SNR, "y": SNR},
        lambda z, y: implies(
            (z > 0) & (y > 0), capacity(z) >= y / (1 + y) * (log(z) - log(y)) + capacity(y)
        ),
    ),
    "wmmse_surrogate": (
        {"w": SNR, "e": SNR},
        lambda w, e: implies((w > 0) & (e > 0), log(w) - w * e + 1 <= -log(e)),
    ),
    "quadratic_transform": (
        {"a": SNR, "b": (1, None), "y": REAL},
        lambda a, b, y: 2 * y * sqrt(a) - y**2 * b <= a / b,
    ),
    "dual_transform": (
        {"x": SNR, "g": SNR},
        lambda x, g: capacity(g) - g + (1 + g) * x / (1 + x) <= capacity(x),
    ),
    "bursty_is_worse": ({"x": SNR, "t": UNIT}, lambda x, t: t * capacity(x) <= capacity(t * x)),
    "amplify_and_forward": (
        {"x": SNR, "y": SNR},
        lambda x, y: capacity(x * y / (1 + x + y)) <= minimum(capacity(x), capacity(y)),
    ),
    "two_users_on_off": (
        {"g": array(4, SNR), "p": UNIT, "q": UNIT},
        lambda g, p, q: (
            two_links(*g, p, q) <= maximum(two_links(*g, *on) for on in [(0, 1), (1, 0), (1, 1)])
        ),
    ),
    "entropy_at_most_a_bit": (
        {"p": UNIT},
        lambda p: implies((p > 0) & (p < 1), entropy(p) <= log(2)),
    ),
    "pinsker": (
        {"p": UNIT, "q": UNIT},
        lambda p, q: implies(
            (p > 0) & (p < 1) & (q > 0) & (q < 1),
            p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) >= 2 * (p - q) ** 2,
        ),
    ),
    "aloha_throughput": ({"g": SNR}, lambda g: g * exp(-g) <= exp(-1)),
    "dispersion_below_one": ({"x": SNR}, lambda x: 1 - 1 / (1 + x) ** 2 <= minimum(1, 2 * x)),
    "rayleigh_bpsk_error": (
        {"x": SNR},
        lambda x: implies(x > 0, (1 - sqrt(x / (1 + x))) / 2 <= 1 / (4 * x)),
    ),
    "chernoff_to_six": ({"x": (0, 6)}, lambda x: q_function(x) <= exp(-(x**2) / 2) / 2),
    "chernoff": ({"x": SNR}, lambda x: q_function(x) <= exp(-(x**2) / 2) / 2),
    "mills_ratio": (
        {"x": (1, None)},
        lambda x: q_function(x) <= exp(-(x**2) / 2) / (x * sqrt(2 * pi)),
    ),
    "fading_costs_capacity": ({"x": ("1/2", 100)}, lambda x: ergodic_rayleigh(x) <= capacity(x)),
}

FALSE = {
    "bits_are_not_nats": ({"x": SNR}, lambda x: log2(1 + x) <= x),
    "strict_at_zero": ({"x": SNR}, lambda x: capacity(x) < x),
    "strict_at_the_far_end": ({"x": ("1/2", 1)}, lambda x: log2(1 + x) > x),
    "superadditive": (
        {"x": SNR, "y": SNR},
        lambda x, y: capacity(x + y) >= capacity(x) + capacity(y),
    ),
    "capacity_saturates": ({"x": SNR}, lambda x: capacity(x) <= 1000),
    "small_power_beats_log": ({"x": (1, None)}, lambda x: x**0.01 <= 100 + capacity(x)),
    "linear_below_log": ({"x": (1, None)}, lambda x: 1e-15 * x <= capacity(x)),
    "below_float_resolution": ({"x": SNR}, lambda x: capacity(x) + 1e-30 <= x),
    "rounded_log_two": ({"x": UNIT}, lambda x: capacity(x) <= 0.6931471805599453),
    "slope_a_hair_low": ({"x": UNIT}, lambda x: capacity(x) <= x * (1 - exact("1e-25"))),
    "narrow_notch": (
        {"x": (0, 10)},
        lambda x: capacity(x) + 1 >= 3 * exp(-(((x - 3.7182819) / 1e-7) ** 2)),
    ),
    "narrow_tangent_gap": (
        {"x": (0, 10)},
        lambda x: capacity(x) + 2e-16 <= log(2.37) + (x - 1.37) / 2.37,
    ),
    "sum_rate_is_concave": (
        {"c": (0, 10), "p": UNIT, "q": UNIT},
        lambda c, p, q: (
            2 * two_links(1, c, c, 1, (p + q) / 2, (p + q) / 2)
            >= two_links(1, c, c, 1, p, q) + two_links(1, c, c, 1, q, p)
        ),
    ),
    "full_power_is_best": (
        {"g": array(4, SNR), "p": UNIT},
        lambda g, p: two_links(*g, p, 1) <= two_links(*g, 1, 1),
    ),
    "weighted_on_off": (
        {"g": array(4, (0, 100)), "p": UNIT},
        lambda g, p: (
            two_links(*g, p, 1) + capacity(g[3] / (1 + g[2] * p))
            <= maximum(
                two_links(*g, a, b) + capacity(g[3] * b / (1 + g[2] * a))
                for a, b in [(0, 1), (1, 0), (1, 1)]
            )
        ),
    ),
    "pinsker_with_three": (
        {"p": UNIT, "q": UNIT},
        lambda p, q: implies(
            (p > 0) & (p < 1) & (q > 0) & (q < 1),
            p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) >= 3 * (p - q) ** 2,
        ),
    ),
    "chernoff_with_a_third": ({"x": SNR}, lambda x: q_function(x) <= exp(-(x**2) / 2) / 3),
    "chernoff_exponent_too_large": (
        {"x": (1, None)},
        lambda x: q_function(x) <= exp(-0.51 * x**2),
    ),
    "fading_gains_capacity": ({"x": ("1/2", 100)}, lambda x: ergodic_rayleigh(x) >= capacity(x)),
    "aloha_below_rounded_peak": ({"g": SNR}, lambda g: g * exp(-g) <= 0.367879441171442),
}

CORPUS = [
    claim(statement, over=over, name=name, expect=verdict)
    for verdict, group in (("proved", TRUE), ("refuted", FALSE))
    for name, (over, statement) in group.items()
]
