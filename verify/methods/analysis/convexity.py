"""Jensen's inequality, tangent bounds and maxima at corners, all by tangents to convex terms."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from powerproof.verify.kernel.algebra import TooHard, vanishes
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.goals import Goal, within
from powerproof.verify.kernel.intervals import Infinity, Interval
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Node,
    Term,
    exact,
    fold,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.algebraic.reading import unnamed
from powerproof.verify.methods.algebraic.setting import Shown, total
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.analysis.composition import Composition, shapes_in
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_SIZE = 1_500
MAX_SUMMAND_LENGTH = 250
"""In operations, with a shared part counted each time that it is used."""
MAX_SPLITS = 300
MAX_CORNER_VARIABLES = 4
_NEARBY = Interval(fmpq(-10), fmpq(10))


def by_convexity(prover: Proving, goal: Goal) -> Proof | None:
    """A tangent touches its curve, so this is not for strict inequalities."""
    if goal.conclusion.op != "le" or len(ordered(goal.conclusion)) > MAX_SIZE:
        return None
    with suppress(TooHard):
        return _at_a_corner(prover, goal) or _by_tangents(prover, goal)
    return None


def _by_tangents(prover: Proving, goal: Goal) -> Proof | None:
    """Each value of a function gives way to the tangent at another. Algebra has what is left."""
    summands = _curved_summands(goal.gap)
    if len({shapes_in(term)[term] for term in summands}) == len(summands):
        return None
    reading = read(prover, goal)
    if not reading.defines(goal.conclusion):
        return None
    composition, excesses = Composition(reading), []
    signs = {term: composition.sign(weight) for term, weight in summands.items()}
    for term, anchor in _anchored(goal.gap, signs):
        side = signs[term]
        change, excess = composition.rise(term, anchor, side)
        if excess.lemmas:  # One lemma for each summand keeps the identities short.
            above = side * (term - anchor - change)
            lemma = above >= 0, reading.search.closing(excess)
            excesses.append(Shown(side * summands[term] * above, lemmas=(lemma,)))
    if not excesses:
        return None
    rest = goal.gap - total(excesses).term
    left = reading.goal.showing(rest >= 0)
    if _seems_false_nearby(left):
        return None
    if not vanishes(rest):
        cancelled = reading.tactic(rest == 0)  # As it is by weights that are assumed to sum to 1.
        lemma = (rest == 0, cancelled) if cancelled else (left.conclusion, prover.directly)
        excesses.insert(0, Shown(rest, lemmas=(lemma,)))
    return reading.proof(reading.search.closing(total(excesses)))


def _seems_false_nearby(goal: Goal) -> bool:
    """Far from 0 an exponential underflows, and its log would seem to be undefined."""
    limits = (within(variable(name), _NEARBY) for name in sorted(goal.conclusion.free))
    return seems_false(goal.formula, goal.showing(goal.conclusion, *limits).box)


def _curved_summands(gap: Term) -> dict[Term, Term]:
    """The gap's transcendental summands, each with the algebraic factors that multiply it."""
    shapes, found = shapes_in(gap), dict[Term, Term]()
    pending = [(ONE, gap)]
    for _ in range(MAX_SPLITS):
        if not pending:
            return found
        weight, node = pending.pop()
        if shapes[node] is ZERO:
            continue
        a, b = node.args[0], node.args[-1]
        match node.op:
            case "add" | "sub":
                pending += [(weight, a), (weight if node.op == "add" else -weight, b)]
            case "neg" | "named":
                pending.append((-weight if node.op == "neg" else weight, a))
            case "mul" if shapes[a] is ZERO or (shapes[b] is not ZERO and not a.free):
                pending.append((weight * a, b))
            case "mul" | "div" if shapes[b] is ZERO or (shapes[a] is not ZERO and not b.free):
                pending.append((weight * b if node.op == "mul" else weight / b, a))
            case "div" if shapes[a] is ZERO:
                found[1 / b] = found.get(1 / b, ZERO) + weight * a
            case _:
                found[node] = found.get(node, ZERO) + weight
    return {}


def _anchored(gap: Term, signs: dict[Term, int]) -> Iterator[tuple[Term, Term]]:
    """Summands of known sign, each with the one of its shape at which to take the tangent.

    That is the mean in Jensen's inequality, and the point of contact in a tangent bound. In both,
    its variables occur more often than those of the other points.
    """
    nodes, uses = ordered(gap), Counter[Node]([gap])
    for node in reversed(nodes):
        for arg in node.args:
            uses[arg] += uses[node]
    lengths = {term: fold(term, lambda _, parts: 1 + sum(parts))[term] for term in signs}
    terms = [term for term in signs if lengths[term] <= MAX_SUMMAND_LENGTH]
    shape = {term: shapes_in(term)[term] for term in terms}
    reach = {term: sum(uses[variable(name)] for name in term.free) for term in terms}
    for term in (term for term in terms if signs[term]):
        alike = (each for each in terms if shape[each] is shape[term])
        anchors = [a for a in alike if signs[a] != signs[term] and reach[a] > reach[term]]
        if anchors:
            yield term, min(anchors, key=partial(_distance, nodes, term))


def _distance(nodes: tuple[Node, ...], term: Term, anchor: Term) -> tuple[int, int]:
    """Terms are close if they share variables, or if a small part has variables of each."""
    own, other = term.free - anchor.free, anchor.free - term.free
    joining = (len(node.free) for node in nodes if node.free & own and node.free & other)
    return -len(term.free & anchor.free), min(joining, default=0)


def _at_a_corner(prover: Proving, goal: Goal) -> Proof | None:
    """For f <= maximum(...) or f >= minimum(...). The signs of f's slopes choose the corner."""
    small, large = map(unnamed, goal.conclusion.args)
    side, function, extreme = (1, small, large) if large.op == "max" else (-1, large, small)
    if extreme.op != ("max" if side > 0 else "min"):
        return None
    if sum(node.op == extreme.op for node in ordered(extreme)) > 2**MAX_CORNER_VARIABLES:
        return None
    ends = {name: _ends(goal, name) for name in sorted(function.free - extreme.free)}
    if not 0 < len(ends) <= MAX_CORNER_VARIABLES or any(len(two) < 2 for two in ends.values()):
        return None
    reading = read(prover, goal)
    slopes = {name: derivative(function, variable(name)).args[1] for name in ends}
    if not all(map(reading.defines, (goal.conclusion, *slopes.values()))):
        return None

    def choosing(case: Goal, corner: dict[str, Term]) -> Proof | None:
        if name := next((name for name in ends if name not in corner), None):
            tactics = (partial(choosing, corner=corner | {name: end}) for end in ends[name])
            return prover.by(["cases", side * slopes[name] < 0], case, *tactics)
        there = substitute(function, corner)
        steps = [side * slopes[name] * (end - variable(name)) for name, end in corner.items()]
        above = side * (there - function) - sum(steps)
        beyond = _beyond(prover, extreme, there, side)
        if beyond is None:
            return None
        tangent = Shown(above, lemmas=((above >= 0, partial(_tangent_bound, prover)),))
        return reading.search.closing(total([tangent, *map(Shown, steps), beyond]))(case)

    return reading.proof(partial(choosing, corner={}))


def _tangent_bound(prover: Proving, goal: Goal) -> Proof | None:
    if _seems_false_nearby(goal):
        return None
    return _by_tangents(prover, goal) or prover.prove(goal, 1)


def _ends(goal: Goal, name: str) -> list[Term]:
    """The variable's lower and upper bounds, from a hypothesis or else from its range."""
    x, found = variable(name), []
    for place, end in enumerate(goal.box[name]):
        compared = (h.args for h in goal.hypotheses if h.op in ("lt", "le"))
        bounds = [sides[place] for sides in compared if sides[1 - place] is x]
        bounds += [] if isinstance(end, Infinity) else [exact(end)]
        found += sorted(bounds, key=lambda bound: not bound.free)[:1]
    return found


def _beyond(prover: Proving, extreme: Term, value: Term, side: int) -> Shown | None:
    """How far a maximum is above the value, or a minimum below it, if it is among its operands."""
    extreme = unnamed(extreme)
    if extreme.op != ("max" if side > 0 else "min"):
        return Shown(ZERO) if vanishes(extreme - value) else None
    for operand in extreme.args:
        if inner := _beyond(prover, operand, value, side):
            small, large = (operand, extreme)[::side]
            return inner + Shown(
                large - small, lemmas=((small <= large, _by_kink(prover, extreme)),)
            )
    return None


def _by_kink(prover: Proving, extreme: Term) -> Tactic:
    def branch(goal: Goal) -> Proof | None:
        return prover.evident(goal) or prover.by(["factor", "1", "0"], goal)

    return lambda goal: prover.by(["kink", extreme], goal, branch)
