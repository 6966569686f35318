"""Inequalities and identities in one or two variables, with poles and empty hypotheses."""

from fractions import Fraction

from known_truth.known import Known
from powerproof.verify import (
    derivative,
    erf,
    exact,
    exp,
    implies,
    log,
    maximum,
    minimum,
    sqrt,
)
from powerproof.verify.kernel.terms import variable


def anything(rng, x, depth=2):
    """A term that is defined everywhere."""
    if depth == 0:
        return rng.choice([x, x, exact(rng.randint(-3, 3)), x / rng.randint(2, 5)])
    a, b = anything(rng, x, depth - 1), anything(rng, x, rng.randrange(depth))
    shapes = [a + b, a - b, a * b, a / (1 + b**2), abs(a), maximum(a, b), log(1 + a**2), erf(a)]
    return rng.choice(shapes)


def positive(rng, x):
    t = anything(rng, x, rng.randrange(2))
    shapes = [1 + t**2, 1 / (1 + t**2), sqrt(1 + t**2), log(2 + t**2), 2 + erf(t), 1 + abs(t)]
    return rng.choice([exact(rng.randint(1, 9)), exact(1), *shapes])


def valley(rng, u):
    """A term that is zero at u = 0 and positive elsewhere."""
    square = u**2
    return rng.choice(
        [
            square,
            u * u + u**4,
            abs(u),
            maximum(u, -2 * u),
            -minimum(u, -u),
            exp(u) - 1 - u,
            square - log(1 + square),
            log(1 + square),
            sqrt(1 + square) - 1,
            sqrt(abs(u)),
            u * erf(u),
            1 - exp(-square),
            square / (1 + square),
            derivative(u**3, variable(*u.free)),
        ]
    )


def two_spellings(rng, x):
    """Two terms that are equal everywhere."""
    a, b, t = positive(rng, x), positive(rng, x), anything(rng, x, 1)
    return rng.choice(
        [
            (exact(0), exact(0)),
            (exact(0), exact(0)),
            (t, t),
            (log(a * b), log(a) + log(b)),
            (log(1 + a / b), log(a + b) - log(b)),
            ((t + a) ** 2, t**2 + 2 * a * t + a**2),
            (sqrt(t**2), abs(t)),
            (t / a, t * b / (a * b)),
            (maximum(t, a) + minimum(t, a), t + a),
        ]
    )


def inequality(rng, name):
    """gap >= offset, where the gap's least value is 0, at one known point of the range."""
    x = variable(name)
    low = Fraction(rng.randint(-8, 8), rng.choice([1, 2, 10]))
    high = low + rng.choice([Fraction(1, 1000), 1, 3, 10**6])
    inner = low + (high - low) * Fraction(rng.randint(1, 996), 997)
    tight = rng.choice([low, high, inner, inner])
    over = {name: (rng.choice([low, low, low, None]), rng.choice([high, high, high, None]))}
    offset = rng.choice([0, 0, 0, 1, -1]) * Fraction(1, 10 ** rng.choice([0, 1, 3, 8, 20, 60]))
    strict = rng.random() < 0.4
    left, right = two_spellings(rng, x)
    above, below = valley(rng, x - tight) * positive(rng, x) + left, right + offset
    fails_at_tight = offset > 0 or (offset == 0 and strict)
    fails_elsewhere, hole, hypothesis = offset > 0, None, None

    twist = rng.choice(["none"] * 4 + ["pole", "guarded pole", "far pole", "avoid", "empty", "pin"])
    if "pole" in twist:
        hole = rng.choice([low, high, inner, tight])
        if twist == "far pole":
            hole, over = high + 1, {name: (low, high)}
        u = x - hole
        above += rng.choice([u / u - 1, 0 * log(u**2), 0 / u, log(abs(u)) - log(abs(u))])
        fails_at_tight &= hole != tight
        hypothesis = x != hole if twist == "guarded pole" else None
    elif twist == "avoid":
        hypothesis = rng.choice([x != tight, (x - tight) ** 2 > 0, ~(x == tight)])
        fails_at_tight = False
    elif twist == "pin":
        hypothesis = rng.choice([x == tight, (x >= tight) & (x <= tight), (x - tight) ** 2 <= 0])
    elif twist == "empty":
        u = x - inner
        hypothesis = rng.choice([(u > 0) & (u <= 0), valley(rng, u) < 0, positive(rng, x) <= 0])

    forms = [below < above, ~(above <= below)] if strict else [below <= above, ~(above < below)]
    formula = rng.choice([forms[0], *forms])
    if twist == "empty":
        truth = "empty"
    elif fails_at_tight or fails_elsewhere:
        truth = "false"
    else:
        truth = "undefined" if twist == "pole" else "true"
    return Known(over, formula if hypothesis is None else implies(hypothesis, formula), truth)


def equation(rng, name):
    """An identity, perhaps spoilt by a little, or only near one point."""
    x = variable(name)
    left, right = two_spellings(rng, x)
    tiny = exact(Fraction(1, 10 ** rng.choice([1, 9, 30])))
    blemish = rng.choice([None, None, tiny, tiny * x, maximum(0, tiny - abs(x - exact("2/7")))])
    formula = left + x == x + (right if blemish is None else right + blemish)
    return Known(
        {name: (-1, rng.choice([1, None]))}, formula, "true" if blemish is None else "false"
    )


def statement(rng):
    first, second = (rng.choice([inequality] * 5 + [equation])(rng, name) for name in "xy")
    truths = {first.truth, second.truth}
    over, join = first.over | second.over, rng.random()
    if join < 0.12 and (truths <= {"true", "false"} or truths == {"true", "undefined"}):
        return Known(over, first.formula & second.formula, (truths - {"true"} or {"true"}).pop())
    # Over separate variables, a disjunction holds everywhere only if one side does.
    if join > 0.88 and truths <= {"true", "false"}:
        return Known(over, first.formula | second.formula, max(truths))
    return first
