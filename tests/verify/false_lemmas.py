"""Lemmas in the style of the literature, all false, and none at an obvious point.

Each docstring says where it fails. `powerproof check` on this file runs them all.
"""

from fractions import Fraction
from functools import partial

import numpy as np

from powerproof import verify
from powerproof.verify import all_of, array, exact, exp, implies, log, maximum, minimum, sqrt

claim = partial(verify.claim, expect="refuted")
POSITIVE, UNIT, REAL = (0, None), (0, 1), (None, None)


def rates(g, p, noise=1):
    interference = (g * (1 - np.eye(len(p), dtype=int))) @ p
    return log(1 + g.diagonal() * p / (noise + interference))


def best_on_off(g, noise=1):
    return maximum(rates(g, exact(list(on)), noise).sum() for on in np.ndindex(*[2] * len(g)))


def ramp(count, step):
    return exact([step * (k + 1) for k in range(count)])


@claim(over={"g": array((3, 3), POSITIVE), "p": array(3, UNIT)})
def on_off_for_three(g, p):
    """A user who hurts two others a little may do best at part power."""
    return rates(g, p).sum() <= best_on_off(g)


@claim(over={"g": array((4, 4), (0, 1000)), "p": array(4, UNIT)})
def on_off_for_four(g, p):
    """Any counterexample for three users, with an idle fourth."""
    return rates(g, p).sum() <= best_on_off(g)


@claim(over={"g": array((5, 5), POSITIVE), "p": array(5, UNIT)})
def on_off_for_five(g, p):
    """The same, with two idle users."""
    return rates(g, p).sum() <= best_on_off(g)


@claim(over={"g": array((3, 3), UNIT), "p": array(3, UNIT)})
def on_off_in_watts(g, p):
    """The same, with gains near the noise."""
    noise = exact("4e-13")
    return rates(g, p, noise).sum() <= best_on_off(g, noise)


@claim(over={"g": array((3, 3), POSITIVE), "p": array(3, UNIT)})
def on_off_is_within_half_a_percent(g, p):
    """The same, where part power gains more than that."""
    return rates(g, p).sum() <= exact("1.005") * best_on_off(g)


@claim(over={"strong": POSITIVE, "weak": POSITIVE, "t": UNIT, "a": UNIT})
def noma_without_order(strong, weak, t, a):
    """At (1, 3, 1/2, 1/3). At t = a = 0 it reads 0 >= 0."""
    same_rate = log(1 + (1 - a) * weak / (1 + a * weak)) == (1 - t) * log(1 + weak)
    return implies((weak > 0) & same_rate, log(1 + a * strong) >= t * log(1 + strong))


@claim(over={"p": array(20, UNIT)})
def water_filling_capped(p):
    """The maximum is 24.892."""
    return implies(p.sum() <= 10, log(1 + ramp(20, Fraction(1, 2)) * p).sum() <= exact("24.643"))


@claim(over={"p": array(50, POSITIVE)})
def water_filling_beats_equal_power(p):
    """Water-filling gains 2.395% on these channels."""
    gains = ramp(50, Fraction(1, 5))
    return implies(
        p.sum() == 50, log(1 + gains * p).sum() <= exact("1.0239") * log(1 + gains).sum()
    )


@claim(over={"p": array(10, UNIT)})
def on_a_simplex(p):
    """At the centre."""
    return implies(p.sum() == 1, log(1 + p).sum() <= exact("0.953"))


@claim(over={"p": array(30, UNIT)})
def budget_as_two_inequalities(p):
    """The greatest value is the root of 465, which is 21.56386."""
    budget = (p.sum() <= 1) & (p.sum() >= 1)
    return implies(budget, sqrt(ramp(30, 1) * p).sum() <= exact("21.5638"))


@claim(over={"w": array(16, REAL)})
def beam_on_a_sphere(w):
    """The matched filter gives 1496."""
    return implies((w**2).sum() == 1, (ramp(16, 1) @ w) ** 2 <= exact("1495.99"))


@claim(over={"w": array(12, (-1, 1))})
def zero_forcing_beam(w):
    """The part of the channel that is orthogonal to the ones has squared length 143."""
    beam = ((w**2).sum() == 1) & (w.sum() == 0)
    return implies(beam, ramp(12, 1) @ w <= exact("11.958"))


@claim(over={"p": array(12, (Fraction(1, 10**6), 1))})
def entropy_with_a_mean(p):
    """The Gibbs distribution with mean 4 has entropy 2.2069."""
    moments = (p.sum() == 1) & (ramp(12, 1) @ p == 4)
    return implies(moments, -(p * log(p)).sum() <= exact("2.206"))


@claim(over={"p": array(8, POSITIVE)})
def least_power_for_a_rate(p):
    """Inverse water-filling needs 4.7029."""
    return implies(log(1 + ramp(8, 1) * p).sum() == 10, p.sum() >= exact("4.703"))


@claim(over={"g": array((3, 3), (Fraction(1, 10), 10)), "p": array(3, UNIT)})
def equal_rates_need_similar_powers(g, p):
    """A link with gain 1/9 at full power matches two with gain 10 at a power near 1/85."""
    r = rates(g, p)
    return implies(
        (r[0] == r[1]) & (r[1] == r[2]) & (10 * r[0] >= 1), maximum(p) <= 80 * minimum(p)
    )


@claim(over={"g": array(15, UNIT), "p": array(15, UNIT)})
def sorted_powers_gain_little(g, p):
    """Chebyshev's gap is 56/15 when seven users have everything."""
    ordered = all_of(g[k] >= g[k + 1] for k in range(14)) & all_of(
        p[k] >= p[k + 1] for k in range(14)
    )
    return implies(ordered, g @ p - g.sum() * p.sum() / 15 <= exact("3.7"))


@claim(over={"p": array(25, UNIT)})
def max_min_rate_under_a_budget(p):
    """Equal SNRs of 1/H(25) = 0.26206 give 0.23274."""
    return implies(p.sum() <= 1, minimum(log(1 + ramp(25, 1) * p)) <= exact("0.2327"))


@claim(over={"p": array(40, POSITIVE)})
def energy_efficiency_bound(p):
    """Equal powers of 0.23 give 0.8118."""
    return log(1 + p).sum() / (1 + p.sum()) <= exact("0.8115")


@claim(over={"x": array(14, POSITIVE)})
def shapiro_s_cyclic_sum(x):
    """From 14 terms on, in a thin set where every other entry is nearly 0."""
    below = np.roll(x, -1) + np.roll(x, -2)
    return implies(all_of(entry > 0 for entry in below), (x / below).sum() >= 7)


@claim(over={"p": array(6, UNIT), "price": POSITIVE})
def kkt_points_use_every_channel(p, price):
    """At a price of 1/0.89, the first channel is off and the others are on."""
    slopes = ramp(6, 1) / (1 + ramp(6, 1) * p)
    stationary = all_of(
        (slope <= price) & ((slope == price) | (power == 0))
        for slope, power in zip(slopes, p, strict=True)
    )
    return implies(stationary & (p.sum() == 3), p[0] > 0)


@claim(over={"s": (0, 50), "r": POSITIVE})
def on_a_curve(s, r):
    """At s = 33, r = 10."""
    return implies(r**2 == 1 + 3 * s, log(1 + 3 * s) <= exact("7/2") + r / 10)


@claim(over={"g": (1, 100), "p": POSITIVE})
def at_the_most_efficient_power(g, p):
    """No point of this curve is rational. At g = 100 the power is 0.37."""
    stationary = g * (1 + p) / (1 + g * p) == log(1 + g * p)
    return implies(stationary & (g > 90), p > exact("0.375"))


@claim(over={"x": (0, 5)})
def sign_change(x):
    """Near 1.505."""
    return exp(x) != 3 + x


@claim(over={"x": (0, 5), "y": (0, 5)})
def two_curves_never_meet(x, y):
    """Near (0.529, 0.849)."""
    return (x**2 + y**2 != 1) | (exp(x) != 2 * y)


@claim(over={"x": (0, 5)})
def touches_zero(x):
    """At sqrt(e) - 1."""
    return (log(1 + x) - exact("1/2")) ** 2 > 0


@claim(over={"x": POSITIVE})
def touches_beside_a_round_number(x):
    """At 0.0499997, which is nearly the formula's own 1/20."""
    return 1 - exp(-((x**5 + x - exact("1/20")) ** 2)) > 0


@claim(over={"x": (0, 3)})
def touches_at_a_cusp(x):
    """Near 0.792."""
    return sqrt(abs(exp(x) + x - 3)) > 0


@claim(over={"x": (0, 5)})
def means_differ(x):
    """Where exp(x) = 3 + x."""
    return exp(x) / (3 + x) + (3 + x) / exp(x) > 2


@claim(over={"x": (0, 9)})
def strict_arithmetic_geometric_means(x):
    """Where exp(x) = 3 + x."""
    return exp(x) + (3 + x) > 2 * sqrt(exp(x) * (3 + x))


@claim(over={"x": (0, 9)})
def strict_conjugate(x):
    """At log 3."""
    return exp(x) - 3 * x > 3 - log(27)


@claim(over={"x": POSITIVE})
def strict_tangent(x):
    """At e - 1."""
    return log(1 + x) < (1 + x) / exp(1)


@claim(over={"x": (0, 5), "y": (0, 5)})
def two_squares_touch(x, y):
    """At (log 3, e - 1)."""
    return (exp(x) - 3) ** 2 + abs(log(1 + y) - 1) > 0


@claim(over={"x": (0, 9)})
def a_hair_below(x):
    """Within 1e-15 of log 5."""
    return exp(x) - 5 * x >= 5 - log(3125) + exact("1e-30")
