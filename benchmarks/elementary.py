"""True bounds on elementary functions, of the kinds on which such provers are measured.

Run `powerproof check benchmarks/elementary.py`. Most are tight, often to a high order, at 0, at 1
or at infinity. The prover was tuned on `FIRST`. `SECOND` was scored once before any tuning on it.
"""

from math import factorial

from powerproof.verify import (
    atan,
    claim,
    cos,
    erf,
    exact,
    exp,
    implies,
    log,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)

HALF_LINE, UNIT, REAL = (0, None), (0, 1), (None, None)
THIRD = exact("1/3")


def polynomial(x, *coefficients):
    return sum(exact(c) * x**k for k, c in enumerate(coefficients))


def exp_series(x, degree):
    return sum(x**k / factorial(k) for k in range(degree + 1))


def sin_series(x, terms):
    return sum((-1) ** k * x ** (2 * k + 1) / factorial(2 * k + 1) for k in range(terms))


def pade(x):
    """exp(x) is close to pade(x) / pade(-x)."""
    return polynomial(x, 120, 60, 12, 1)


def of_x(ends, statement):
    return {"x": ends}, statement


def for_positive(statement):
    return {"x": HALF_LINE}, lambda x: implies(x > 0, statement(x))


def for_two_positive(statement):
    over = {"x": HALF_LINE, "y": HALF_LINE}
    return over, lambda x, y: implies((x > 0) & (y > 0), statement(x, y))


def for_acute(statement):
    return {"x": HALF_LINE}, lambda x: implies((x > 0) & (x < pi / 2), statement(x))


FIRST = {
    "exp_above_seventh_order": of_x(REAL, lambda x: exp(x) >= exp_series(x, 7)),
    "exp_below_pade": of_x((0, 4), lambda x: exp(x) <= pade(x) / pade(-x)),
    "exp_of_a_ratio": of_x((-1, None), lambda x: implies(x > -1, exp(x / (1 + x)) <= 1 + x)),
    "exp_minus_one_in_size": of_x(
        (-1, 1), lambda x: (abs(x) / 4 <= abs(exp(x) - 1)) & (abs(exp(x) - 1) <= 7 * abs(x) / 4)
    ),
    "compound_interest_in_size": of_x(
        REAL, lambda x: abs(exp(x) - (1 + x / 2) ** 2) <= abs(exp(abs(x)) - (1 + abs(x) / 2) ** 2)
    ),
    "exp_by_a_fitted_quartic": of_x(
        (0, 1),
        lambda x: implies(
            x <= log(2),
            abs(exp(-x) - polynomial(x, 1, "-0.9998684", "0.4982926", "-0.1595332", "0.0293641"))
            <= exact("4e-5"),
        ),
    ),
    "e_from_below": for_positive(lambda x: (1 + 1 / x) ** x < exp(1)),
    "cosh_below_a_gaussian": of_x(REAL, lambda x: (exp(x) + exp(-x)) / 2 <= exp(x**2 / 2)),
    "log_above_a_continued_fraction": of_x(
        (1, None), lambda x: log(x) >= 3 * (x**2 - 1) / (x**2 + 4 * x + 1)
    ),
    "log_in_size": of_x(
        (-1, 1), lambda x: implies(abs(x) < 1, abs(log(1 + x)) <= -log(1 - abs(x)))
    ),
    "log_over_its_tangent": for_positive(
        lambda x: implies(x != 1, log(x) / (x - 1) <= (1 + x**THIRD) / (x + x**THIRD))
    ),
    "stirling_step": for_positive(
        lambda x: (x + exact("1/2")) * log(1 + 1 / x) - 1 < 1 / (12 * x * (x + 1))
    ),
    "entropy_above_a_parabola": of_x(
        UNIT,
        lambda x: implies(
            (x > 0) & (x < 1), -x * log(x) - (1 - x) * log(1 - x) >= 4 * log(2) * x * (1 - x)
        ),
    ),
    "log_squared": of_x((-1, None), lambda x: implies(x > -1, log(1 + x) ** 2 <= x**2 / (1 + x))),
    "log_below_a_small_power": for_positive(lambda x: log(x) <= 10 * x**0.1 / exp(1)),
    "bennett_and_bernstein": of_x(
        HALF_LINE, lambda x: (1 + x) * log(1 + x) - x >= x**2 / (2 + 2 * x / 3)
    ),
    "sine_below_ninth_order": of_x(HALF_LINE, lambda x: sin(x) <= sin_series(x, 5)),
    "jordan": of_x(HALF_LINE, lambda x: implies(x <= pi / 2, sin(x) >= 2 * x / pi)),
    "cube_of_sinc": for_acute(lambda x: (sin(x) / x) ** 3 > cos(x)),
    "wilker": for_acute(lambda x: (sin(x) / x) ** 2 + tan(x) / x > 2),
    "sine_over_a_parabola": of_x(
        UNIT, lambda x: (pi * x * (1 - x) <= sin(pi * x)) & (sin(pi * x) <= 4 * x * (1 - x))
    ),
    "damped_wave": of_x(
        HALF_LINE,
        lambda x: 14 * exp(-0.3 * x) - (3 * cos(1.2 * x) - sin(1.2 * x) / 6) * exp(-1.3 * x) < 12,
    ),
    "shafer": for_positive(lambda x: atan(x) > 3 * x / (1 + 2 * sqrt(1 + x**2))),
    "fink": of_x(HALF_LINE, lambda x: atan(x) <= pi * x / (1 + 2 * sqrt(1 + x**2))),
    "tanh_above_a_continued_fraction": of_x(HALF_LINE, lambda x: tanh(x) >= 3 * x / (3 + x**2)),
    "logarithmic_mean": for_two_positive(
        lambda x, y: implies(x > y, (x - y) / (log(x) - log(y)) < (x + y) / 2)
    ),
    "compounding_falls_short": for_two_positive(lambda x, y: (1 + x / y) ** y < exp(x)),
    "bernoulli": ({"x": (-1, None), "a": (1, None)}, lambda x, a: (1 + x) ** a >= 1 + a * x),
    "weighted_means": (
        {"x": HALF_LINE, "y": HALF_LINE},
        lambda x, y: x**0.3 * y**0.7 <= 0.3 * x + 0.7 * y,
    ),
    "sine_is_lipschitz": ({"x": REAL, "y": REAL}, lambda x, y: abs(sin(x) - sin(y)) <= abs(x - y)),
    "exp_of_minus_x_by_pade": of_x(HALF_LINE, lambda x: exp(-x) >= pade(-x) / pade(x)),
    "exp_with_a_square": of_x(HALF_LINE, lambda x: exp(x - x**2 / 2) <= 1 + x),
    "exp_below_a_line_and_a_gaussian": of_x(REAL, lambda x: exp(x) <= x + exp(x**2)),
    "e_from_above": for_positive(lambda x: (1 + 1 / x) ** (x + exact("1/2")) > exp(1)),
    "log_in_size_from_below": of_x(
        (-1, None), lambda x: implies(x > -1, 2 * abs(x) / (2 + x) <= abs(log(1 + x)))
    ),
    "log_by_a_fitted_quintic": of_x(
        UNIT,
        lambda x: (
            abs(
                log(1 + x)
                - x
                * polynomial(
                    x, "0.99949556", "-0.49190896", "0.28947478", "-0.13606275", "0.03215845"
                )
            )
            <= exact("1.1e-5")
        ),
    ),
    "log_is_log_concave": of_x((2, None), lambda x: log(x - 1) * log(x + 1) < log(x) ** 2),
    "self_power": for_positive(lambda x: x**x >= exp(-exp(-1))),
    "cusa": for_acute(lambda x: sin(x) / x < (2 + cos(x)) / 3),
    "becker_and_stark": for_acute(lambda x: tan(x) / x < pi**2 / (pi**2 - 4 * x**2)),
    "redheffer": for_positive(lambda x: sin(x) / x >= (pi**2 - x**2) / (pi**2 + x**2)),
    "arctangent_by_a_root": for_positive(
        lambda x: atan(x) > 8 * x / (3 + sqrt(25 + 80 * x**2 / 3))
    ),
    "arctangent_and_log": of_x(REAL, lambda x: log(1 + x**2) <= x * atan(x) * 2 - atan(x) ** 2),
    "compounding_from_below": for_two_positive(
        lambda x, y: exp(x * y / (x + y)) < (1 + x / y) ** y
    ),
    "power_is_subadditive": (
        {"x": HALF_LINE, "y": HALF_LINE, "a": ("1/10", 1)},
        lambda x, y, a: (x + y) ** a <= x**a + y**a,
    ),
}

SECOND = {
    "exp_less_a_line_in_size": of_x(
        REAL, lambda x: abs(exp(x) - (1 + x)) <= abs(exp(abs(x)) - (1 + abs(x)))
    ),
    "exp_of_a_negative_ratio": of_x(
        (None, 1), lambda x: implies(x < 1, exp(-x / (1 - x)) <= 1 - x)
    ),
    "exp_below_a_pole": of_x((None, 1), lambda x: implies(x < 1, exp(x) <= 1 / (1 - x))),
    "exp_above_a_twentieth_power": of_x((-20, None), lambda x: (1 + x / 20) ** 20 <= exp(x)),
    "compounding_error": of_x((0, 7), lambda x: exp(-x) - (1 - x / 7) ** 7 <= x**2 * exp(-x) / 7),
    "exp_above_a_real_power": of_x(HALF_LINE, lambda x: x ** exp(exact(1)) <= exp(x)),
    "bose_factor": for_positive(
        lambda x: (exp(-x) < x / (exp(x) - 1)) & (x / (exp(x) - 1) < exp(-x / 2))
    ),
    "nested_exponentials": of_x(REAL, lambda x: exp(exp(x) - 1) >= 1 + x + x**2 * exp(-abs(x)) / 2),
    "gap_to_e": for_positive(
        lambda x: (
            (exp(1) / (2 * x + 2) < exp(1) - (1 + 1 / x) ** x)
            & (exp(1) - (1 + 1 / x) ** x < exp(1) / (2 * x + 1))
        )
    ),
    "log_of_a_ratio_by_a_cubic": for_positive(
        lambda x: log((1 + x) / x) <= (12 * x**2 + 12 * x + 1) / (12 * x**3 + 18 * x**2 + 6 * x)
    ),
    "log_of_a_ratio_by_a_root": for_positive(lambda x: log((1 + x) / x) < 1 / sqrt(x**2 + x)),
    "log_in_size_from_above": of_x(
        (-1, 1),
        lambda x: implies(abs(x) < 1, abs(log(1 + x)) <= abs(x) * (1 + abs(x)) / abs(1 + x)),
    ),
    "log_by_a_rounded_constant": of_x((0, "0.5828"), lambda x: abs(log(1 - x)) <= 3 * x / 2),
    "product_of_logs": of_x(
        UNIT, lambda x: implies((x > 0) & (x < 1), log(x) * log(1 - x) <= log(2) ** 2)
    ),
    "entropy_below_a_root": of_x(
        UNIT,
        lambda x: implies(
            (x > 0) & (x < 1),
            -x * log(x) - (1 - x) * log(1 - x) <= 2 * log(2) * sqrt(x * (1 - x)),
        ),
    ),
    "three_logs_deep": of_x((3, None), lambda x: log(log(log(x))) <= log(x) / 10),
    "log_cubed_against_a_root": of_x((1, None), lambda x: log(x) ** 3 <= 10.76 * sqrt(x)),
    "shifted_powers": of_x((3, None), lambda x: (x + 1) ** x < x ** (x + 1)),
    "steps_of_a_root": of_x(
        (1, None),
        lambda x: (
            (2 * sqrt(x + 1) - 2 * sqrt(x) < 1 / sqrt(x))
            & (1 / sqrt(x) < 2 * sqrt(x) - 2 * sqrt(x - 1))
        ),
    ),
    "root_by_a_continued_fraction": of_x(
        HALF_LINE,
        lambda x: sqrt(x) <= polynomial(x, 1, 28, 70, 28, 1) / polynomial(x, 8, 56, 56, 8),
    ),
    "cosecant_squared": for_acute(lambda x: 1 / sin(x) ** 2 < 1 / x**2 + 1 - 4 / pi**2),
    "huygens": for_acute(lambda x: 2 * sin(x) + tan(x) > 3 * x),
    "kober": of_x(HALF_LINE, lambda x: implies(x <= pi / 2, cos(x) <= 1 - x**2 / pi)),
    "cosine_below_a_gaussian": for_acute(lambda x: cos(x) < exp(-(x**2) / 2)),
    "nested_waves": of_x(REAL, lambda x: sin(cos(x)) < cos(sin(x))),
    "sine_and_tangent_swapped": of_x(UNIT, lambda x: sin(tan(x)) <= tan(sin(x))),
    "fejer_sum": of_x(
        HALF_LINE,
        lambda x: implies((x > 0) & (x < pi), sin(x) + sin(2 * x) / 2 + sin(3 * x) / 3 > 0),
    ),
    "two_waves": of_x(REAL, lambda x: abs(sin(x) + sin(2 * x) / 2) <= 1.3),
    "circuit_response": of_x(
        HALF_LINE,
        lambda x: (
            0.0025
            + 0.004 * exp(-0.019 * x) * (1.3 * sin(0.87 * x) - 0.6 * cos(0.87 * x))
            - 1e-5 * exp(-2.6 * x)
            < 0.008
        ),
    ),
    "arctangent_from_above": for_positive(
        lambda x: atan(x) < 8 * x / (3 + sqrt(25 + 256 * x**2 / pi**2))
    ),
    "arctangent_in_size": of_x(REAL, lambda x: abs(x) / (1 + x**2) <= abs(atan(x))),
    "tanh_and_arctangent": for_positive(lambda x: tanh(x) < atan(x)),
    "tanh_below_a_root": of_x(HALF_LINE, lambda x: tanh(x) <= sqrt(1 - exp(-(x**2)))),
    "lazarevic": for_positive(
        lambda x: (exp(x) + exp(-x)) / 2 < ((exp(x) - exp(-x)) / (2 * x)) ** 3
    ),
    "polya": of_x(HALF_LINE, lambda x: erf(x) ** 2 <= 1 - exp(-4 * x**2 / pi)),
    "young": (
        {"x": HALF_LINE, "y": REAL},
        lambda x, y: implies(x > 0, x * y <= x * log(x) - x + exp(y)),
    ),
    "mean_of_exponentials": (
        {"x": REAL, "y": REAL},
        lambda x, y: implies(x != y, (exp(x) - exp(y)) / (x - y) < (exp(x) + exp(y)) / 2),
    ),
    "log_sum": for_two_positive(lambda x, y: x * log(x) + y * log(y) >= (x + y) * log((x + y) / 2)),
    "crossed_powers": for_two_positive(lambda x, y: x**y * y**x <= x**x * y**y),
    "tanh_is_subadditive": (
        {"x": HALF_LINE, "y": HALF_LINE},
        lambda x, y: tanh(x + y) <= tanh(x) + tanh(y),
    ),
    "arctangent_is_lipschitz": (
        {"x": REAL, "y": REAL},
        lambda x, y: abs(atan(x) - atan(y)) <= abs(x - y),
    ),
    "hoeffding": (
        {"p": UNIT, "x": REAL},
        lambda p, x: log(1 - p + p * exp(x)) <= p * x + x**2 / 8,
    ),
    "exp_is_convex": (
        {"x": REAL, "y": REAL, "t": UNIT},
        lambda x, y, t: exp(t * x + (1 - t) * y) <= t * exp(x) + (1 - t) * exp(y),
    ),
    "product_of_three_exponentials": (
        {"x": UNIT, "y": UNIT, "z": UNIT},
        lambda x, y, z: exp(x + y + z) >= (1 + x) * (1 + y) * (1 + z),
    ),
    "three_sines_on_a_box": (
        {"x": (0, 2), "y": (0, 2), "z": (0, 2)},
        lambda x, y, z: sin(x) + sin(y) + sin(z) + sin(x + y + z) / 4 <= 2.8,
    ),
}

CORPUS = [
    claim(statement, over=over, name=name, expect="proved")
    for name, (over, statement) in (FIRST | SECOND).items()
]
