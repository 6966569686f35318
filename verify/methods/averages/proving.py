"""Proving a goal that has averages in it, by reducing it to goals that have none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Infinity, Interval, enclose
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import (
    AVERAGES,
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    defined,
    exact,
    has_average,
    ordered,
    variable,
)
from powerproof.verify.methods.averages.closed_forms import closed_form
from powerproof.verify.methods.averages.comparing import comparisons
from powerproof.verify.methods.averages.geometric import log_tangents
from powerproof.verify.methods.averages.integrating import (
    existence,
    following,
    in_full,
    new_name,
    side_condition,
)
from powerproof.verify.methods.averages.regions import Region, Undetermined
from powerproof.verify.methods.averages.slopes import STANDARD_LAWS, outermost, slope_through
from powerproof.verify.methods.averages.symbols import Symbols, Unsolved
from powerproof.verify.methods.averages.tangents import by_tangents, through_one_term
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_CASES = 5
"""Splits into cases on the way to any one goal."""
_STEP_WORK = 300
_BOUND_DIGITS = 9


def prove(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """What a comparison leaves nearly always needs an analytic argument, so one is allowed."""
    return _Reduction(prover, max(depth, 1)).prove(goal)


def by_bounds(prover: Proving, goal: Goal) -> Proof | None:
    """From the hypotheses alone, with each average as an unknown number."""
    return _Reduction(prover, 1).named(goal, facts=False)


@dataclass(frozen=True)
class _Reduction:
    prover: Proving
    depth: int
    spent: frozenset[Node] = frozenset()
    """Averages that a comparison has used, and that a further one would gain nothing from."""
    means: tuple[tuple[str, Term], ...] = ()
    """The standard variables that comparisons have brought in, with their means."""
    cases: int = 0

    def prove(self, goal: Goal) -> Proof | None:
        if not has_average(goal.formula):
            random = {name for name, _ in self.means}
            simpler = through_one_term(self.prover, goal, random, self.depth)
            return simpler or by_tangents(self.prover, goal, self.means, self.depth)
        if goal.conclusion.op in ("implies", "and"):
            step = "assume" if goal.conclusion.op == "implies" else "each"
            return self.prover.by([step], goal, self.prove)
        self.prover.budget -= _STEP_WORK
        proofs = (attempt() for attempt in self._attempts(goal) if self.prover.budget > 0)
        return next(filter(None, proofs), None)

    def _attempts(self, goal: Goal) -> Iterator[Callable[[], Proof | None]]:
        op, args = goal.conclusion.op, goal.conclusion.args
        by, side = self.prover.by, partial(side_condition, self.prover)
        nodes = [node for node in ordered(goal.formula) if node.op in AVERAGES]
        for index, hypothesis in enumerate(goal.hypotheses):
            if hypothesis.op == "eq" and any(s.op == "var" for s in hypothesis.args):
                with suppress(Rejected):
                    premises(goal, ["substitute", index])
                    yield partial(by, ["substitute", index], goal, side, self.prove)
                    return
        if not goal.formula.free and all(node.value.nesting == 1 for node in nodes):
            yield partial(by, ["ball"], goal)
        plain = [index for index, h in enumerate(goal.hypotheses) if not has_average(h)]
        if len(plain) < len(goal.hypotheses):
            yield partial(self._screened, ["keep", plain], goal)
        if op == "defined" and args[0].op in AVERAGES:
            yield partial(existence, self.prover, goal)
            return
        if op == "defined":
            yield partial(self.named, goal, facts=False)
        elif not all(side(goal.showing(defined(n))) for n in outermost(goal.conclusion)):
            return
        if op in ("le", "eq"):
            yield partial(by, ["factor", ONE, ZERO], goal, side)
        if op in ("lt", "le", "eq") and len(plain) == len(goal.hypotheses):
            kinks = (n for n in ordered(goal.conclusion) if n.op in ("abs", "max", "min"))
            if (kink := next(filter(has_average, kinks), None)) is not None:
                yield partial(by, ["kink", kink], goal, side, self.prove)
            yield partial(self._compared, goal)
            if op == "le" and self.depth and not self.means:
                yield partial(self._in_logs, goal)
        for hypothesis in goal.hypotheses if op in ("lt", "le") else ():
            if hypothesis.op in ("lt", "le") and has_average(hypothesis):
                yield partial(self._beyond, hypothesis, goal, plain)
        yield partial(self._closed, goal, special=False)
        if self.spent.isdisjoint(nodes) and (self.depth > 2 or not _unpromising(goal)):
            yield partial(self._closed, goal, special=True)
        yield partial(self.named, goal, facts=True)

    def _screened(self, step: Any, goal: Goal) -> Proof | None:
        """The step, unless one of its premises seems false."""
        try:
            needed = premises(goal, step := in_full(step, goal))
        except Rejected:
            return None
        self.prover.budget -= _STEP_WORK
        testable = (g for g in needed if g.conclusion.op in ("lt", "le", "eq") and _flat(g))
        if any(seems_false(each.formula, each.box) for each in testable):
            return None
        # The first premise of a comparison says that things are defined, and is the surest.
        proofs = []
        for each in reversed(needed):
            sure = each.conclusion.op in ("and", "defined") and step[0] == "average"
            if not (proof := side_condition(self.prover, each) if sure else self.prove(each)):
                return None
            proofs.append(proof)
        return [step, *(part for proof in reversed(proofs) for part in proof)]

    def _compared(self, goal: Goal) -> Proof | None:
        for step in comparisons(goal, new_name(goal, "u"), self.spent):
            weights, nodes = zip(*step[2], strict=True)
            if _undefined_somewhere(weights[-1], goal):
                continue
            means = (*self.means, (step[1], STANDARD_LAWS[nodes[0].value.law][1]))
            deepest = max(node.value.nesting for node in nodes)
            used = (node for node in nodes if node.value.nesting == deepest)
            inner = replace(self, spent=self.spent.union(used), means=means)
            if proof := inner._screened(step, goal):
                return proof
            if self.prover.budget <= 0:
                break
        return None

    def _in_logs(self, goal: Goal) -> Proof | None:
        """By a tangent in the log of the gain, near its geometric mean."""
        prover, name = self.prover, new_name(goal, "u")
        side, plain = partial(side_condition, prover), ["keep", [*range(len(goal.hypotheses))]]

        def above_tangent(point: Term, lemma: Goal) -> Proof | None:
            step = next(comparisons(lemma, name, frozenset()), None)
            return step and replace(self, means=((name, point),))._screened(step, lemma)

        def alone(tactic: Tactic) -> Tactic:
            return lambda lemma: prover.by(plain, lemma, tactic)

        def added_up(step: Any, rest: Goal) -> Proof | None:
            return prover.by(
                step, rest, alone(side), prover.evident, partial(self.named, facts=False)
            )

        for point, height, slope, offset, excess in log_tangents(goal, name):
            lemmas: list[tuple[Formula, Tactic]] = [
                (height >= 0, alone(self._scalar)),
                (slope >= 0, alone(self._scalar)),
                (offset >= 0, alone(partial(prover.by, ["ball"]))),
                (excess >= 0, alone(partial(above_tangent, point))),
            ]
            step = ["factor", ONE, height + slope * offset + excess]
            if proof := prover.having(lemmas, goal, partial(added_up, step)):
                return proof
        return None

    def _beyond(self, hypothesis: Formula, goal: Goal, plain: list[int]) -> Proof | None:
        """The conclusion has more room than a multiple of the hypothesis has."""
        room, symbols = hypothesis.args[1] - hypothesis.args[0], Symbols()
        with suppress(Unsolved):
            inside = frozenset().union(*(node.free for node in outermost(room - goal.gap)))
            shared = map(variable, sorted(room.free & goal.gap.free - inside))
            ratios = [slope_through(goal.gap, x) / slope_through(room, x) for x in shared]
            for multiple in dict.fromkeys([*map(symbols.tidied, ratios), ONE]):
                lemma = ["have", multiple * room <= goal.gap]
                tactics = partial(self._screened, ["keep", plain]), partial(self.named, facts=True)
                if proof := self.prover.by(lemma, goal, *tactics):
                    return proof
        return None

    def _closed(self, goal: Goal, *, special: bool) -> Proof | None:
        """With closed forms for averages: the elementary ones, or also those with erf and E1."""
        for node in (n for n in ordered(goal.formula) if isinstance(n, Term) and n.op in AVERAGES):
            match _script(node, goal):
                case Undetermined() as doubt if special:
                    return self._in_cases(goal, doubt)
                case [*_, closed] as script if special == _is_special(closed.value):
                    return following(self.prover, script, goal, self.prove)
        return None

    def _in_cases(self, goal: Goal, doubt: Undetermined) -> Proof | None:
        if self.cases == MAX_CASES:
            return None
        case, deeper = next(_cases(goal, doubt)), replace(self, cases=self.cases + 1).prove
        prover = self.prover

        def otherwise(rest: Goal) -> Proof | None:
            """A variable that is not at an end of its range is strictly beside it."""
            sides = (a < b for a, b in (case.args, case.args[::-1]))
            beside = next((each for each in sides if prover.evident(rest.showing(each))), None)
            if beside is None:
                return deeper(rest)
            keep = ["keep", [*range(len(goal.hypotheses)), len(rest.hypotheses)]]
            return prover.having(
                [(beside, prover.evident)], rest, lambda g: prover.by(keep, g, deeper)
            )

        return self.prover.by(["cases", case], goal, deeper, otherwise)

    def named(self, goal: Goal, *, facts: bool) -> Proof | None:
        """With a new variable for each average, of which only bounds are known."""
        if not (nodes := outermost(goal.formula)):
            return self._scalar(goal) if facts else side_condition(self.prover, goal)
        quickly = replace(self, depth=0)._bounded
        found = ((b, quickly(goal.showing(b))) for b in (_bounds(nodes[0]) if facts else ()))
        lemmas = [bound for bound, proof in found if proof]

        def without_equation(named: Goal) -> Proof | None:
            step = ["keep", list(range(len(named.hypotheses) - 1))]
            return self.prover.by(step, named, partial(self.named, facts=facts))

        step, side = ["name", new_name(goal, "m"), nodes[0]], partial(side_condition, self.prover)
        return self.prover.having(
            [(bound, quickly) for bound in lemmas],
            goal,
            lambda rest: self.prover.by(step, rest, side, without_equation),
        )

    def _bounded(self, goal: Goal) -> Proof | None:
        plain = [index for index, h in enumerate(goal.hypotheses) if not has_average(h)]

        def directly(rest: Goal) -> Proof | None:
            step = next(comparisons(rest, new_name(rest, "u"), frozenset()), None)
            by_ball = None if rest.conclusion.free else self.prover.by(["ball"], rest)
            return by_ball or (step and self._screened(step, rest))

        return self.prover.by(["keep", plain], goal, directly)

    def _scalar(self, goal: Goal) -> Proof | None:
        return None if seems_false(goal.formula, goal.box) else self.prove(goal)


def _undefined_somewhere(term: Term, goal: Goal) -> bool:
    if term.total or has_average(term):
        return False
    plain = tuple(hypothesis for hypothesis in goal.hypotheses if not has_average(hypothesis))
    return bool(np.isnan(Region.of(Goal(goal.box, defined(term), plain)).values(term)).any())


def _flat(goal: Goal) -> bool:
    return all(node.value.nesting == 1 for node in ordered(goal.formula) if node.op in AVERAGES)


def _is_special(term: Term) -> bool:
    return any(node.op in ("erf", "expint") for node in ordered(term))


def _unpromising(goal: Goal) -> bool:
    """Whether it is an inequality in several variables, whose closed forms hold erf or E1 twice."""
    nodes = outermost(goal.conclusion)
    if goal.conclusion.op == "eq" or len(nodes) < 2 or len(goal.conclusion.free) < 2:
        return False
    scripts = (_script(node, goal, edges=False) for node in nodes)
    return sum(isinstance(s, list) and _is_special(s[-1].value) for s in scripts) > 1


def _script(node: Term, goal: Goal, *, edges: bool = True) -> list[Any] | Undetermined | None:
    """The facts that the node's closed form needs on a goal, and last the closed form."""
    plain = tuple(hypothesis for hypothesis in goal.hypotheses if not has_average(hypothesis))
    names = sorted(node.free.union(*(hypothesis.free for hypothesis in plain)))
    return _found_script(node, plain, tuple((name, goal.box[name]) for name in names), edges)


@lru_cache(maxsize=256)
def _found_script(
    node: Term,
    hypotheses: tuple[Formula, ...],
    ranges: tuple[tuple[str, Interval], ...],
    edges: bool,
) -> list[Any] | Undetermined | None:
    region = Region.of(Goal(dict(ranges), defined(node), hypotheses), edges=edges)
    try:
        closed = closed_form(node, region)
    except Unsolved:
        return None
    except Undetermined as doubt:
        return doubt
    return [*region.script, closed]


def _cases(goal: Goal, doubt: Undetermined) -> Iterator[Formula]:
    """Conditions to split on: an equation that removes a variable, or else the term's sign."""
    symbols, region = Symbols(), Region.of(goal.showing(defined(doubt.term)))
    zero = region.values(doubt.term) == 0
    for name in sorted(doubt.term.free):
        for end in (end for end in goal.box[name] if not isinstance(end, Infinity)):
            there = region.columns[name] == float(end)
            if there.any() and (zero | ~(abs(region.values(doubt.term)) >= 0))[there].all():
                yield variable(name) == exact(end)
    for factor, _ in symbols.of(doubt.term).as_numer_denom()[0].as_poly().factor_list()[1]:
        for x in (x for x in factor.gens if symbols.terms[x].op == "var"):
            slope, rest = factor.diff(x).as_expr(), factor.as_expr().subs(x, 0)
            equation = symbols.terms[x] == symbols.term(-rest / slope if slope.is_number else rest)
            values = region.values(symbols.term(factor.as_expr()))
            crosses = (values == 0).any() or (values > 0).any() == (values < 0).any()
            if slope.is_number and slope != 0 and crosses and ~equation not in goal.hypotheses:
                yield equation
    yield doubt.term > 0 if 1 in doubt.signs else doubt.term < 0


def _bounds(node: Term) -> list[Formula]:
    if not node.free and (value := enclose(node, {}, 128)[node]):
        unit = 10**_BOUND_DIGITS
        low, high = (value.low * unit).floor(), (value.high * unit).ceil()
        return [node >= exact(int(low)) / unit, node <= exact(int(high)) / unit]
    return [node >= 0, node <= 1] if node.op == "probability" else [node >= 0, node > 0]
