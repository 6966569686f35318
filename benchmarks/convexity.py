"""Statements that a reader proves by convexity: `powerproof check benchmarks/convexity.py`.

All were written before the prover could compose convex functions. It was not tuned on `KeptBack`.
"""

import numpy as np

from powerproof.verify import all_of, array, claim, exp, implies, log, log2, maximum, sqrt

REAL, POWER, UNIT = (None, None), (0, None), (0, 1)


def below_its_chord(f, x, y, t):
    return f(t * x + (1 - t) * y) <= t * f(x) + (1 - t) * f(y)


def two_points(each):
    return {"x": each, "y": each, "t": UNIT}


def log_sum_exp(x):
    return log(sum(exp(x)))


def rate_in_log_powers(q, g):
    """The rate of link 0 at high SINR, with powers exp(q)."""
    return log(g[0] * exp(q[0]) / (1 + g[1] * exp(q[1]) + g[2] * exp(q[2])))


class First:
    @claim(over=two_points(array(3, REAL)))
    def log_sum_exp_is_convex(x, y, t):
        return below_its_chord(log_sum_exp, x, y, t)

    @claim(over=two_points(REAL))
    def softplus_is_convex(x, y, t):
        return below_its_chord(lambda u: log(1 + exp(u)), x, y, t)

    @claim(over=two_points(POWER))
    def x_log_x_is_convex(x, y, t):
        return implies((x > 0) & (y > 0), below_its_chord(lambda u: u * log(u), x, y, t))

    @claim(over=two_points(array(2, REAL)))
    def quadratic_over_linear_is_convex(x, y, t):
        return implies(
            (x[1] > 0) & (y[1] > 0), below_its_chord(lambda u: u[0] ** 2 / u[1], x, y, t)
        )

    @claim(over=two_points(POWER))
    def a_self_interfering_rate_is_concave(x, y, t):
        return below_its_chord(lambda p: -log(1 + p / (1 + p)), x, y, t)

    @claim(over=two_points(array(3, REAL)) | {"g": array(3, POWER)})
    def the_rate_is_concave_in_log_powers(x, y, t, g):
        return implies(g[0] > 0, below_its_chord(lambda q: -rate_in_log_powers(q, g), x, y, t))

    @claim(over=two_points(array(2, POWER)))
    def the_rate_is_concave_in_bandwidth_and_power(x, y, t):
        chord = below_its_chord(lambda u: -u[0] * log2(1 + u[1] / u[0]), x, y, t)
        return implies((x[0] > 0) & (y[0] > 0), chord)

    @claim(over={"x": array(2, REAL), "y": array(2, REAL)})
    def log_sum_exp_is_above_its_tangent(x, y):
        return log_sum_exp(x) >= log_sum_exp(y) + exp(y) @ (x - y) / sum(exp(y))

    @claim(over=dict.fromkeys(("x", "y", "a", "b"), POWER))
    def the_rate_is_above_its_tangent_in_reciprocals(x, y, a, b):
        bound = log(1 + 1 / (a * b)) + (2 - x / a - y / b) / (1 + a * b)
        return implies(all_of(v > 0 for v in (x, y, a, b)), log(1 + 1 / (x * y)) >= bound)

    @claim(over={"x": UNIT, "y": UNIT, "a": REAL, "b": REAL})
    def a_convex_cost_is_greatest_at_a_corner(x, y, a, b):
        def cost(u, v):
            return log(1 + exp(a * u + b * v)) + (u - v) ** 2

        return cost(x, y) <= maximum(cost(0, 0), cost(0, 1), cost(1, 0), cost(1, 1))

    @claim(over={"p": UNIT, "a": POWER, "b": POWER})
    def a_victims_rate_less_a_price_is_greatest_at_an_end(p, a, b):
        def utility(power):
            return log(1 + a / (1 + power)) + b * power

        return utility(p) <= maximum(utility(0), utility(1))

    @claim(over=dict.fromkeys("xy", array(2, REAL)))
    def log_sum_exp_is_convex_at_the_midpoint(x, y):
        return log_sum_exp((x + y) / 2) <= (log_sum_exp(x) + log_sum_exp(y)) / 2


class Larger:
    """Written once `First` had been scored: more links, more points, and other weights."""

    @claim(over=two_points(array(6, REAL)))
    def log_sum_exp_of_six_is_convex(x, y, t):
        return below_its_chord(log_sum_exp, x, y, t)

    @claim(over=two_points(array(3, REAL)) | {"g": array((3, 3), POWER)})
    def the_sum_rate_is_concave_in_log_powers(x, y, t, g):
        def loss(q):
            return -sum(rate_in_log_powers(np.roll(q, -k), g[k]) for k in range(3))

        return implies(all_of(g[:, 0] > 0), below_its_chord(loss, x, y, t))

    @claim(over=dict.fromkeys("xyz", REAL))
    def softplus_at_the_mean_of_three(x, y, z):
        return 3 * log(1 + exp((x + y + z) / 3)) <= sum(log(1 + exp(u)) for u in (x, y, z))

    @claim(over=dict.fromkeys("xyz", POWER) | {"w": array(3, UNIT)})
    def time_sharing_among_three_powers_loses_rate(x, y, z, w):
        shared = w[0] * log(1 + x) + w[1] * log(1 + y) + w[2] * log(1 + z)
        return implies(sum(w) == 1, shared <= log(1 + w[0] * x + w[1] * y + w[2] * z))

    @claim(over=dict.fromkeys("xyab", POWER))
    def x_log_x_with_weights_in_a_ratio(x, y, a, b):
        mean = (a * x + b * y) / (a + b)
        mixed = (a * x * log(x) + b * y * log(y)) / (a + b)
        return implies(all_of(v > 0 for v in (x, y, a, b)), mean * log(mean) <= mixed)

    @claim(over=dict.fromkeys("xy", array(2, POWER)))
    def a_third_of_one_allocation_and_the_rest_of_another(x, y):
        def rate(u):
            return u[0] * log(1 + u[1] / u[0])

        return implies((x[0] > 0) & (y[0] > 0), rate(x) + 2 * rate(y) <= 3 * rate((x + 2 * y) / 3))

    @claim(over=dict.fromkeys("xy", array(4, REAL)))
    def log_sum_exp_of_four_is_above_its_tangent(x, y):
        return log_sum_exp(x) >= log_sum_exp(y) + exp(y) @ (x - y) / sum(exp(y))

    @claim(over=dict.fromkeys(("x", "y", "a", "b"), POWER))
    def a_convex_cost_is_greatest_at_an_end(x, y, a, b):
        def cost(p):
            return exp(-y * p) + p * p

        return implies((a <= x) & (x <= b), cost(x) <= maximum(cost(a), cost(b)))


class Untrue:
    @claim(over=two_points(array(2, REAL)), expect="refuted")
    def the_exact_rate_is_concave_in_log_powers(x, y, t):
        return below_its_chord(lambda q: -log(1 + exp(q[0]) / (1 + exp(q[1]))), x, y, t)

    @claim(over=two_points(REAL) | {"t": (0, 1.001)}, expect="refuted")
    def softplus_is_below_its_chord_just_past_the_end(x, y, t):
        return below_its_chord(lambda u: log(1 + exp(u)), x, y, t)

    @claim(over=two_points(POWER), expect="refuted")
    def x_log_x_is_strongly_convex(x, y, t):
        chord = below_its_chord(lambda u: u * log(u) - u**2 / 10**6, x, y, t)
        return implies((x > 0) & (y > 0), chord)

    @claim(over=two_points(array(2, REAL)), expect="refuted")
    def log_sum_exp_is_strictly_convex(x, y, t):
        mixed, chord = (
            log_sum_exp(t * x + (1 - t) * y),
            t * log_sum_exp(x) + (1 - t) * log_sum_exp(y),
        )
        return implies((t > 0) & (t < 1) & (x[0] != y[0]), mixed < chord)


class KeptBack:
    @claim(over=two_points(array(2, POWER)))
    def transmit_energy_is_convex_in_time_and_bits(x, y, t):
        chord = below_its_chord(lambda u: u[0] * (2 ** (u[1] / u[0]) - 1), x, y, t)
        return implies((x[0] > 0) & (y[0] > 0), chord)

    @claim(over=two_points(POWER) | {"g": POWER})
    def the_delay_is_convex_in_power(x, y, t, g):
        chord = below_its_chord(lambda p: 1 / log2(1 + g * p), x, y, t)
        return implies((x > 0) & (y > 0) & (g > 0), chord)

    @claim(over=two_points(array(2, POWER)) | {"g": array(2, POWER)})
    def the_least_rate_is_concave(x, y, t, g):
        return below_its_chord(lambda p: maximum(-log(1 + g * p)), x, y, t)

    @claim(over=dict.fromkeys(("x", "y", "a", "b"), POWER))
    def the_log_of_a_geometric_mean_is_below_its_tangent(x, y, a, b):
        mean = sqrt(a * b)
        bound = log(1 + mean) + mean / (1 + mean) * (x / a + y / b - 2) / 2
        return implies(all_of(v > 0 for v in (x, y, a, b)), log(1 + sqrt(x * y)) <= bound)

    @claim(over={"q": array(2, (-1, 1)), "g": array(2, POWER)})
    def the_log_of_interference_is_greatest_at_a_corner(q, g):
        def cost(u, v):
            return log(1 + g[0] * exp(u) + g[1] * exp(v)) - (u + v) / 3

        return cost(*q) <= maximum(cost(u, v) for u in (-1, 1) for v in (-1, 1))
