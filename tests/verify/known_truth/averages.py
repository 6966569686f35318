"""Expectations and probabilities whose values are in the tables, and ones that do not exist."""

import math
from fractions import Fraction

from known_truth.known import Known, margin
from powerproof.verify import (
    erf,
    exact,
    exp,
    expectation,
    expint,
    exponential,
    log,
    maximum,
    normal,
    pi,
    probability,
    sqrt,
    uniform,
)
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods.prover import Prover


def number(rng):
    return exact(Fraction(rng.randint(1, 24), 8))


def tabulated(rng, a):
    """An average with a positive parameter a, and its value."""
    b, n = number(rng), rng.randint(1, 3)
    mean, event = expectation, probability
    f, function, law, value = rng.choice(
        [
            (mean, lambda h: h**n, exponential(a), math.factorial(n) * a**n),
            (mean, lambda h: exp(-b * h), exponential(a), 1 / (1 + a * b)),
            (mean, lambda h: exp(h / (a + b)), exponential(a), 1 + a / b),
            (mean, lambda h: log(1 + a * h), exponential(1), exp(1 / a) * expint(1 / a)),
            (mean, lambda h: 1 / sqrt(h), exponential(a), sqrt(pi / a)),
            (mean, lambda h: maximum(h - b, 0), exponential(a), a * exp(-b / a)),
            (mean, lambda h: h**n, uniform(0, a), a**n / (n + 1)),
            (mean, log, uniform(0, a), log(a) - 1),
            (mean, lambda h: 1 / h, uniform(a, a + b), log(1 + b / a) / b),
            (mean, lambda h: h**2, normal(a, b), a**2 + b**2),
            (mean, exp, normal(a, b), exp(a + b**2 / 2)),
            (event, lambda h: a * h < b, exponential(1), 1 - exp(-b / a)),
            (event, lambda h: log(1 + h) >= b, exponential(a), exp((1 - exp(b)) / a)),
            (event, lambda h: h > a, uniform(0, a + b), b / (a + b)),
            (event, lambda h: abs(h) < a, normal(0, b), erf(a / (b * sqrt(2)))),
        ]
    )
    return f(function, law), value


def value(rng):
    """A bound that misses the value by a small share, at one parameter or over a range."""
    symbolic, offset = rng.random() < 0.06, abs(margin(rng)) * rng.choice([1, -1, -1])
    average, known = tabulated(rng, variable("a") if symbolic else number(rng))
    room = offset * (abs(known) + exact("1e-9"))
    formula = rng.choice([average <= known - room, average >= known + room])
    formula = average == known if symbolic and offset < 0 else formula
    return Known({"a": (1, 2)} if symbolic else {}, formula, "false" if offset > 0 else "true")


def comparison(rng):
    """Jensen's or Markov's inequality, or linearity. Each is tight at s = 0."""
    s, b, offset = variable("s"), number(rng), max(margin(rng), 0)
    law, mean = rng.choice([(exponential(b), b), (uniform(0, b), b / 2)])
    small, large = rng.choice(
        [
            (expectation(lambda h: log(1 + s * h), law), log(1 + s * mean)),
            (exp(-s * mean), expectation(lambda h: exp(-s * h), law)),
            (probability(lambda h: s * h >= 1, law), s * mean),
            (expectation(lambda h: s * sqrt(h), law), s * expectation(sqrt, law)),
        ]
    )
    return Known({"s": (0, 1)}, small + offset <= large, "false" if offset > 0 else "true")


def absent(rng):
    """What would be true of any number, said of an average that only just fails to exist."""
    a, b = number(rng), number(rng)
    function, law = rng.choice(
        [
            (lambda h: b / h, exponential(a)),
            (lambda h: b / h**2, uniform(0, a)),
            (lambda h: 1 / h, normal(0, a)),
            (lambda h: exp(h / a) / (b + h), exponential(a)),
            (lambda h: exp((h / a) ** 2 / 2), normal(0, a)),
            (lambda h: 1 / (h - a), uniform(0, a + b)),
            (lambda h: sqrt(h - a), exponential(b)),
            (lambda h: h, uniform(a + b, a)),
            (lambda h: h**2, normal(b, -a)),
            (lambda h: 1, exponential(0)),
        ]
    )
    average = expectation(function, law)
    formulas = [average**2 >= 0, average - average == 0, 0 * average <= 1]
    return Known({}, rng.choice(formulas), "undefined")


def statement(rng):
    return rng.choices([value, comparison, absent], [36, 1, 2])[0](rng)


def any_proof(stated):
    return Prover(budget=2_000, leaf_work=300).prove(
        Goal(stated.domain.box, guarded(stated.formula)), 1
    )
