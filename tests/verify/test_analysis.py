"""Each kind of argument about elementary functions, from the statement to the kernel's verdict."""

from math import factorial

import pytest

from powerproof.verify import (
    atan,
    check,
    claim,
    cos,
    erf,
    exact,
    exp,
    expint,
    for_all,
    implies,
    log,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.rules import check_proof
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods import universal
from powerproof.verify.methods.prover import Prover
from powerproof.verify.report import notation
from powerproof.verify.trusted_solvers.steps import confirms

x, y = variable("x"), variable("y")
UNIT, HALF_LINE, REAL = (0, 1), (0, None), (None, None)


def exp_series(u, degree):
    return sum(u**k / factorial(k) for k in range(degree + 1))


TRUE = {
    "a power at zero": (x**0.7 >= x, UNIT),
    "a small margin on a half-line": (log(x) >= 3 * log(log(x)) - exact("3/10"), (2, None)),
    "tight at an irrational point": (implies(x > 0, log(x) <= x**3 / (3 * exp(1))), HALF_LINE),
    "tight at infinity": (exp(2 / (x - 2)) + exp(2 / (x + 2)) > 2 * exp(2 / x), (3, None)),
    "an error bound": (abs(exp(-x) - exp_series(-x, 11)) <= exact("3e-9"), UNIT),
    "equal on one side": (abs(exp(x) - 1 - x) <= exp(abs(x)) - 1 - abs(x), (-3, 3)),
    "a high degree": (implies(x * x < 9, exp(x) <= (1 + x / 12) ** 12 / (1 - x * x / 9)), (-3, 3)),
    "an exponential integral": (
        implies(x > 0, exp(1 / x) * expint(1 / x) <= log(1 + x)),
        HALF_LINE,
    ),
    "a Gaussian tail": (1 - erf(x / sqrt(2)) <= exp(-(x**2) / 2), HALF_LINE),
    "a pole at pi / 2": (implies(x < pi / 2, 2 * sin(x) + tan(x) >= 3 * x), HALF_LINE),
    "a limit with pi": (atan(x) <= 8 * x / (3 + sqrt(25 + 256 * x**2 / pi**2)), HALF_LINE),
    "a tower": (implies(x > 0, (1 + 1 / x) ** x < exp(1)), HALF_LINE),
    "a root without a series": (tanh(x) <= sqrt(1 - exp(-(x**2))), (1, None)),
    "sums of angles": (sin(x + y) + sin(x - y) <= 2 * abs(sin(x)), REAL),
    "an identity of atan": (atan(x) + atan(1 / x) == pi / 2, (1, None)),
    "a scale": (implies((x > y) & (y > 0), sqrt(x * y) < (x - y) / log(x / y)), HALF_LINE),
    "a shift": ((x - y) * (exp(x) + exp(y)) / 2 * (x - y) >= (exp(x) - exp(y)) * (x - y), REAL),
    "logs of sides": (implies(x < y, y**x < x**y), (3, None)),
    "an error bound on a box": (
        abs(cos(x + y) - cos(x) * cos(y) + x * y) <= exact("0.0013"),
        (0, "1/4"),
    ),
}


@pytest.mark.parametrize(("formula", "ends"), TRUE.values(), ids=TRUE)
def test_the_kernel_accepts_the_proof_that_is_found(formula, ends):
    stated = for_all(dict.fromkeys(formula.free, ends), lambda **_: formula)
    goal = Goal(stated.domain.box, guarded(formula))
    proof = Prover(200_000, rlimit=30_000).deepening(goal, 2)
    assert proof
    check_proof(goal, proof, confirms)


@pytest.mark.parametrize(
    "body", [lambda x: x**6 - 4 * x**3 + 4 > 0, lambda x: sin(x) + cos(x) < sqrt(2)], ids=range(2)
)
def test_sides_that_only_touch_at_an_irrational_point_are_not_strictly_ordered(body):
    assert check(claim(body, over={"x": REAL}, name="touching")).verdict == "refuted"


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        (lambda p: p**0.7 >= p, "proved", "checked by the kernel"),
        (lambda p: p**0.7 <= p, "refuted", "p^(7/10) ≤ p"),
        (lambda p: 2**p <= 1 + p / 2, "refuted", "2^p"),
        (lambda p: p**p <= 1, "undecided", "p^p is undefined at p = 0"),
        (lambda p: p**-0.7 >= 1, "undecided", "p^(-7/10) is undefined at p = 0"),
    ],
    ids=range(5),
)
def test_a_power_is_never_called_a_log(body, verdict, words):
    result = check(claim(body, over={"p": UNIT}, name="power"))
    assert result.verdict == verdict
    assert words in result.summary
    assert "log" not in str(result)


def test_advice_names_only_the_operations_in_doubt():
    box = for_all({"x": UNIT}, lambda x: x >= 0).domain.box
    advice = universal._maybe_undefined((x - sin(x)) ** 0.7 + 2**x / 3 > 0, box)["undecided"]
    assert "base of a real power" in advice
    assert "log" not in advice
    assert "divisor" not in advice


def test_powers_of_numbers_are_typeset_as_powers():
    assert notation.text(10 ** (x / 10) + exp(x * log(y))) == "10^(x/10) + exp(x·log(y))"
    assert notation.latex(exact("1/2") ** x).endswith(r"\right)}^{x}")
