"""Bounds on elementary functions that touch at a known point, or at infinity, or just fail."""

from fractions import Fraction
from math import factorial

from known_truth.known import Known
from powerproof.verify import atan, cos, erf, exact, exp, implies, log, pi, sin, sqrt, tan, tanh
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods.analysis.boxes import by_taylor_models
from powerproof.verify.methods.analysis.line import Line
from powerproof.verify.methods.tactics import Proving
from powerproof.verify.trusted_solvers import smt

x, y = variable("x"), variable("y")

# Each is a function f, an order n and a number c. By Taylor's theorem, or by an alternating series,
# 0 < f(u) < c u^n for 0 < u <= 1, and f(u) / u^n tends to c as u tends to 0.
REMAINDERS = [
    (lambda u: u - sin(u), 3, Fraction(1, 6)),
    (lambda u: 1 - cos(u), 2, Fraction(1, 2)),
    (lambda u: cos(u) - 1 + u**2 / 2, 4, Fraction(1, 24)),
    (lambda u: u - atan(u), 3, Fraction(1, 3)),
    (lambda u: u - tanh(u), 3, Fraction(1, 3)),
    (lambda u: u - log(1 + u), 2, Fraction(1, 2)),
    (lambda u: exp(-u) - 1 + u, 2, Fraction(1, 2)),
    (lambda u: 1 + u / 2 - sqrt(1 + u), 2, Fraction(1, 8)),
    (lambda u: 1 + u / 3 - (1 + u) ** exact("1/3"), 2, Fraction(1, 9)),
    (lambda u: u - erf(u) * sqrt(pi) / 2, 3, Fraction(1, 3)),
    (lambda u: u - tan(u) * cos(u), 3, Fraction(1, 6)),
    (lambda u: exp(-u) - sum((-u) ** k / factorial(k) for k in range(6)), 6, Fraction(1, 720)),
]


def slip(rng):
    """By how much a sharp bound is missed. If it is positive, the statement is false."""
    return rng.choice([0, 0, -1] + [1] * 12) * Fraction(1, 10 ** rng.choice([1, 2, 4, 6]))


def remainder(rng):
    """u runs over (0, 1] or [0, 1], and tends to 0 at an end, inside, or at infinity."""
    function, order, limit = rng.choice(REMAINDERS)
    start = Fraction(rng.randint(-4, 4), rng.choice([1, 3]))
    u, ends, reaches_zero = rng.choice(
        [
            (x - start, (start, start + 1), True),
            (start - x, (start - 1, start), True),
            (abs(x - start), (start - 1, start + Fraction(1, 2)), True),
            (sqrt(x), (0, 1), True),
            (1 / x, (1, None), False),
            (-1 / x, (None, -2), False),
        ]
    )
    missed, strict, divided, guarded = slip(rng), *(rng.random() < 0.4 for _ in range(3))
    bound = limit * (1 - missed)
    small, large = (function(u) / u**order, bound) if divided else (function(u), bound * u**order)
    formula = small < large if strict else small <= large
    at_zero = reaches_zero and not guarded
    if missed > 0 or (at_zero and strict and not divided):
        truth = "false"
    else:
        truth = "undefined" if at_zero and divided else "true"
    return Known({"x": ends}, implies(u > 0, formula) if guarded else formula, truth)


def peak(rng):
    """A term with a known greatest value, which it takes at a point that is seldom rational."""
    n = rng.randint(2, 4)
    term, ends, top = rng.choice(
        [
            (log(x) / x**n, (1, 2), 1 / (n * exp(1))),
            (x**n * exp(-x), (0, None), n**n / exp(n)),
            (sin(n * x), (0, 2), exact(1)),
            (sin(x) + cos(x), (0, n), sqrt(2)),
            (n * x - exp(x), (None, None), n * log(n) - n),
            (x ** exact(Fraction(1, 3)) - x / 3, (0, n), exact("2/3")),
            (4 * x**3 - x**6, (0, n), exact(4)),
            (2 * atan(x) - x, (0, None), pi / 2 - 1),
        ]
    )
    missed, strict = slip(rng), rng.random() < 0.3
    formula = term < top - missed if strict else term <= top - missed
    return Known({"x": ends}, formula, "false" if missed > 0 or (strict and not missed) else "true")


def power(rng):
    """On [0, 1], x^a >= x^b just if a <= b. At 0 a power needs a positive exponent."""
    a, b = (Fraction(rng.choice([-1, 1, 2, 3, 4, 5, 7]), rng.choice([3, 3, 5])) for _ in "ab")
    guarded = rng.random() < 0.3
    truth = "false" if a > b else "undefined" if a < 0 and not guarded else "true"
    formula = x**a >= x**b
    return Known({"x": (0, 1)}, implies(x > 0, formula) if guarded else formula, truth)


def pole(rng):
    """tan x >= x holds up to the pole at pi/2, which 1.57 is below and 1.571 above."""
    end, guard = rng.choice(["1.57", "1.571"]), rng.choice([None, x < pi / 2, x <= pi / 2])
    if guard is None:
        return Known({"x": (0, end)}, tan(x) >= x, "true" if end == "1.57" else "false")
    truth = "undefined" if end == "1.571" and guard.op == "le" else "true"
    return Known({"x": (0, end)}, implies(guard, tan(x) >= x), truth)


def box(rng):
    """An identity in two variables, plus x y, which is greatest at a corner."""
    zero = rng.choice(
        [
            exp(x + y) - exp(x) * exp(y),
            sin(x + y) - sin(x) * cos(y) - cos(x) * sin(y),
            log((1 + x) * (1 + y)) - log(1 + x) - log(1 + y),
            atan(x) - atan(y) - atan((x - y) / (1 + x * y)),
        ]
    )
    side, missed = Fraction(1, rng.choice([2, 4])), slip(rng)
    formula = abs(zero + x * y) <= side**2 - missed
    return Known({"x": (0, side), "y": (0, side)}, formula, "false" if missed > 0 else "true")


def statement(rng):
    return rng.choice([remainder] * 22 + [peak] * 5 + [power, power, pole, box])(rng)


def any_proof(stated):
    """By the methods for these functions alone, which gives them more of a small budget."""
    goal, prover = Goal(stated.domain.box, guarded(stated.formula)), Proving(3_000)
    proof = by_taylor_models(prover, goal) if "y" in goal.box else Line(prover, "x").prove(goal)
    return proof or smt.ask(goal.formula, goal.box, 2_000).proved or None
