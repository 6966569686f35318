"""What a proof has still to show, and the terms and formulas that its steps mention.

A goal holds if, at each point of its box, the conclusion is true or some hypothesis is false. A
hypothesis that is undefined at a point is not false there, so no rule may take it to be defined.
"""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from powerproof.verify.kernel.binders import is_loose
from powerproof.verify.kernel.encoding import MAX_DEPTH, Rejected, decode
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box, Interval
from powerproof.verify.kernel.terms import (
    RELATIONS,
    Formula,
    Term,
    all_of,
    defined,
    exact,
    implies,
    ordered,
    substitute,
)

Step: TypeAlias = list[Any]


@dataclass(frozen=True, eq=False)
class Goal:
    box: Box
    conclusion: Formula
    hypotheses: tuple[Formula, ...] = ()

    @property
    def formula(self) -> Formula:
        if not self.hypotheses:
            return self.conclusion
        return implies(all_of(self.hypotheses), self.conclusion)

    @property
    def gap(self) -> Term:
        """Right minus left, for a conclusion that is a comparison."""
        gap: Term = self.conclusion.args[1] - self.conclusion.args[0]
        return gap

    def showing(self, conclusion: Formula, *assumed: Formula) -> "Goal":
        """Another conclusion, under further hypotheses; bounds among them shrink the box."""
        box = dict(self.box)
        added = [part for h in assumed for part in (h.args if h.op == "and" else [h])]
        for hypothesis in added:
            if hypothesis.op not in ("lt", "le"):
                continue
            small, large = hypothesis.args
            if (small.op, large.op) == ("const", "var") and small.value <= box[large.value].high:
                low, high = box[large.value]
                box[large.value] = Interval(max(low, small.value), high)
            if (small.op, large.op) == ("var", "const") and box[small.value].low <= large.value:
                low, high = box[small.value]
                box[small.value] = Interval(low, min(high, large.value))
        return Goal(box, conclusion, (*self.hypotheses, *added))

    def along(self, name: str) -> "Goal":
        """Without the hypotheses that could change on a line in the direction of `name`."""
        return replace(self, hypotheses=tuple(h for h in self.hypotheses if name not in h.free))

    def at(self, name: str, value: Term) -> "Goal":
        conclusion, *hypotheses = (
            substitute(formula, {name: value}) for formula in (self.conclusion, *self.hypotheses)
        )
        return Goal(self.box, conclusion, tuple(hypotheses))

    def on(self, name: str, low: Any, high: Any) -> "Goal":
        return replace(self, box={**self.box, name: Interval(low, high)})


def within(term: Term, interval: Interval, op: str = "le") -> Formula:
    lower = [Formula(op, exact(interval.low), term)] if interval.low is not BELOW else []
    upper = [Formula(op, term, exact(interval.high))] if interval.high is not ABOVE else []
    return all_of(lower + upper)


def read_term(goal: Goal, data: Any) -> Term:
    """A term in a step. In it, the variable `@7` cites node 7 of the goal's formula.

    In `["sharing", a, b, c]`, which stands for c, the variables `#0` and `#1` cite a and b.
    """
    nodes = enumerate(ordered(goal.formula))
    cited = {f"@{at}": node for at, node in nodes if isinstance(node, Term)}
    shares = isinstance(data, list) and len(data) > 1 and data[0] == "sharing"
    for at, part in enumerate(data[1:] if shares else [data]):
        term = decode(part)
        term = cited[f"#{at}"] = substitute(term, {n: cited[n] for n in term.free if n in cited})
    if not term.free <= goal.box.keys() or is_loose(term):
        raise Rejected("a proof step mentions an unknown variable")
    return term


def read_formula(goal: Goal, data: Any, depth: int = 0) -> Formula:
    """A formula in a step, such as `["or", ["le", "0", ["var", "x"]], ["defined", ...]]`."""
    match data:
        case _ if depth > MAX_DEPTH:
            pass
        case [str(op), left, right] if op in RELATIONS:
            return Formula(op, read_term(goal, left), read_term(goal, right))
        case ["defined", term]:
            return defined(read_term(goal, term))
        case [("and" | "or") as op, *parts]:
            return Formula(op, *(read_formula(goal, part, depth + 1) for part in parts))
        case [str(op), *parts] if (op, len(parts)) in (("not", 1), ("implies", 2)):
            return Formula(op, *(read_formula(goal, part, depth + 1) for part in parts))
    raise Rejected("a formula in a proof step is malformed")
