"""Rules that only rearrange a goal. With them a method can bring in any lemma that it can prove.

Each argument for soundness is about one point of the box, at which no hypothesis is false.
"""

from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.terms import Formula, Node, Term, apply, defined, fold, variable


def have(goal: Goal, lemma: Formula) -> list[Goal]:
    """The lemma is true there, so assuming it excuses nothing."""
    return [goal.showing(lemma), goal.showing(goal.conclusion, lemma)]


def cases(goal: Goal, condition: Formula) -> list[Goal]:
    """The condition and its negation are not both false, even where it is undefined."""
    return [goal.showing(goal.conclusion, case) for case in (condition, ~condition)]


def either(goal: Goal, index: int) -> list[Goal]:
    """If `a or b` is not false, then one of the two is not."""
    if not (0 <= index < len(goal.hypotheses) and goal.hypotheses[index].op == "or"):
        raise Rejected("the hypothesis offers no alternatives")
    others = replace(goal, hypotheses=goal.hypotheses[:index] + goal.hypotheses[index + 1 :])
    return [others.showing(goal.conclusion, case) for case in goal.hypotheses[index].args]


def keep(goal: Goal, indices: list[Any]) -> list[Goal]:
    """What follows from some of the hypotheses follows from them all."""
    kept = (hypothesis for index, hypothesis in enumerate(goal.hypotheses) if index in indices)
    return [replace(goal, hypotheses=tuple(kept))]


def name(goal: Goal, fresh: str, term: Term) -> list[Goal]:
    """Put a new variable for a term, and assume last that the two are equal.

    The term has a value at the point. With that value for the variable, the new goal says just
    what the old one did. The $ keeps the name apart from any that a statement can bind.
    """
    if fresh in goal.box or not fresh.startswith("$"):
        raise Rejected("a new variable needs a new name that starts with $")
    renamed = _replaced(goal.on(fresh, BELOW, ABOVE), term, variable(fresh))
    equation = variable(fresh) == term
    return [goal.showing(defined(term)), renamed.showing(renamed.conclusion, equation)]


def rewrite(goal: Goal, old: Term, new: Term) -> list[Goal]:
    """The two terms are defined and equal there, so the exchange alters no formula's truth."""
    return [goal.showing(old == new), _replaced(goal, old, new)]


def kink(goal: Goal, term: Term) -> list[Goal]:
    """An absolute value, maximum or minimum that is defined equals one of its two branches."""
    if term.op not in ("abs", "max", "min"):
        raise Rejected("the term has no kink")
    a, b = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
    small, large = (0, a) if term.op == "abs" else (b, a) if term.op == "max" else (a, b)
    first, second = _replaced(goal, term, a), _replaced(goal, term, b)
    return [
        goal.showing(defined(term)),
        first.showing(first.conclusion, large >= small),
        second.showing(second.conclusion, large <= small),
    ]


def _replaced(goal: Goal, old: Term, new: Term) -> Goal:
    def visit(node: Node, args: list[Any]) -> Any:
        if node is old:
            return new
        if isinstance(node, Formula):
            return Formula(node.op, *args)
        return apply(node.op, *args, value=node.value) if args else node

    parts = (goal.conclusion, *goal.hypotheses)
    results = fold(Formula("and", *parts), visit)
    conclusion, *hypotheses = (results[part] for part in parts)
    return Goal(goal.box, conclusion).showing(conclusion, *hypotheses)
