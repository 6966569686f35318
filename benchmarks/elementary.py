"""True bounds on elementary functions, of the kinds on which such provers are measured.

Run `powerproof check benchmarks/elementary.py`. Most are tight, often to a high order, at 0, at 1
or at infinity. `HELD_OUT` was not run while the prover was tuned on `TUNING`.
"""

from math import factorial

from powerproof.verify import (
    atan,
    claim,
    cos,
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


TUNING = {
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
}

HELD_OUT = {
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

CORPUS = [
    claim(statement, over=over, name=name, expect="proved")
    for name, (over, statement) in (TUNING | HELD_OUT).items()
]
