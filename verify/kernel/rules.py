"""The rules of proof. Each step of a proof replaces the first open goal by its premises."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from powerproof.verify.kernel import lemmas, models, series, signs
from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.averages import steps as averages
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.encoding import Rejected, decode_rational
from powerproof.verify.kernel.goals import Goal, read_formula, read_term, within
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    RELATIONS,
    ZERO,
    Formula,
    Term,
    UnknownOperator,
    any_of,
    defined,
    exact,
    substitute,
    variable,
)
from powerproof.verify.kernel.truth import truth_at, truth_on

SOLVERS = frozenset({"z3", "sympy"})
"""Steps that the kernel cannot re-check. A proof that uses one is labelled solver-trusted."""
Solvers: TypeAlias = Callable[[str, Goal], bool]
"""Runs the solver of that name, and tells whether it closes the goal."""


def no_solvers(solver: str, goal: Goal) -> bool:
    return False


def check_proof(goal: Goal, steps: Any, solvers: Solvers = no_solvers) -> None:
    if not isinstance(steps, list):
        raise Rejected("a proof is not a list of steps")
    open_goals = [goal]
    for step in steps:
        if not open_goals:
            raise Rejected("the proof goes on after its last goal")
        goal = open_goals.pop()
        try:
            open_goals.extend(reversed(premises(goal, step)))
        except (StatementError, UnknownOperator):
            raise Rejected("a proof step cannot handle a term of its goal") from None
        if step[0] in SOLVERS and not solvers(step[0], goal):
            raise Rejected(f"{step[0]} does not confirm the step that cites it")
    if open_goals:
        raise Rejected("the proof leaves goals open")


def premises(goal: Goal, step: Any) -> list[Goal]:
    """Goals that together imply `goal`."""
    op, args = goal.conclusion.op, goal.conclusion.args
    match step:
        case ["ball"] if truth_on(goal.formula, goal.box) is True:
            return []
        case ["mean value"] if truth_on(goal.formula, goal.box, mean_value=True) is True:
            return []
        case ["model", int(degree)] if models.shows(goal, degree):
            return []
        case ["exact"] if not goal.formula.free and truth_at(goal.formula, {}) is True:
            return []
        case ["signs"] if signs.evident(goal):
            return []
        case ["z3"]:
            return []
        case ["sympy"] if op in ("eq", "le"):
            return [goal.showing(defined(goal.gap))]
        case ["assume"] if op == "implies":
            return [goal.showing(args[1], args[0])]
        case ["each"] if op == "and":
            return [goal.showing(arg) for arg in args]
        case ["choose", int(index)] if op == "or" and 0 <= index < len(args):
            return [goal.showing(args[index], *(~arg for arg in args if arg is not args[index]))]
        case ["split", str(name), cut] if name in goal.box:
            (low, high), middle = goal.box[name], decode_rational(cut)
            if low <= middle <= high:
                return [goal.on(name, low, middle), goal.on(name, middle, high)]
        case ["invert", str(name)] if name in goal.box:
            return _invert(goal, name)
        case ["substitute", int(index)] if 0 <= index < len(goal.hypotheses):
            return _substitute(goal, index)
        case ["factor", scale, rest] if op in RELATIONS:
            return _factor(goal, read_term(goal, scale), read_term(goal, rest))
        case ["monotone", str(name), anchor, ("<" | ">" | "<>") as sides, bool(strictly)] if (
            op in ("lt", "le") and name in goal.box
        ):
            return _monotone(goal, name, read_term(goal, anchor), sides, strictly)
        case [("concave" | "ends") as rule, str(name)] if op in ("lt", "le") and name in goal.box:
            return _least_at_an_end(goal, name, by_curvature=rule == "concave")
        case ["log of sides"] if op in RELATIONS:  # Where both are defined, logs keep the order.
            return [goal.showing(Formula(op, args[0].log(), args[1].log()))]
        case ["series", str(name), centre, int(root), int(order)] if name in goal.box:
            return series.around(goal, name, read_term(goal, centre), root, order)
        case ["limit", str(name), (">" | "<") as side, int(root), int(order)] if (
            op in ("lt", "le") and name in goal.box
        ):
            return series.limit(goal, name, 1 if side == ">" else -1, root, order)
        case [str(rule), *_] if rule in averages.RULES:
            return averages.premises(goal, step)
        case ["have", lemma]:
            return lemmas.have(goal, read_formula(goal, lemma))
        case ["cases", condition]:
            return lemmas.cases(goal, read_formula(goal, condition))
        case ["either", int(index)]:
            return lemmas.either(goal, index)
        case ["keep", list(indices)]:
            return lemmas.keep(goal, indices)
        case ["name", str(name), term]:
            return lemmas.name(goal, name, read_term(goal, term))
        case ["rewrite", old, new]:
            return lemmas.rewrite(goal, read_term(goal, old), read_term(goal, new))
        case ["kink", term]:
            return lemmas.kink(goal, read_term(goal, term))
    raise Rejected("a proof step does not apply to its goal")


def _invert(goal: Goal, name: str) -> list[Goal]:
    """Change variable to 1/x, which makes a range that excludes 0 bounded."""
    low, high = goal.box[name]
    if not (low > 0 or high < 0):
        raise Rejected("a range that holds 0 cannot be inverted")
    x = variable(name)
    ends = [ZERO.value if end in (BELOW, ABOVE) else 1 / end for end in (high, low)]
    inverted = goal.at(name, 1 / x).on(name, *ends)
    return [inverted.showing(inverted.conclusion, x != 0)]


def _substitute(goal: Goal, index: int) -> list[Goal]:
    """Use a hypothesis x == t to remove x."""
    equation = goal.hypotheses[index]
    for x, value in (equation.args, equation.args[::-1]) if equation.op == "eq" else ():
        if x.op == "var" and x.value not in value.free:
            others = replace(
                goal, hypotheses=goal.hypotheses[:index] + goal.hypotheses[index + 1 :]
            )
            reduced = others.at(x.value, value)
            return [
                others.showing(defined(value)),
                reduced.showing(reduced.conclusion, within(value, goal.box[x.value])),
            ]
    raise Rejected("the hypothesis does not give a variable's value")


def _factor(goal: Goal, scale: Term, rest: Term) -> list[Goal]:
    """If gap = scale * rest and scale > 0, then the gap has the sign of the rest."""
    if not vanishes(goal.gap - scale * rest):
        raise Rejected("a factorisation is not an identity")
    return [
        goal.showing(defined(goal.gap)),
        goal.showing(scale > 0),
        goal.showing(Formula(goal.conclusion.op, ZERO, rest)),
    ]


def _monotone(goal: Goal, name: str, anchor: Term, sides: str, strictly: bool) -> list[Goal]:
    """The gap is least at x = anchor, because it rises from there towards each side given.

    Terms are continuous where they are defined, so the slope is needed only strictly between the
    anchor and the ends of the range. If it is strict, the gap may be 0 at the anchor itself.
    """
    if name in anchor.free:
        raise Rejected("an anchor depends on its own variable")
    x, line, gap = variable(name), goal.along(name), goal.gap
    slope, interior = derivative(gap, x), within(x, goal.box[name], "lt")
    rises = "lt" if strictly else "le"
    at_anchor = Formula("le" if strictly else goal.conclusion.op, ZERO, gap)
    return [
        line.showing(defined(anchor) & within(anchor, goal.box[name])),
        line.showing(at_anchor).at(name, anchor),
        line.showing(Formula(rises, ZERO, slope), interior, x > anchor)
        if ">" in sides
        else goal.showing(x <= anchor),
        line.showing(Formula(rises, slope, ZERO), interior, x < anchor)
        if "<" in sides
        else goal.showing(x >= anchor),
        goal.showing(defined(gap)),
        *([goal.at(name, anchor)] if strictly else []),
    ]


def _least_at_an_end(goal: Goal, name: str, *, by_curvature: bool) -> list[Goal]:
    """The gap is least at an end of x's range: because it is concave, or as a goal of its own."""
    if not goal.box[name].bounded:
        raise Rejected("the range has no two ends")
    x, line, gap = variable(name), goal.along(name), goal.gap
    ends = [exact(end) for end in goal.box[name]]
    if by_curvature:
        curvature = derivative(derivative(gap, x), x)
        least = line.showing(curvature <= 0, within(x, goal.box[name], "lt"))
    else:
        least = goal.showing(any_of(substitute(gap, {name: end}) <= gap for end in ends))
    return [least, *(line.at(name, end) for end in ends)]
