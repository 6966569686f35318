"""The strategies that the prover calls."""

from contextlib import suppress
from functools import partial

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import OPERATORS, RELATIONS, Formula, Term, ordered
from powerproof.verify.methods.algebraic import (
    changes,
    logs,
    monomials,
    pairs,
    roots,
    splits,
    symmetry,
)
from powerproof.verify.methods.algebraic.reading import Reading
from powerproof.verify.methods.algebraic.search import Move, Search
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

_READING_WORK = 10
EXACT_MOVES = (
    changes.absorb_bounds,
    changes.find_zeros,
    changes.reduce_roots,
    changes.cancel_equation,
)
MOVES: tuple[Move, ...] = (
    splits.multiple_of_a_fact,
    splits.factorise,
    splits.without_a_positive_term,
    splits.without_facts,
    partial(pairs.cover_by_pairs, long=True),
    splits.part_by_part,
    changes.exclude_zero,
    partial(roots.raise_to_a_power, sizes=range(4)),
    roots.bound_each_root,
    partial(roots.raise_to_a_power, sizes=range(4, 6)),
    monomials.take_roots,
    symmetry.homogenise,
    changes.eliminate,
    changes.use_slack,
    changes.rationalise,
    splits.few_squares,
    partial(pairs.cover_by_pairs, long=False),
    symmetry.put_in_order,
    splits.complete_the_square,
    splits.many_squares,
    splits.multiplied,
)


def read(prover: Proving, goal: Goal) -> Reading:
    """The search may spend most of the budget. The rest is for writing its result as a proof."""
    if any(isinstance(node, Term) and node.op not in OPERATORS for node in ordered(goal.formula)):
        raise TooHard
    prover.budget -= _READING_WORK * len(ordered(goal.formula))
    return Reading(Search(prover, EXACT_MOVES, MOVES, prover.budget * 2 // 3), goal)


def by_algebra(prover: Proving, goal: Goal) -> Proof | None:
    conclusion = goal.conclusion
    if conclusion.op != "defined" and conclusion.op not in RELATIONS:
        return None
    with suppress(TooHard):
        reading = read(prover, goal)
        prover.unshown[conclusion] = reading.lacking(conclusion)
        if prover.unshown[conclusion] is not None:
            return None
        if conclusion.op == "defined":
            return reading.proof(prover.evident)
        return reading.proof(_comparing(reading, conclusion))
    return None


def _comparing(reading: Reading, comparison: Formula) -> Tactic | None:
    tactic = reading.tactic(comparison)
    if comparison.op != "ne":
        tactic = tactic or logs.merging_logs(reading, comparison)
    if comparison.op in ("lt", "le"):
        return tactic or logs.with_a_tangent(reading, comparison)
    if comparison.op == "eq" and not tactic and reading.setting.roots:
        left, right = comparison.args
        below = reading.tactic(left <= right)
        above = below and reading.tactic(right <= left)
        if below and above:
            prover, lemmas = reading.search.prover, [(left <= right, below), (right <= left, above)]
            return lambda goal: prover.having(lemmas, goal, prover.evident)
    return tactic
