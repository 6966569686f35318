"""Searching for a proof: which rule of the kernel to apply to which goal."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.encoding import encode
from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.intervals import Infinity
from powerproof.verify.kernel.terms import Term, exact, has_average, ordered, variable
from powerproof.verify.methods import reshaping
from powerproof.verify.methods.algebraic.bounding import by_rational_bounds
from powerproof.verify.methods.algebraic.norms import by_minkowski
from powerproof.verify.methods.algebraic.strategies import by_algebra
from powerproof.verify.methods.analysis.boxes import by_taylor_models
from powerproof.verify.methods.analysis.line import in_one_variable
from powerproof.verify.methods.analysis.strategies import (
    by_expanding_angles,
    by_logs_of_sides,
    by_positive_bases,
    by_two_bounds,
)
from powerproof.verify.methods.analysis.symmetry import by_symmetry
from powerproof.verify.methods.equations import by_solving
from powerproof.verify.methods.separable import by_tangent_lines
from powerproof.verify.methods.subdivision import cut_of, subdivide
from powerproof.verify.methods.tactics import Proof, Proving, Strategy
from powerproof.verify.trusted_solvers import smt

LEAF_WORK = 4_000
"""Operations for the short subdivision that is tried on every goal."""
QUERY_WORK = 1_500
TRANSLATION_WORK = 20
RLIMIT_PER_WORK = 5
MAX_ARGUED_SIZE = 1_500
MAX_ARGUED_VARIABLES = 8

BY_SHAPE: list[Strategy] = [by_expanding_angles, by_two_bounds, by_symmetry, by_logs_of_sides]
"""Tried in turn on a goal that no method settles outright. Each soon declines other kinds."""
BY_ALGEBRA: list[Strategy] = [
    reshaping.stating_denials,
    reshaping.by_definedness,
    reshaping.by_alternatives,
    by_minkowski,
    by_rational_bounds,
    by_solving,
    reshaping.as_a_chord,
    reshaping.by_naming,
    reshaping.at_kinks,
]
"""Tried next, on the budget for algebra."""
LAST_RESORTS: list[Strategy] = [by_positive_bases]
"""Tried after the arguments by monotonicity, concavity and splitting have failed too."""


@dataclass
class Prover(Proving):
    leaf_work: int = LEAF_WORK
    _direct: dict[object, Proof | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.series_budget = self.budget
        self._algebra_budget: int | None = self.budget

    def deepening(self, goal: Goal, depth: int) -> Proof | None:
        """The shallowest proof, with at most `depth` analytic arguments nested."""
        spare, deeper = Proving(self.budget), (self.prove(goal, d + 1) for d in range(depth))
        proof = self.prove(goal, 0) or by_taylor_models(spare, goal)
        return proof or next(filter(None, deeper), None)

    def by_algebra(self, goal: Goal) -> Proof | None:
        """With no analytic argument, and one budget for everything."""
        self._algebra_budget = None
        proof = self.prove(goal, 0)
        self.cut_short |= self.budget <= 0
        return proof

    def prove(self, goal: Goal, depth: int, last: str = "") -> Proof | None:
        if self.budget <= 0:
            return None
        if has_average(goal.formula):
            from powerproof.verify.methods.averages import proving

            return proving.prove(self, goal, depth)
        if goal.conclusion.op in ("implies", "and"):
            step = ["assume" if goal.conclusion.op == "implies" else "each"]
            return self._by(["ball"], goal, depth) or self._by(step, goal, depth, last)
        if proof := self.directly(goal) or self._first(BY_SHAPE, goal, depth):
            return proof
        with self._on_algebra():
            if proof := self._first(BY_ALGEBRA, goal, depth):
                return proof
        for step in _arguments(goal, depth, last, with_solvers=self.rlimit > 0):
            cost = step[0] not in ("factor", "substitute")
            if proof := self._by(step, goal, depth - cost, step[0], screen=True):
                return proof
        return self._first(LAST_RESORTS, goal, depth)

    def directly(self, goal: Goal) -> Proof | None:
        ranges = (str(goal.box[name]) for name in sorted(goal.formula.free))
        key = (goal.formula, len(goal.box), *ranges)
        if key not in self._direct:
            self._direct[key] = None
            self._direct[key] = self._directly(goal)
            if self.budget <= 0:  # Another budget may yet allow a fair try.
                return self._direct.pop(key)
        return self._direct[key]

    @contextmanager
    def _on_algebra(self) -> Iterator[None]:
        """Spend a second budget, so that a failure takes nothing from the other arguments."""
        if self._algebra_budget is None:
            yield
            return
        kept, self.budget, self._algebra_budget = self.budget, self._algebra_budget, None
        try:
            yield
        finally:
            self.budget, self._algebra_budget = kept, self.budget

    def _first(self, strategies: list[Strategy], goal: Goal, depth: int) -> Proof | None:
        proofs = (strategy(self, goal, depth) for strategy in strategies if self.budget > 0)
        return next(filter(None, proofs), None)

    def _directly(self, goal: Goal) -> Proof | None:
        proof = self._by(["ball"], goal, 0) or self._by(["exact"], goal, 0) or self.evident(goal)
        if not proof and goal.conclusion.op in ("eq", "le"):
            proof = self._by(["factor", "1", "0"], goal, 0, "factor")
        if not proof and goal.conclusion.op != "eq":
            pieces = subdivide(goal, min(self.leaf_work, self.budget))
            self.budget -= pieces.work
            proof = pieces.proof or self._by_series(goal)
        with self._on_algebra():
            if not proof and self.budget > 0:
                proof = by_tangent_lines(self, goal) or by_algebra(self, goal)
        if proof or not self.rlimit or self.budget <= 0:
            return proof

        answer = smt.ask(goal.formula, goal.box, self.rlimit)
        translating = TRANSLATION_WORK * len(ordered(goal.formula))
        self.budget -= QUERY_WORK + translating + answer.spent // RLIMIT_PER_WORK
        if answer.proved:
            return [["z3"]]
        if goal.conclusion.op == "eq":
            from powerproof.verify.trusted_solvers.identities import simplifies_to_zero

            if simplifies_to_zero(goal.gap, goal.box):
                return self._by(["sympy"], goal, 0)
        return None

    def _by_series(self, goal: Goal) -> Proof | None:
        """With a budget of its own, so that a failure takes nothing from the other arguments."""
        allowance = self.series_budget * 3 // 4
        helper = Proving(allowance)
        proof = in_one_variable(helper, goal)
        self.series_budget -= allowance - helper.budget
        self.cut_short |= helper.cut_short or helper.budget <= 0
        return proof

    def _by(
        self, step: Step, goal: Goal, depth: int, last: str = "", *, screen: bool = False
    ) -> Proof | None:
        return self.by(step, goal, lambda rest: self.prove(rest, depth, last), screen=screen)


def _arguments(goal: Goal, depth: int, last: str, *, with_solvers: bool) -> Iterator[Step]:
    """Steps worth trying on a goal that no method settles outright."""
    op, names = goal.conclusion.op, sorted(goal.conclusion.free)
    for index, hypothesis in enumerate(goal.hypotheses):
        if hypothesis.op == "eq" and any(side.op == "var" for side in hypothesis.args):
            yield ["substitute", index]
            break
    if depth == 0 or len(ordered(goal.conclusion)) > MAX_ARGUED_SIZE:
        return
    if op == "or":
        yield from (["choose", index] for index in range(len(goal.conclusion.args)))
    if op in ("lt", "le"):
        for name in names[:MAX_ARGUED_VARIABLES]:
            yield from _along(goal, name, with_solvers)
        if with_solvers and last != "factor":
            from powerproof.verify.methods.rewriting import factorisations

            for scale, rest in factorisations(goal.gap, goal.box):
                yield ["factor", encode(scale), encode(rest)]
                yield ["factor", encode(-scale), encode(-rest)]
    for name in names if len(names) <= 2 else ():
        low, high = interval = goal.box[name]
        if not interval.bounded and (low > 0 or high < 0) and last != "invert":
            yield ["invert", name]
        if low < high:
            yield ["split", name, str(cut_of(interval))]


def _along(goal: Goal, name: str, with_solvers: bool) -> Iterator[Step]:
    low, high = goal.box[name]
    anchors: dict[Term, list[str]] = {}
    for end, side in ((low, ">"), (high, "<")):
        if not isinstance(end, Infinity):
            anchors[exact(end)] = [side]
    inner = [exact(mark) for mark in (0, 1) if low < mark < high]
    inner += [variable(other) for other in sorted(goal.conclusion.free - {name})[:2]]
    if with_solvers:
        from powerproof.verify.methods.rewriting import turning_points

        inner += turning_points(derivative(goal.gap, variable(name)), name, goal.box)
    guarded = any(name in hypothesis.free for hypothesis in goal.hypotheses)
    for anchor in inner:
        anchors.setdefault(anchor, ["<>", ">", "<"] if guarded else ["<>"])
    for anchor, choices in anchors.items():
        for sides in choices:
            for strictly in (False, True) if goal.conclusion.op == "lt" else (False,):
                yield ["monotone", name, encode(anchor), sides, strictly]
    yield ["concave", name]
    if with_solvers and len(goal.conclusion.free) > 1:
        yield ["ends", name]
