"""The integral of a term over a piece of a law's support. An infinite end is given as None."""

from dataclasses import dataclass
from typing import Any

from powerproof.verify.kernel.averages.laws import STANDARD, Law
from powerproof.verify.kernel.averages.moments import TRUE, slope_of
from powerproof.verify.kernel.averages.nodes import average
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, exact, exp, fold, substitute


@dataclass(frozen=True, eq=False)
class Antiderivative:
    """`fading * w + rest`, where w is the law's density, or u for the uniform law.

    Its derivative is integrable, so it has a limit at each end. Where w tends to 0, the rest has a
    limit that can be read off, so `fading * w` has one too. If `fading` has a finite mean near that
    end, this limit is 0: any other would make the mean infinite.
    """

    law: str
    u: Term
    fading: Term
    rest: Term

    @property
    def whole(self) -> Term:
        weight = self.u if self.law == "uniform" else STANDARD[self.law].density(self.u)
        whole: Term = self.fading * weight + self.rest
        return whole

    def across(
        self, low: Term | None, high: Term | None, *, first: bool
    ) -> tuple[Term, list[Formula], list[Formula]]:
        """The integral, conditions for it, and the tails on which `fading` needs a finite mean.

        Terms are continuous where they are defined, so at any other end the limit is the value.
        """
        values, conditions, tails = [], list[Formula](), []
        for sign, end in ((-1, low), (1, high)):
            if end is None:
                values.append(self._limit(sign, conditions))
                tails.append(self.u >= 1 if sign > 0 else self.u <= -1)
            elif self.law == "uniform" and first and sign < 0:
                values.append(substitute(self.rest, {self.u.value: end}))
                tails.append(TRUE)
            else:
                values.append(substitute(self.whole, {self.u.value: end}))
        return values[1] - values[0], conditions, tails

    def _limit(self, sign: int, conditions: list[Formula]) -> Term:
        """The rest may vary only through erf and E1 of terms that go to infinity with u.

        Towards minus infinity a root or E1 of such a term is undefined, which other premises bar.
        """

        def visit(node: Term, args: list[Term]) -> Any:
            if self.u.value not in node.free or not args:
                return node
            if node.op in ("erf", "expint"):
                conditions.extend(self._rising(node.args[0]))
                return exact(sign) if node.op == "erf" else ZERO
            return Term(node.op, *args, value=node.value)  # `apply` would take u * 0 for 0.

        limit: Term = fold(self.rest, visit)[self.rest]
        if self.u.value in limit.free:
            raise Rejected("an antiderivative has no evident limit")
        return limit

    def _rising(self, term: Term) -> list[Formula]:
        if (slope := slope_of(term, self.u.value)) is not None:
            return [slope > 0]
        if term.op == "sqrt":
            return self._rising(term.args[0])
        if term.op == "mul" and self.u.value not in term.args[0].free:
            return [term.args[0] > 0, *self._rising(term.args[1])]
        raise Rejected("a term does not evidently go to infinity")


def as_expectation(term: Term, u: Term, low: Any, high: Any) -> Term:
    """By the change of variable that puts the piece on [0, 1], or on [0, infinity)."""
    if low is None and high is None:
        raise Rejected("an integral over the whole line needs a cut")
    if low is None or high is None:
        place, weight = high - u if low is None else low + u, exp(u)
        law = Law("exponential", (ONE,))
    else:
        place, weight, law = low + (high - low) * u, high - low, Law("uniform", (ZERO, ONE))
    return average(substitute(term, {u.value: place}) * weight, u.value, law)
