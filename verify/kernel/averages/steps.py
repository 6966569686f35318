"""The three rules about averages: that one exists, its closed form, and comparison.

Each argument is about one point of the box at which no hypothesis is false. It brings in a new
variable u with the standard law, in terms of which `standardised` writes the integrand.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import Any

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.averages.integrals import Antiderivative, as_expectation
from powerproof.verify.kernel.averages.laws import STANDARD
from powerproof.verify.kernel.averages.moments import Moments
from powerproof.verify.kernel.averages.nodes import law_of, standardised
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal, read_term, within
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    ZERO,
    Formula,
    Term,
    all_of,
    any_of,
    defined,
    ordered,
    variable,
)

RULES = ("integrable", "integrate", "average")
MAX_EVENTS = 5
_OPPOSITES = {"lt": "le", "le": "lt", "eq": "ne", "ne": "eq"}


def premises(goal: Goal, step: Any) -> list[Goal]:
    op, args = goal.conclusion.op, goal.conclusion.args
    try:
        match step:
            case ["integrable", str(name), bool(closed)] if op == "defined":
                return _integrable(goal, _average(args[0]), name, closed)
            case ["integrate", str(name), list(cuts), list(pieces)] if op == "eq":
                return _integrate(goal, name, [read_term(goal, cut) for cut in cuts], pieces)
            case ["average", str(name), list(pairs), rest, strict] if op in ("lt", "le", "eq"):
                return _compare(goal, name, _weights(goal, pairs), read_term(goal, rest), strict)
    except (RecursionError, StatementError):
        raise Rejected("an integrand is nested too deeply, or has no derivative") from None
    raise Rejected("a proof step does not apply to its goal")


def on_support(goal: Goal, name: str, law: str, *, almost: bool = True) -> Goal:
    """With a new variable inside the support. `almost` also leaves out 0, which has no weight."""
    if name in goal.box or not name.startswith("$"):
        raise Rejected("a new variable needs a new name that starts with $")
    u, support = variable(name), STANDARD[law].support
    inside = u != 0 if law == "normal" and almost else within(u, support, "lt")
    return goal.on(name, *support).showing(goal.conclusion, inside)


def denied(formula: Formula) -> Formula:
    """The negation, moved inwards. It is true, false or undefined just where ~formula is."""
    match formula.op, formula.args:
        case "not", (inner,):
            return inner  # type: ignore[no-any-return]
        case "implies", (hypothesis, conclusion):
            return all_of([hypothesis, denied(conclusion)])
        case "and" | "or", parts:
            return (any_of if formula.op == "and" else all_of)(map(denied, parts))
    return Formula(_OPPOSITES[formula.op], *formula.args[::-1])


def _average(term: Term) -> Term:
    if term.op not in AVERAGES:
        raise Rejected("the term is not an expectation or a probability")
    return term


def _integrable(goal: Goal, node: Term, name: str, closed: bool) -> list[Goal]:
    """The law is valid, and the integrand is defined almost everywhere and has a finite mean.

    With `closed` it is defined on all of [0, 1] instead, and so is continuous and bounded.
    """
    law, u = law_of(node), variable(name)
    body, inside = standardised(node, u), on_support(goal, name, law.kind)
    stated = goal.showing(all_of([*map(defined, node.args), law.valid]))
    if isinstance(body, Formula):
        sides = (side for part in ordered(body) if part.op in RELATIONS for side in part.args)
        return [stated, inside.showing(all_of(map(defined, sides)))]
    if not closed:
        return [stated, inside.showing(defined(body)), _finite(inside, name, law.kind, body)]
    if law.kind != "uniform" or node.value.nesting > 1:
        raise Rejected("the integrand need not be bounded")
    return [stated, goal.on(name, *STANDARD["uniform"].support).showing(defined(body))]


def _finite(goal: Goal, name: str, law: str, term: Term) -> Goal:
    moments = Moments(name, law)
    condition = moments.finite(term, Fraction(1))
    for inner, inner_law in list(moments.laws.items())[1:]:
        goal = on_support(goal, inner, inner_law)
    return goal.showing(condition)


def _integrate(goal: Goal, name: str, cuts: list[Term], pieces: list[Any]) -> list[Goal]:
    """An average that exists is the sum of its parts between cuts, which rise within the support.

    On each piece an event holds or fails throughout. An integrand has an antiderivative there, or
    equals a term whose integral is left as another expectation.
    """
    node, u = _average(goal.conclusion.args[0]), variable(name)
    kind, body = node.value.law, standardised(node, u)
    law, inside = STANDARD[kind], on_support(goal, name, kind, almost=False)
    read = partial(read_term, goal.on(name, *law.support))
    spans = list(pairwise([law.ends[0], *cuts, law.ends[1]]))
    if len(pieces) != len(spans):
        raise Rejected("there is not one piece more than there are cuts")
    rising = [a <= b for a, b in spans if a is not None and b is not None]
    on_pieces, total = [], ZERO
    needed = [goal.showing(defined(node)), goal.showing(all_of([*map(defined, cuts), *rising]))]
    for index, ((a, b), piece) in enumerate(zip(spans, pieces, strict=True)):
        between = [cut < u for cut in cuts[:index]] + [u < cut for cut in cuts[index:]]
        there = inside.showing(inside.conclusion, *between)
        match piece:
            case bool(holds) if isinstance(body, Formula):
                on_pieces.append(there.showing(body if holds else denied(body)))
                total += law.between(a, b) if holds else ZERO
            case [equal] if isinstance(body, Term):
                equal = read(equal)
                on_pieces.append(there.showing(body == equal))
                total += as_expectation(equal * law.density(u), u, a, b)
            case [fading, rest] if isinstance(body, Term):
                found = Antiderivative(kind, u, read(fading), read(rest))
                value, conditions, tails = found.across(a, b, first=index == 0)
                on_pieces.append(there.showing(derivative(found.whole, u) == body * law.density(u)))
                needed += map(goal.showing, conditions)
                for tail in tails:
                    beyond = there.showing(there.conclusion, tail)
                    needed.append(_finite(beyond, name, kind, found.fading))
                total += value
            case _:
                raise Rejected("a piece of an integral is malformed")
    return [*on_pieces, *needed, goal.showing(total == goal.conclusion.args[1])]


def _weights(goal: Goal, pairs: list[Any]) -> list[tuple[Term, Term]]:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise Rejected("a weighted average is malformed")
    return [(read_term(goal, weight), _average(read_term(goal, node))) for weight, node in pairs]


def _compare(
    goal: Goal, name: str, weighted: list[tuple[Term, Term]], rest: Term, strict: Any
) -> list[Goal]:
    """If gap = rest + sum of c E[f], it is the mean of rest + sum of c f, and has that term's sign.

    The averages must exist and share a standard law. A probability is the mean of an indicator,
    whose two values give two cases. Neither c nor the rest is random, though they may hold
    averages. For a strict inequality the term must also be positive on one side of a point inside
    the support.
    """
    laws = {node.value.law for _, node in weighted}
    events = sum(node.op == "probability" for _, node in weighted)
    if len(laws) != 1 or events > MAX_EVENTS:
        raise Rejected("the averages have different laws, or too many events")
    if not vanishes(goal.gap - sum((weight * node for weight, node in weighted), start=rest)):
        raise Rejected("the gap is not that sum of averages")
    law, u, op = laws.pop(), variable(name), goal.conclusion.op
    inside = on_support(goal, name, law)
    terms = [goal.gap, *(term for pair in weighted for term in pair)]
    needed = [goal.showing(all_of(map(defined, terms)))]
    needed += _pointwise(inside, u, weighted, rest, "eq" if op == "eq" else "le")
    match op, strict:
        case "lt", [("<" | ">") as side, data]:
            border = read_term(goal, data)
            beyond = inside.showing(inside.conclusion, u < border if side == "<" else u > border)
            needed.append(
                goal.showing(defined(border) & within(border, STANDARD[law].support, "lt"))
            )
            needed += _pointwise(beyond, u, weighted, rest, "lt")
        case "lt", _:
            raise Rejected("a strict comparison does not say where it is strict")
    return needed


def _pointwise(
    goal: Goal, u: Term, weighted: list[tuple[Term, Term]], rest: Term, op: str
) -> Iterator[Goal]:
    def cases(weight: Term, body: Any) -> list[tuple[Term, list[Formula]]]:
        if isinstance(body, Formula):
            return [(weight, [body]), (ZERO, [denied(body)])]
        return [(weight * body, [])]

    for case in product(*(cases(weight, standardised(node, u)) for weight, node in weighted)):
        total = sum((term for term, _ in case), start=rest)
        yield goal.showing(Formula(op, ZERO, total), *(event for _, said in case for event in said))
