"""The last part of Jensen's inequality: a convex term lies above its tangent at the mean."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, Term, substitute, variable
from powerproof.verify.methods.averages.integrating import side_condition
from powerproof.verify.methods.averages.symbols import Symbols, Unsolved
from powerproof.verify.methods.tactics import Proof, Proving, Tactic


def by_tangents(
    prover: Proving, goal: Goal, means: Sequence[tuple[str, Term]], depth: int
) -> Proof | None:
    """By the curvature in each variable at whose mean the gap is flat, or else by any means."""
    if means and goal.conclusion.op in ("lt", "le") and not prover.evident(goal):
        name, mean = means[-1]
        rest = partial(by_tangents, prover, means=means[:-1], depth=depth)
        slope = derivative(goal.gap, variable(name)).args[1]
        if name not in slope.free or not vanishes(substitute(slope, {name: mean})):
            return rest(goal)
        curvature = partial(_signed, prover, depth=min(depth, 1))
        rising = partial(
            _from_the_mean, prover, name, mean, partial(_signed, prover, depth=0), curvature
        )
        if proof := _from_the_mean(prover, name, mean, rest, rising, goal):
            return proof
    return prover.prove(goal, depth)


def _from_the_mean(
    prover: Proving, name: str, mean: Term, there: Tactic, slope: Tactic, goal: Goal
) -> Proof | None:
    low, high = goal.box[name]
    sides = "<" * (low < mean.value) + ">" * (mean.value < high)
    side = partial(side_condition, prover)
    above, below = (slope if each in sides else side for each in "><")
    step = ["monotone", name, mean, sides, goal.conclusion.op == "lt"]
    return prover.by(step, goal, side, there, above, below, side, screen=True)


def _signed(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """In factors, a second derivative often has an evident sign."""
    with suppress(Unsolved):
        symbols, side = Symbols(), partial(side_condition, prover)
        form = symbols.term(symbols.cancelled(symbols.of(goal.gap)))
        if proof := prover.by(["factor", ONE, form], goal, side, side, prover.evident):
            return proof
    return prover.prove(goal, depth)
