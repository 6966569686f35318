"""Proving a goal next to a point where it has no power series, as x log x has none at 0.

A function without a series is called wild. The gap is divided by whatever multiplies one of those,
so that differentiating removes it. The quotient is then least at the far end of a short range, or
in the limit at the near end, and the sign of its slope is a simpler goal of the same kind.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

from flint import fmpq

from powerproof.verify.kernel.algebra import Polynomial, TooHard
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.intervals import Interval
from powerproof.verify.kernel.series import MAX_ROOT
from powerproof.verify.kernel.signs import Signing
from powerproof.verify.kernel.terms import (
    PARTIAL,
    ZERO,
    Node,
    Term,
    all_of,
    apply,
    exact,
    obligation,
    ordered,
    variable,
)
from powerproof.verify.kernel.truth import truth_on
from powerproof.verify.methods.analysis import points
from powerproof.verify.methods.analysis.forms import Form, factors_of
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

_HALVINGS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 28, 40, 60, 100, 200)
_ORDER = 16
_FORM_WORK = 30
"""For each operation in a term that is brought to its normal form."""


class OneVariable(Protocol):
    prover: Proving
    name: str

    def prove(self, goal: Goal) -> Proof | None: ...

    def split(self, cut: fmpq) -> Step: ...


class End:
    """The goal's range lies on one side of `point`, and reaches it or comes close."""

    def __init__(self, line: OneVariable, goal: Goal, point: fmpq, side: int) -> None:
        self.line, self.goal, self.point, self.side = line, goal, point, side
        self.prover, self.name, self.x = line.prover, line.name, variable(line.name)
        self.near, self.far = goal.box[self.name][::side]
        places = (point + (self.far - point) / 2**count for count in _HALVINGS)
        self.samples = [place for place in places if side * (place - self.near) > 0]
        self.root = min(points.roots_needed(goal.formula)[-1], MAX_ROOT)

    def prove(self) -> Proof | None:
        goal, conclusion, at_end = self.goal, self.goal.conclusion, self.x == self.point
        excluded = truth_on(all_of(goal.hypotheses), {self.name: Interval(self.point, self.point)})
        if self.near == self.point and excluded is not False:
            index = len(goal.hypotheses)
            return self.prover.by(
                ["cases", at_end],
                goal,
                lambda there: self.prover.by(["substitute", index], there, self.line.prove),
                self.line.prove,
            )
        if conclusion.op == "or":
            last = {self.name: Interval(self.samples[-1], self.samples[-1])}
            true = (at for at, part in enumerate(conclusion.args) if truth_on(part, last))
            return self.prover.by(["choose", next(true, 0)], goal, self.line.prove)
        if (doubtful := self._doubtful_argument()) is not None:
            return self._knowing(doubtful, self.line.prove)
        if conclusion.op == "ne":
            return self._knowing(goal.gap, self.prover.evident)
        if conclusion.op in ("lt", "le"):
            kinks = (n for n in ordered(conclusion) if n.op in ("abs", "max", "min") and n.free)
            kink: Any = next(kinks, None)
            with suppress(TooHard):
                return self._inequality() if kink is None else self._without(kink)
        return None

    def sign(self, term: Term) -> int | None:
        """The sign that the term seems to end up with, towards the point."""
        return self._settling(term)[0]

    def _settling(self, term: Term) -> tuple[int | None, int]:
        """That sign, and the first sample from which on no other is seen."""
        self.prover.budget -= len(self.samples) * len(ordered(term))
        signs = [points.sign_at(term, self.name, place) for place in self.samples]
        # Very near the point, a divisor may be too small to tell from zero.
        known = [index for index, sign in enumerate(signs) if sign]
        if not known:
            return None, 0
        last = signs[known[-1]]
        others = [index for index in range(known[-1]) if signs[index] != last]
        return last, max(others, default=-1) + 1

    def _close_by(self, terms: list[Term], tactic: Tactic) -> Proof | None:
        """The tactic on a range so short that the terms keep their signs, and series beyond."""
        start = max(self._settling(term)[1] for term in terms)
        if start == 0:
            return tactic(self.goal)
        tactics = (tactic, self.line.prove)[:: self.side]
        return self.prover.by(self.line.split(self.samples[start]), self.goal, *tactics)

    def _knowing(self, term: Term, finish: Tactic) -> Proof | None:
        """Prove the sign that the term ends up with, and then go on."""
        if not (sign := self.sign(term)):
            return None
        small, large = term.args[::-1] if term.op == "sub" else (ZERO, term)
        lemma = ["have", small < large if sign > 0 else large < small]
        return self._close_by([term], lambda g: self.prover.by(lemma, g, self.line.prove, finish))

    def _doubtful_argument(self) -> Term | None:
        """The innermost term whose sign the rule of signs lacks, to see that all is defined."""
        signing = Signing(self.goal)
        for node in ordered(self.goal.conclusion):
            if (
                isinstance(node, Term)
                and node.op in PARTIAL
                and not signing.shows(obligation(node))
            ):
                argument: Term = node.args[0] if node.op == "rpow" else obligation(node).args[1]
                return argument
        return None

    def _without(self, kink: Term) -> Proof | None:
        a, b = kink.args[0], kink.args[-1]
        lead = a if kink.op == "abs" else a - b if kink.op == "max" else b - a
        if not (sign := self.sign(lead)):
            return self.prover.by(["kink", kink], self.goal, self.line.prove)
        branch = a if sign > 0 else -a if kink.op == "abs" else b
        by, prove = self.prover.by, self.line.prove

        def same(goal: Goal) -> Proof | None:
            """In one case the two sides are alike. The known sign rules out the other."""
            return self.prover.evident(goal) or by(["factor", "1", "0"], goal, prove)

        def equal(goal: Goal) -> Proof | None:
            return by(["kink", kink], goal, prove, same)

        return self._knowing(lead, lambda goal: by(["rewrite", kink, branch], goal, equal, prove))

    def _inequality(self) -> Proof | None:
        gap, sides = self.goal.gap, self.goal.conclusion.args
        factors = [factor for side in sides for factor in _factors(side)]
        if any(map(self._is_tower, factors)) and all(self.sign(side) == 1 for side in sides):
            return self._close_by(
                [*sides], lambda g: self.prover.by(["log of sides"], g, self.line.prove)
            )
        if any(map(self._is_wild_root, factors)) and all(self.sign(side) == 1 for side in sides):
            return self._close_by([*sides], self._squared)
        self.prover.budget -= _FORM_WORK * len(ordered(gap))
        form = Form(gap, self.sign)
        if form.top.is_zero():
            return self.prover.by(["factor", "1", "0"], self.goal, self.line.prove)
        wild = {i for i in form.atoms_in(form.top * form.bottom) if self._is_wild(form.atom(i))}
        parts = [factor for factor, _ in factors_of(form.top)]
        hard = [f for f in parts if wild & {*form.atoms_in(f)} and not self._is_growth(form, f)]
        if len(hard) == 1 and (hard[0], 1) in factors_of(form.top):
            return self._divided(form, hard[0], self._divisor(form, hard[0], wild), self._monotone)
        if not (wild or self._is_wild(gap)):
            return self._monotone(self.goal)
        # The gap is a product, or has a series once it is simplified.
        longest = max(hard or parts or [form.top], key=len)
        return self._divided(form, longest, form.ring.constant(1), None)

    def _is_wild(self, term: Node) -> bool:
        return not points.has_series(term, self.name, exact(self.point), self.side, self.root)

    def _is_tower(self, term: Term) -> bool:
        """Whether it is such as x^x, whose log is much simpler than it is."""
        if term.op == "exp":
            return any(n.op == "log" and self._is_wild(n) for n in ordered(term) if n.free)
        return term.op == "rpow" and bool(term.args[1].free) and self._is_wild(term)

    def _is_wild_root(self, term: Term) -> bool:
        return term.op == "sqrt" and self._is_wild(term.args[0])

    def _squared(self, goal: Goal) -> Proof | None:
        """Positive sides compare as their squares do."""
        (small, large), prove = goal.conclusion.args, self.line.prove
        step = ["factor", 1 / (small + large), _square(large) - _square(small)]
        positive = [(small > 0, prove), (large > 0, prove)]
        return self.prover.having(positive, goal, lambda both: self.prover.by(step, both, prove))

    @staticmethod
    def _is_growth(form: Form, factor: Polynomial) -> bool:
        return len(factor) == 1 and all(map(form.is_exponential, form.atoms_in(factor)))

    def _divisor(self, form: Form, hard: Polynomial, wild: set[int]) -> Polynomial:
        """What multiplies the outermost wild function, in its highest or lowest power."""
        atoms = [index for index in form.atoms_in(hard) if index in wild]
        index = max(atoms, key=lambda at: (not form.is_exponential(at), at))
        degree = int(hard.degrees()[index])
        highest = form.coefficient(hard, index, degree)
        if not form.is_exponential(index):
            return highest
        # Dividing by the smaller part leaves a quotient that grows, which needs no limit.
        parts = [form.coefficient(hard, index, 0), highest * form.ring.gen(index) ** degree]
        return parts[self.sign(form.atom(index).args[0]) == -1]

    def _divided(
        self, form: Form, top: Polynomial, bottom: Polynomial, tactic: Tactic | None
    ) -> Proof | None:
        """Show that top / bottom, and what is left of the gap, have the same sign."""
        left = (form.top * bottom / top, form.bottom)
        if not (sign := self.sign(form.factored(*left))):
            return None
        scale, rest = form.factored(sign * left[0], left[1]), form.quotient(sign * top, bottom)
        watched = [scale, derivative(rest, self.x)] if tactic else [scale]
        watched += [form.sum(f) for part in (bottom, form.bottom) for f, _ in factors_of(part)]
        tactics = (self.line.prove, self.line.prove, tactic or self.line.prove)
        step = ["factor", scale, rest]
        return self._close_by(watched, lambda goal: self.prover.by(step, goal, *tactics))

    def _monotone(self, goal: Goal) -> Proof | None:
        near, far = goal.box[self.name][:: self.side]
        inwards, outwards = ("<", ">")[:: self.side]
        by, prove = self.prover.by, self.line.prove
        if self.sign(derivative(goal.gap, self.x)) == -self.side:
            return by(["monotone", self.name, exact(far), inwards, False], goal, prove)
        if points.value_of(goal.gap, self.name, exact(near)):
            return by(["monotone", self.name, exact(near), outwards, True], goal, prove)
        return by(["limit", self.name, outwards, self.root, _ORDER], goal, prove)


def _factors(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args if term.op in ("named", "mul", "div", "pow", "sqrt") else ():
        yield from _factors(arg)


def _square(term: Term) -> Any:
    if term.op in ("mul", "div"):
        return apply(term.op, *map(_square, term.args))
    return term.args[0] if term.op == "sqrt" else term**2
