"""The tangent of a convex or concave term, from the tangents of its parts.

If h is convex and rising and g is convex, then h(g) lies above its tangent by h's own excess, plus
h's slope times g's excess. Logs and exponentials need only one lemma, log r <= r - 1. Parts with
no transcendental function in them are left as they are, for algebra to deal with.
"""

import operator
from typing import NamedTuple

from powerproof.verify.kernel.calculus import chain_rule
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Node, Term, fold, ordered
from powerproof.verify.methods.algebraic.logs import fresh, instance
from powerproof.verify.methods.algebraic.reading import Reading, unnamed
from powerproof.verify.methods.algebraic.setting import Shown
from powerproof.verify.methods.analysis.strategies import TRANSCENDENTAL
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Tactic

_DEPTH = 2
_NO_EXCESS = Shown(ZERO)


class Rise(NamedTuple):
    """term - anchor = change + side * excess, where the side is 1 if convex and -1 if concave."""

    change: Term
    excess: Shown = _NO_EXCESS

    def plus(self, other: "Rise") -> "Rise":
        return Rise(self.change + other.change, self.excess + other.excess)


def shapes_in(root: Term) -> dict[Node, Term]:
    """Each part, with 0 put for all that is algebraic. Values of one function have one shape."""

    def shape(node: Term, args: list[Term]) -> Term:
        if node.op == "named":
            return args[0]
        curved = node.op in (*TRANSCENDENTAL, "erf", "expint") or any(a is not ZERO for a in args)
        return Term(node.op, *args, value=node.value) if curved else ZERO

    return fold(root, shape)


class Composition:
    """For pairs of terms of the same shape, in a conclusion that is known to be defined."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.prover = reading, reading.search.prover
        self.shapes = shapes_in(reading.goal.gap)

    def sign(self, term: Term) -> int:
        """1 if it is evidently not negative, -1 if not positive, and otherwise 0."""
        shows = self.reading.signing.shows
        return 1 if shows(term >= 0) else -1 if shows(term <= 0) else 0

    def rise(self, term: Term, anchor: Term, side: int) -> Rise:
        """Where no rule applies, the change is the whole difference, which is always right."""
        term, anchor = unnamed(term), unnamed(anchor)
        if term is anchor:
            return Rise(ZERO)
        if not side or self.shapes.get(term) is ZERO:
            return Rise(term - anchor)
        pairs = list(zip(term.args, anchor.args, strict=True))
        u, v = pairs[0]
        match term.op:
            case "add" | "sub":
                second = self._scaled(ONE if term.op == "add" else -ONE, *pairs[1], side)
                return self.rise(u, v, side).plus(second)
            case "log":
                return self._of_log(u, v, side)
            case "exp" if side > 0:
                own = Shown(anchor) * self._log_excess((u - v).exp())
                return self._scaled(anchor, u, v, side).plus(Rise(ZERO, own))
        return self._of_one_argument(term, anchor, side) or Rise(term - anchor)

    def _scaled(self, weight: Term, term: Term, anchor: Term, side: int) -> Rise:
        return self._weighted(weight, self.rise(term, anchor, side * self.sign(weight)))

    def _weighted(self, weight: Term, rise: Rise) -> Rise:
        if rise.excess.term is ZERO:
            return Rise(weight * rise.change)
        return Rise(weight * rise.change, Shown(self.sign(weight) * weight) * rise.excess)

    def _of_one_argument(self, term: Term, anchor: Term, side: int) -> Rise | None:
        """Any operator, if only one of its arguments differs between the two."""
        differs = [a is not b for a, b in zip(term.args, anchor.args, strict=True)]
        if sum(differs) != 1:
            return None
        place = differs.index(True)
        u, v = term.args[place], anchor.args[place]
        slope = chain_rule(anchor, [ONE if each else ZERO for each in differs])
        if self.reading.signing.of(slope) is None:
            return None
        inner = self._scaled(slope, u, v, side)
        if term.op in ("neg", "mul") or (term.op, place) == ("div", 0):
            return inner
        own = side * (term - anchor - slope * (u - v))
        lemma = self.reading.goal.showing(own >= 0)
        if seems_false(lemma.formula, lemma.box):
            return None
        return inner.plus(Rise(ZERO, Shown(own, lemmas=((own >= 0, self._in_general(u, v)),))))

    def _in_general(self, *points: Term) -> Tactic:
        """For a lemma that holds of any numbers with the signs of these terms."""
        prover, shows = self.prover, self.reading.signing.shows
        varying = sorted((p for p in points if p.op != "const"), key=lambda p: len(ordered(p)))
        signs = (next(filter(shows, (p > 0, p >= 0, p < 0, p <= 0)), None) for p in varying)
        facts = [(fact, prover.evident) for fact in signs if fact is not None]

        def naming(goal: Goal, terms: list[Term]) -> Proof | None:
            if terms:  # The larger goes first, as the smaller may be a part of it.
                step = ["name", fresh(goal), terms[-1]]
                return prover.by(step, goal, prover.evident, lambda g: naming(g, terms[:-1]))
            kept = [at for at, h in enumerate(goal.hypotheses) if h.free <= goal.conclusion.free]
            return prover.by(["keep", kept], goal, prover.at_depth(_DEPTH))

        return lambda goal: prover.having(facts, goal, lambda known: naming(known, varying))

    def _of_log(self, u: Term, v: Term, side: int) -> Rise:
        """The rise from log |v| to log |u|."""
        u, v = unnamed(u), unnamed(v)
        if u is v:
            return Rise(ZERO)
        match u.op if self.shapes[u] is not ZERO else "algebraic":
            case "exp":
                return self.rise(u.args[0], v.args[0], side)
            case "mul" | "div":
                power = 1 if u.op == "mul" else -1
                second = self._of_log(u.args[1], v.args[1], side * power)
                first = self._of_log(u.args[0], v.args[0], side)
                return first.plus(self._weighted(power * ONE, second))
            case "add" if side > 0:
                return self._of_log_of_sum(u, v)
        if side < 0:
            return self._scaled(1 / v, u, v, side).plus(Rise(ZERO, self._log_excess(u / v)))
        return Rise(1 - v / u, self._log_excess(v / u))  # Times u, this is the tangent of u log u.

    def _of_log_of_sum(self, u: Term, v: Term) -> Rise:
        """Log-sum-exp. It rises by at least the mean rise in the logs, weighted by their shares."""
        rise, pending = Rise(ZERO), [(u, v)]
        while pending:
            a, b = map(unnamed, pending.pop())
            if a.op == "add" and self.shapes[a] is not ZERO:
                pending += zip(a.args, b.args, strict=True)
            elif self.sign(b) > 0:
                own = Rise(ZERO, self._log_excess(_ratio(a, b) * v / u))
                rise = rise.plus(self._weighted(b / v, self._of_log(a, b, 1).plus(own)))
            else:
                return Rise(u.log() - v.log())
        return rise

    def _log_excess(self, ratio: Term) -> Shown:
        prover, bound = self.prover, Formula("le", ratio.log(), ratio - 1)
        tactic = instance(prover, ratio) if ratio.free else prover.directly
        return Shown(ratio - 1 - ratio.log(), lemmas=((ratio > 0, prover.evident), (bound, tactic)))


def _ratio(a: Term, b: Term) -> Term:
    """a / b, without the factors that they share: a gain may be 0."""
    a, b = unnamed(a), unnamed(b)
    if a is b:
        return ONE
    ratio: Term = a / b
    if a.op == b.op == "mul" and any(map(operator.is_, a.args, b.args)):
        ratio = _ratio(a.args[0], b.args[0]) * _ratio(a.args[1], b.args[1])
    return ratio
