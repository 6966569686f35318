"""Random statements whose truth is known by construction. No verdict may disagree with it.

`--statements N` sets how many; `tox -e fuzz` runs 10,000.
"""

import random
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

from powerproof.verify import (
    array,
    derivative,
    erf,
    exact,
    exp,
    for_all,
    implies,
    log,
    maximum,
    minimum,
    sqrt,
)
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.rules import Goal
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods import adversary, gather, prover, search, universal
from powerproof.verify.trusted_solvers.steps import confirms

BATCH = 50
ALLOWED = {
    "true": {"proved", "supported", "undecided"},
    "false": {"refuted", "supported", "undecided"},
    "undefined": {"undecided"},
    "empty": {"undecided"},
}


@dataclass
class Known:
    over: dict
    formula: object
    truth: str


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


def margin(rng):
    """By how much a bound is missed. If it is positive, the statement is false."""
    return rng.choice([1, 1, 1, -1]) * Fraction(1, 10 ** rng.choice([1, 2, 4, 6]))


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
    if rng.random() < 0.08:
        return rng.choice([budget, sphere, dip, root, curve])(rng)
    first, second = (rng.choice([inequality] * 5 + [equation])(rng, name) for name in "xy")
    truths = {first.truth, second.truth}
    over, join = first.over | second.over, rng.random()
    if join < 0.12 and (truths <= {"true", "false"} or truths == {"true", "undefined"}):
        return Known(over, first.formula & second.formula, (truths - {"true"} or {"true"}).pop())
    # Over separate variables, a disjunction holds everywhere only if one side does.
    if join > 0.88 and truths <= {"true", "false"}:
        return Known(over, first.formula | second.formula, max(truths))
    return first


def pytest_generate_tests(metafunc):
    metafunc.parametrize("batch", range(-(-metafunc.config.getoption("statements") // BATCH)))


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    """Budgets decide how much is settled, never what is sound."""
    monkeypatch.setattr(universal, "KERNEL_ONLY_WORK", 4_000)
    monkeypatch.setattr(universal, "ARGUMENT_WORK", 8_000)
    monkeypatch.setattr(universal, "SUBDIVISION_WORK", 3_000)
    monkeypatch.setattr(universal, "RLIMIT", 10_000)
    monkeypatch.setattr(search, "EXACT_WORK", 1_000)
    monkeypatch.setattr(adversary, "DIVES", 4)


def test_no_verdict_is_wrong(batch, monkeypatch, record_property):
    seen = Counter()
    for seed in range(batch * BATCH, (batch + 1) * BATCH):
        known = statement(random.Random(seed))
        stated = for_all(known.over, lambda known=known, **_: known.formula)
        finding = judge(stated, gather(stated, seed), confirms)
        assert finding.verdict in ALLOWED[known.truth], (seed, known, finding)
        seen[f"{known.truth}: {finding.verdict}"] += 1

        # The search usually refutes a statement before the prover sees it, so ask the prover too.
        if known.truth in ("false", "undefined"):
            with monkeypatch.context() as patch:
                patch.setattr(prover, "seems_false", lambda formula, box: False)
                unscreened = prover.Prover(budget=6_000, rlimit=10_000, leaf_work=300)
                proof = unscreened.deepening(Goal(stated.domain.box, guarded(stated.formula)), 2)
            assert proof is None, (seed, known, proof)
    record_property("verdicts", dict(seen))
    assert seen["true: proved"] > seen["true: supported"] + seen["true: undecided"]
    assert seen["false: refuted"] > seen["false: supported"] + seen["false: undecided"]
