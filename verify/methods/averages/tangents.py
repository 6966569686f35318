"""The last part of Jensen's inequality: a convex term lies above its tangent at the mean."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.averages.moments import slope_of
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, Term, ordered, substitute, variable
from powerproof.verify.methods.averages.integrating import new_name, side_condition
from powerproof.verify.methods.averages.slopes import put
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


def through_one_term(prover: Proving, goal: Goal, random: set[str], depth: int) -> Proof | None:
    """If the random variables enter only through one curved term, with a variable for that."""
    if goal.conclusion.op not in ("lt", "le"):
        return None
    name = new_name(goal, "t")
    terms = (node for node in ordered(goal.gap)[:-1] if isinstance(node, Term))
    parts = (w for w in terms if any(slope_of(w, u) is None for u in random))
    covering = (w for w in parts if random.isdisjoint(put(variable(name), w, goal.gap).free))
    if (w := next(covering, None)) is None:
        return None

    def without_equation(named: Goal) -> Proof | None:
        kept = [i for i, each in enumerate(named.hypotheses) if random.isdisjoint(each.free)]
        return prover.by(["keep", kept], named, prover.at_depth(depth), screen=True)

    signs = [sign for sign in (w > 0, w >= 0) if prover.evident(goal.showing(sign))]
    side = partial(side_condition, prover)
    return prover.having(
        [(sign, prover.evident) for sign in signs[:1]],
        goal,
        lambda rest: prover.by(["name", name, w], rest, side, without_equation),
    )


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
