"""Random instances that meet Assumptions 1-4 by construction, and exact tests of (10) on them."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from powerproof.numerics.duality.exact.cells import (
    Affine,
    CellProblem,
    PolicyClass,
    Vector,
    universality,
)
from powerproof.numerics.duality.formulas import interference_performance
from powerproof.numerics.strategies import rayleigh_channels
from powerproof.verify import Stated, holds_on

CELLS = (
    "non-atomic h, f rational and constant in h on up to 4 cells, up to 9 actions, "
    "piecewise linear g0, linear g, binned classes"
)


@dataclass(frozen=True)
class Instance:
    problem: CellProblem
    policies: PolicyClass
    slater_x: Vector
    slater_margin: Fraction
    """x0 and s of (8), for a policy inside the class."""


@st.composite
def arbitrary_instances(draw: st.DrawFn) -> Instance:
    """f takes unrelated values on each cell and action, so it is far from concave."""
    cells, size = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    actions = _grid(*draw(st.sampled_from([(1, 2), (1, 4), (2, 2), (3, 2)])))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    values = rng.integers(-4, 5, (cells, len(actions), size))
    return _completed(draw, actions, tuple(tuple(map(tuple, f)) for f in values.tolist()))


@st.composite
def fading_instances(draw: st.DrawFn) -> Instance:
    """Each cell has Rayleigh gains. f is the rates, to three decimals, and minus the power."""
    gains = draw(rayleigh_channels(users=(1, 2), samples=(2, 4)))
    actions = _grid(gains.shape[-1], 3)
    rates, spent = interference_performance(np.array(actions, dtype=float), gains[:, None])
    performance: tuple[tuple[Vector, ...], ...] = tuple(
        tuple(
            (*(Fraction(round(1000 * rate), 1000) for rate in links), int(power))
            for links, power in zip(cell, spent, strict=True)
        )
        for cell in rates
    )
    return _completed(draw, actions, performance)


def on_instances(test: Callable[[Instance], bool | list[bool]], examples: int) -> dict[str, Stated]:
    """The test, on both kinds of instance."""
    kinds = {"arbitrary f": arbitrary_instances(), "Rayleigh channels": fading_instances()}
    return {
        name: holds_on(instances, test, examples=examples, scope=CELLS)
        for name, instances in kinds.items()
    }


def bounds_hold(instance: Instance, allowance: Fraction = Fraction(1)) -> dict[str, bool]:
    """Both sides of the repaired (10), with three readings of epsilon."""
    problem, policies = instance.problem, instance.policies
    best, mixed = problem.time_sharing(problem.all_policies), problem.time_sharing(policies)
    dual = problem.dual_function(policies, mixed.prices, mixed.mu)
    allowed, m = [problem.actions[a] for a in policies.allowed], len(problem.actions[0])
    errors = {
        "m times the sup-norm": m * universality(problem.actions, allowed, max),
        "the 1-norm": universality(problem.actions, allowed, sum),
        "the error at one optimal policy": problem.error_at(best, policies, sum),
    }
    per_error = allowance * sum(mixed.prices) * problem.lipschitz()
    return {
        "the multipliers are optimal": dual == mixed.value,
        "the upper side": dual <= best.value,
        **{name: best.value - per_error * error <= dual for name, error in errors.items()},
    }


def _grid(resources: int, levels: int) -> tuple[Vector, ...]:
    return tuple(itertools.product(range(levels), repeat=resources))


def _completed(
    draw: st.DrawFn, actions: tuple[Vector, ...], performance: tuple[tuple[Vector, ...], ...]
) -> Instance:
    """Draw a class, then a Slater point inside it, then g0, g and X around that point."""
    cells, size = len(performance), len(performance[0][0])

    def integers(count: int, low: int, high: int) -> tuple[int, ...]:
        return draw(st.tuples(*[st.integers(low, high)] * count))

    weights, labels = integers(cells, 1, 5), integers(cells, 0, 2)
    masses = tuple(Fraction(weight, sum(weights)) for weight in weights)
    bins = tuple(tuple(c for c in range(cells) if labels[c] == bin_) for bin_ in sorted({*labels}))
    excluded = draw(st.sets(st.integers(0, len(actions) - 1), max_size=len(actions) - 1))
    allowed = tuple(a for a in range(len(actions)) if a not in excluded)

    chosen = {label: draw(st.sampled_from(allowed)) for label in sorted({*labels})}
    margin = Fraction(draw(st.integers(1, 8)), 8)
    x0 = tuple(
        sum(masses[c] * performance[c][chosen[labels[c]]][i] for c in range(cells)) - margin
        for i in range(size)
    )

    def through(slope: Vector, height: int) -> Affine:
        return Affine(slope, Fraction(height, 4) - Affine(slope)(x0))

    utility = tuple(
        through(tuple(3 - s for s in integers(size, 0, 3)), draw(st.integers(0, 12)))
        for _ in range(draw(st.integers(1, 3)))
    )
    constraints = tuple(
        through(integers(size, -1, 2), draw(st.integers(1, 8)))
        for _ in range(draw(st.integers(0, 2)))
    )
    low = tuple(x - room for x, room in zip(x0, integers(size, 0, 2), strict=True))
    high = tuple(x + 9 - less for x, less in zip(x0, integers(size, 0, 8), strict=True))
    problem = CellProblem(masses, actions, performance, utility, constraints, low, high)
    return Instance(problem, PolicyClass(bins, allowed), x0, margin)
