"""Classical inequalities with a known point of equality, in scaled variables and with a margin."""

from fractions import Fraction

from known_truth.known import Known, margin
from powerproof.verify import all_of, exact, exp, implies, log, sqrt
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods.prover import Prover

THIRD = exact("1/3")
TIGHT_AT_ONE = [
    lambda a, b: (True, a / b + b / a - 2),
    lambda a, b: (True, (a + b) / 2 - sqrt(a * b)),
    lambda a, b: (True, sqrt(2 * (a + b)) - sqrt(a) - sqrt(b)),
    lambda a, b: (True, a**3 + b**3 - a * b * (a + b)),
    lambda a, b: (True, a / b - 1 - log(a) + log(b)),
    lambda a, b: (True, 2 * log((a + b) / 2) - log(a) - log(b)),
    lambda a, b: (True, (2 * a + b) / 3 - (a * a * b) ** THIRD),
    lambda a, b: (True, sqrt(a * a + 3) + sqrt(b * b + 3) - sqrt((a + b) ** 2 + 12)),
    lambda a, b: (True, 1 - a / (a + sqrt(a * b)) - b / (b + sqrt((a * a + b * b) / 2))),
    lambda a, b: (a * b == 1, a / sqrt(b) + b / sqrt(a) - 2),
    lambda a, b: (a * a + b * b == 2, 1 / a + 1 / b - 2),
    lambda a, b: (a * b == 1, a + b - 2),
    lambda a, b: (a * b >= 1, a**2 + b**2 - 2),
    lambda a, b: (a + b == 2, 1 / a + 1 / b - 2),
    lambda a, b: (a + b <= 2, 1 - a * b),
    lambda a, b: (a + b == 2 * a * b, a * b - 1),
    lambda a, b: (a**2 == b, b + 1 - 2 * a),
    lambda a, b: (log(a) == b - 1, a - b),
    lambda a, b: (exp(a - 1) == b, b - a),
    lambda a, b: ((a <= b) | (a >= 2 * b), (a - b) * (a - 2 * b)),
    lambda a, b: (True, abs(a - 1) + abs(b - 1) - abs(a - b)),
    lambda a, b, c: (True, a**2 + b**2 + c**2 - a * b - b * c - c * a),
    lambda a, b, c: (True, a / (b + c) + b / (c + a) + c / (a + b) - exact("3/2")),
    lambda a, b, c: (a + b + c == 3, 3 - a * b - b * c - c * a),
]
"""A hypothesis, and a gap that is not negative under it. All ones meet it, with a gap of 0."""


def statement(rng):
    classic = rng.choice(TIGHT_AT_ONE)
    names = "abc"[: classic.__code__.co_argcount]
    values = [variable(name) * rng.choice([1, 1, 2, Fraction(1, 3)]) for name in names]
    hypothesis, gap = classic(*rng.sample(values, len(values)))
    guards = [variable(name) > 0 for name in names]
    over = dict.fromkeys(names, (0, rng.choice([None, None, 3])))
    offset, strict = rng.choice([0, margin(rng), margin(rng)]), rng.random() < 0.35
    truth = "false" if offset > 0 or (offset == 0 and strict) else "true"

    twist = rng.choice(["none"] * 22 + ["pole", "empty"])
    if twist == "pole" and truth == "true":
        gap, truth = gap + 0 / (values[0] - 1), "undefined"
    if twist == "empty":
        guards, truth = (
            [*guards, values[0] ** 2 + values[1] ** 2 < 2 * values[0] * values[1]],
            twist,
        )
    conclusion = gap > offset if strict else gap >= offset
    return Known(over, implies(all_of([*guards, hypothesis]), conclusion), truth)


def any_proof(stated):
    """The whole budget goes to algebra, which these families are there to test."""
    goal = Goal(stated.domain.box, guarded(stated.formula))
    return Prover(budget=5_000, leaf_work=100).by_algebra(goal)
