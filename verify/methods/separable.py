"""The tangent-line method, for a sum of terms in one variable each under a single constraint.

With the right multiplier of the constraint, each term is least where all the variables are equal.
"""

from contextlib import suppress

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, exact, substitute, variable
from powerproof.verify.methods.algebraic.polynomials import grouped, summands_of, summed
from powerproof.verify.methods.algebraic.reading import Reading
from powerproof.verify.methods.algebraic.setting import Lemma, Shown
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.algebraic.symmetry import diagonal_tie
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_VARIABLES = 12
_DEPTH = 2


def by_tangent_lines(prover: Proving, goal: Goal) -> Proof | None:
    names = goal.conclusion.free
    if goal.conclusion.op != "le" or not 2 <= len(names) <= MAX_VARIABLES:
        return None
    constraints = [h for h in goal.hypotheses if h.op in ("eq", "le") and h.free == names]
    if not constraints or not (summands := _separated(goal.gap)):
        return None
    with suppress(TooHard), prover.sparing():
        reading = read(prover, goal)
        for constraint in constraints if reading.defines(goal.conclusion) else ():
            if tactic := _with_multiplier(reading, summands, constraint):
                return reading.proof(tactic)
    return None


def _with_multiplier(
    reading: Reading, summands: dict[str, Term], constraint: Formula
) -> Tactic | None:
    slack, names = constraint.args[1] - constraint.args[0], sorted(constraint.free)
    if not constraint.total:
        return None
    tie = exact(diagonal_tie(grouped(reading.ratio(slack).top, sum)))
    if not (parts := _separated(slack)) and constraint.op == "eq":
        product = next((a for a, b in (constraint.args, constraint.args[::-1]) if b is ONE), None)
        if product is None:
            return None
        slack, parts = product.log(), {name: variable(name).log() for name in names}
    if not parts:
        return None
    point, first = dict.fromkeys(names, tie), variable(names[0])
    slopes = (derivative(each[names[0]], first).args[1] for each in (summands, parts))
    multiplier = substitute(next(slopes) / next(slopes), point)
    bounds = [variable(name) <= tie * len(names) for name in names]
    found = ((bound, reading.tactic(bound)) for bound in bounds)
    lemmas: list[Lemma] = [(bound, tactic) for bound, tactic in found if tactic]
    ranged = reading.goal.showing(reading.goal.conclusion, *dict(lemmas))

    rises = []
    for name in names:
        term = summands[name] - multiplier * parts[name]
        rises.append(term - substitute(term, point))
        own = [h for h in ranged.hypotheses if h.free == {name}]
        alone = Goal(ranged.box, rises[-1] >= 0, tuple(own))
        if seems_false(alone.formula, alone.box):
            return None
        lemmas.append((alone.conclusion, _alone(reading.search.prover, _DEPTH)))
    least = substitute(reading.goal.gap - multiplier * slack, point)
    lemmas += [
        (each >= 0, reading.search.prover.at_depth(0)) for each in (least, multiplier * slack)
    ]
    whole = Shown(summed([*rises, least, multiplier * slack]), lemmas=tuple(lemmas))
    return reading.search.closing(whole)


def _alone(prover: Proving, depth: int) -> Tactic:
    def tactic(goal: Goal) -> Proof | None:
        kept = [at for at, each in enumerate(goal.hypotheses) if each.free <= goal.conclusion.free]
        return prover.by(["keep", kept], goal, prover.at_depth(depth))

    return tactic


def _separated(term: Term) -> dict[str, Term] | None:
    """The part of the sum in each variable. None if some summand has two."""
    parts = dict.fromkeys(term.free, ZERO)
    for summand in summands_of(term):
        if len(summand.free) > 1:
            return None
        for name in summand.free:
            parts[name] += summand
    return parts
