"""Budgets, spheres, dips, implicit curves and irrational roots, in up to 50 variables."""

from fractions import Fraction

import numpy as np

from known_truth.known import Known, margin
from known_truth.scalars import valley
from powerproof.verify import (
    array,
    erf,
    exact,
    exp,
    implies,
    log,
    sqrt,
)
from powerproof.verify.kernel.terms import variable


def many(rng, ends):
    count = rng.choice([2, 3, 5, 10, 10, 20, 50])
    entries = np.array([variable(f"v[{index}]") for index in range(count)])
    return {"v": array(count, ends)}, entries


def budget(rng):
    """Water-filling, with weights that make the slope 1 at chosen powers and less at idle ones."""
    over, p = many(rng, rng.choice([(0, 1), (0, None)]))
    best = exact([Fraction(max(rng.randint(-30, 96), index == 0), 97) for index in range(len(p))])
    gains = exact([Fraction(rng.randint(1, 40), 4) for _ in p])
    weights = (1 / gains + best) * [Fraction(1, 1 + (power.value == 0)) for power in best]
    spent, limit, offset = p.sum(), best.sum(), margin(rng)
    hypothesis = rng.choice([spent <= limit, spent == limit, (spent <= limit) & (spent >= limit)])
    bound = weights @ log(1 + gains * p) <= weights @ log(1 + gains * best) - offset
    return Known(over, implies(hypothesis, bound), "false" if offset > 0 else "true")


def sphere(rng):
    """Cauchy-Schwarz on a sphere, or on its cut with a plane."""
    over, w = many(rng, rng.choice([(-1, 1), (None, None)]))
    channel, offset = exact(rng.sample(range(-40, 40), len(w))) / 10, margin(rng)
    hypothesis, visible = (w**2).sum() == 1, channel
    if len(w) > 2 and rng.random() < 0.4:
        hypothesis, visible = hypothesis & (w.sum() == 0), channel - channel.sum() / len(w)
    bound = channel @ w <= sqrt(visible @ visible) - offset
    return Known(over, implies(hypothesis, bound), "false" if offset > 0 else "true")


def dip(rng):
    """A sum that is 0 at one point only, whose coordinates lie on several scales."""
    over, v = many(rng, rng.choice([(0, 1000), (0, None)]))
    gains = [Fraction(rng.randint(11, 99), 10 ** rng.randint(0, 3)) for _ in v]
    shape = rng.choice([lambda u: u**2, lambda u: u - log(1 + u / 2) * 2, lambda u: u * erf(u)])
    total, offset = sum(map(shape, v * gains - 1)), margin(rng)
    return Known(over, total >= offset, "false" if offset > 0 else "true")


def rising(rng, x):
    """A term that rises from 0 at x = 0 to more than 2 at x = 3, and has no simple inverse."""
    return rng.choice([exp(x) + x - 1, x + log(1 + x), x * exp(x), x**5 + x, x + erf(x)])


def root(rng):
    """Two sides that cross, or touch, where a rising term reaches a level, if it does."""
    height, level = rising(rng, variable("x")), Fraction(rng.randint(-4, 19) * 2 + 1, 20)
    formula = rng.choice([height != level, valley(rng, height - level) > 0])
    return Known({"x": (0, rng.choice([3, None]))}, formula, "false" if level > 0 else "true")


def curve(rng):
    """On an implicit curve, a gap whose least value is 0, where x reaches a level."""
    x, y, offset = variable("x"), variable("y"), margin(rng)
    height, level = rising(rng, x), Fraction(rng.randint(1, 19), 10)
    formula = implies(height == rising(rng, y), valley(rng, height - level) >= offset)
    over = dict.fromkeys("xy", (0, rng.choice([3, None])))
    return Known(over, formula, "false" if offset > 0 else "true")


def statement(rng):
    return rng.choice([budget, sphere, dip, root, curve])(rng)
