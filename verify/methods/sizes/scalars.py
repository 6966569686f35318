"""Proving the goals about scalars that remain once sums and entries have become variables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from itertools import permutations

from flint import fmpq

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Formula,
    Term,
    exact,
    has_average,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.methods import search
from powerproof.verify.methods.prover import QUERY_WORK, RLIMIT_PER_WORK, Prover
from powerproof.verify.methods.sizes.expansions import (
    UNIT,
    Expander,
    atoms,
    grouped,
    plus,
    term_of,
)
from powerproof.verify.methods.sizes.sums import Sums
from powerproof.verify.methods.tactics import Proof, Proving, Tactic
from powerproof.verify.trusted_solvers import smt

HARD_WORK = 120_000
"""For one goal that the prover of scalar statements is given."""
_MOST_PAIRED = 4
_FUNCTIONS = ("log", "exp", "sqrt", "rpow")


class Effort(IntEnum):
    SLIGHT = 0
    """For a fact that may not be needed."""
    USUAL = 1
    """With all that is known of the sums, and with bounds on logs."""
    HARD = 2
    """With the whole prover of scalar statements."""
    ARGUED = 3
    """With multipliers, tangents and induction."""
    RESTATED = 4
    """With the goal put in other forms first."""


@dataclass
class ScalarProver(Proving):
    sizes: frozenset[str] = frozenset()
    _tried: dict[object, tuple[Effort, Proof | None]] = field(default_factory=dict)

    def settle(self, goal: Goal, effort: Effort) -> Proof | None:
        return self.evident(goal) or self._keeping(
            goal,
            self._connected(goal),
            lambda rest: self._substituted(rest, effort),
        )

    def naming(self, goal: Goal, terms: Sequence[Term], finish: Tactic) -> Proof | None:
        """Put a variable for each term, which keeps only the term's bounds."""
        terms = [term for term in terms if term.args and term.free]
        if not terms:
            return finish(goal)
        term, kept = terms[0], len(goal.hypotheses)
        bounds = list(self._bounds(goal, term))
        quick = partial(self.settle, effort=Effort.SLIGHT)

        def go_on(named: Goal) -> Proof | None:
            without_equation = range(len(named.hypotheses) - 1)
            return self._keeping(named, without_equation, lambda g: self.naming(g, later, finish))

        later = [other for other in terms[1:] if term not in {*ordered(other)}]
        step = ["name", f"${len(goal.box)}.{kept}", term]
        lemmas = [(bound, quick) for bound in bounds]
        return self.having(lemmas, goal, lambda bounded: self.by(step, bounded, quick, go_on))

    def _bounds(self, goal: Goal, term: Term) -> Iterable[Formula]:
        """The tightest on each side, among 0, 1 and the ends of the ranges in the goal."""
        ends = {end for name in goal.conclusion.free for end in goal.box[name]}
        marks = exact(sorted({fmpq(0), fmpq(1), *(end for end in ends if isinstance(end, fmpq))}))
        below = (Formula(op, mark, term) for mark in marks[::-1] for op in ("lt", "le"))
        above = (Formula(op, term, mark) for mark in marks for op in ("lt", "le"))
        for side in (below, above):
            for bound in side:
                if self.settle(goal.showing(bound), Effort.SLIGHT):
                    yield bound
                    break

    def _connected(self, goal: Goal) -> list[int]:
        """The hypotheses that a chain of shared variables, sizes aside, ties to the conclusion."""
        if goal.conclusion.free <= self.sizes:
            return list(range(len(goal.hypotheses)))
        reached, known = set(goal.conclusion.free), 0
        while len(reached) > known:
            known, links = len(reached), reached - self.sizes
            reached.update(*(each.free for each in goal.hypotheses if each.free & links))
        return _within(goal, reached)

    def _keeping(self, goal: Goal, indices: Iterable[int], finish: Tactic) -> Proof | None:
        kept = list(indices)
        if len(kept) == len(goal.hypotheses):
            return finish(goal)
        return self.by(["keep", kept], goal, finish)

    def _substituted(self, goal: Goal, effort: Effort) -> Proof | None:
        """With each equation that gives a variable's value used up, the latest first."""
        if proof := self._restating_last(goal):
            return proof
        for index, hypothesis in reversed(list(enumerate(goal.hypotheses))):
            sides = (hypothesis.args, hypothesis.args[::-1]) if hypothesis.op == "eq" else ()
            if any(x.op == "var" and x.value not in value.free for x, value in sides):
                reached: list[Goal] = []

                def rest(reduced: Goal, reached: list[Goal] = reached) -> Proof | None:
                    reached.append(reduced)
                    return self._substituted(reduced, effort)

                proof = self.by(["substitute", index], goal, self._defined, rest)
                if reached:
                    return proof
        if goal.conclusion.op in ("eq", "le") and vanishes(goal.gap):
            return self._identity(goal)
        return self._keeping(goal, self._connected(goal), partial(self._remembered, effort=effort))

    def _identity(self, goal: Goal) -> Proof | None:
        return self.by(["factor", ONE, ZERO], goal, self._defined, self.evident)

    def _defined(self, goal: Goal) -> Proof | None:
        """Without the equations, which would only be substituted again."""
        others = (n for n, hypothesis in enumerate(goal.hypotheses) if hypothesis.op != "eq")
        finish = partial(self.settle, effort=Effort.SLIGHT)
        return self.evident(goal) or self._keeping(goal, others, finish) or self._by_z3(goal)

    def _restating_last(self, goal: Goal) -> Proof | None:
        """For a conclusion that is the last hypothesis in another form."""
        if not (goal.hypotheses and {goal.conclusion.op, goal.hypotheses[-1].op} <= {*RELATIONS}):
            return None
        left, right = goal.hypotheses[-1].args
        for gap in (right - left, left - right) if goal.conclusion.op != "ne" else ():
            if vanishes(goal.gap - gap):
                return self.by(["factor", ONE, gap], goal, self._defined, self.evident)
        return None

    def _remembered(self, goal: Goal, effort: Effort) -> Proof | None:
        key = (goal.formula, *(str(goal.box[name]) for name in sorted(goal.formula.free)))
        spent, proof = self._tried.get(key, (-1, None))
        if not proof and spent < min(effort, Effort.HARD) and self.budget > 0:
            self._tried[key] = effort, None
            self.budget -= 300 + 10 * len(ordered(goal.formula))
            false = search.seems_false(goal.formula, goal.box)
            proof = None if false else self._afresh(goal, effort)
            self._tried[key] = Effort.HARD if false else effort, proof
        return proof

    def _afresh(self, goal: Goal, effort: Effort) -> Proof | None:
        if proof := self.evident(goal) or self.by(["ball"], goal):
            return proof
        near = _within(goal, goal.conclusion.free)
        if len(near) < len(goal.hypotheses):
            finish = partial(self._remembered, effort=effort)
            if proof := self._keeping(goal, near, finish):
                return proof
        if has_average(goal.formula):
            return self._by_the_whole_prover(goal, depth=min(effort, Effort.HARD))
        if effort >= Effort.USUAL and (proof := self._matched(goal) or self._logs_bounded(goal)):
            return proof
        if proof := self._by_z3(goal):
            return proof
        if effort >= Effort.USUAL and (proof := self._undone(goal) or self._in_roots(goal)):
            return proof
        if effort < Effort.USUAL or self._has_counterexample(goal):
            return None
        if (proof := self._by_algebra(goal)) or effort < Effort.HARD:
            return proof
        if shared := _shared_terms(goal):
            finish = partial(self.settle, effort=effort)
            if proof := self.naming(goal, shared, finish):
                return proof
        return self._touching(goal) or self._bent(goal) or self._by_the_whole_prover(goal, depth=3)

    def _by_the_whole_prover(self, goal: Goal, depth: int) -> Proof | None:
        prover = Prover(allowed := min(HARD_WORK, self.budget), self.rlimit)
        proof = prover.deepening(goal, depth)
        self.budget -= allowed - prover.budget
        return proof

    def _by_algebra(self, goal: Goal) -> Proof | None:
        """A ratio of polynomials is left whole, since naming a part of it can hide a square."""
        if any(node.op in _FUNCTIONS and node.free for node in ordered(goal.formula)):
            return None
        prover = Prover(allowed := min(HARD_WORK, self.budget))
        proof = prover.by_algebra(goal)
        self.budget -= allowed - prover.budget
        return proof

    def _touching(self, goal: Goal) -> Proof | None:
        """For a gap that is 0 where two variables are equal, as between a curve and its tangent."""
        usual = partial(self.settle, effort=Effort.USUAL)
        names = sorted(goal.conclusion.free) if goal.conclusion.op == "le" else []
        for x, y in permutations(names[:_MOST_PAIRED], 2):

            def from_y(sides: str, rest: Goal, x: str = x, y: str = y) -> Proof | None:
                return usual(rest) or self.by(
                    ["monotone", x, variable(y), sides, False], rest, usual
                )

            if vanishes(substitute(goal.gap, {x: variable(y)})):
                tactics = usual, usual, partial(from_y, ">"), partial(from_y, "<"), usual
                if proof := self.by(["monotone", x, variable(y), "<>", False], goal, *tactics):
                    return proof
        return None

    def _bent(self, goal: Goal) -> Proof | None:
        """For a gap that is least at an end of a range, as between a curve and its chord."""
        usual = partial(self.settle, effort=Effort.USUAL)
        names = sorted(goal.conclusion.free) if goal.conclusion.op == "le" else []
        steps = (["concave", name] for name in names[:_MOST_PAIRED] if goal.box[name].bounded)
        return next(filter(None, (self.by(step, goal, usual, screen=True) for step in steps)), None)

    def _by_z3(self, goal: Goal) -> Proof | None:
        answer = smt.ask(goal.formula, goal.box, self.rlimit)
        self.budget -= QUERY_WORK + answer.spent // RLIMIT_PER_WORK
        return [["z3"]] if answer.proved else None

    def _has_counterexample(self, goal: Goal) -> bool:
        model = smt.ask(goal.formula, goal.box, self.rlimit).model
        return model is not None and truth_at(goal.formula, model) is False

    def _matched(self, goal: Goal) -> Proof | None:
        """To z3, log(x/K) and log(x) - log(K) are unrelated. So write such terms alike."""
        for power in ordered(goal.formula):
            if power.op == "rpow" and power.args[1].free:
                step = ["rewrite", power, (power.args[1] * power.args[0].log()).exp()]
                go_on = partial(self._substituted, effort=Effort.USUAL)
                return self.by(step, goal, self._identity, go_on)
        expand = Sums(goal.box, completing=False)
        functions = [n for n in ordered(goal.formula) if isinstance(n, Term) and n.op in _FUNCTIONS]
        uses = Counter(part for node in functions for part in atoms(expand(node)))
        for node in functions:
            shared = any(uses[part] > 1 for part in atoms(expand(node)) if part.op in _FUNCTIONS)
            if (tidy := expand.tidied(node)) is not node and (shared or not tidy.args):
                go_on = partial(self._remembered, effort=Effort.USUAL)
                return self.by(["rewrite", node, tidy], goal, self._identity, go_on)
        return None

    def _in_roots(self, goal: Goal) -> Proof | None:
        """Tell z3 that exp(x) = exp(x/2)^2."""
        expand, nodes = Expander(), {*ordered(goal.formula)}
        terms = (node for node in ordered(goal.formula) if isinstance(node, Term))
        roots = ((term, expand.root_taken(term)) for term in terms if term.op == "exp")
        powers = (root**taken for root, taken in roots if 1 < taken <= _MOST_PAIRED)
        lemmas = [
            (expand.tidied(t) == t, self._identity) for t in powers if expand.tidied(t) in nodes
        ]
        return self.having(lemmas, goal, self._by_z3) if lemmas else None

    def _undone(self, goal: Goal) -> Proof | None:
        """z3 compares only logs with logs, so it is told that log(exp(a)) = a, or the reverse."""
        wanted = {node.op for node in ordered(goal.conclusion)}
        lemmas = [
            (Term(outer, node) == node.args[0], self._identity)
            for node in ordered(goal.formula)
            for outer, inner in (("log", "exp"), ("exp", "log"))
            if node.op == inner and outer in wanted and node.free
        ]
        return self.having(lemmas, goal, self._by_z3) if 0 < len(lemmas) <= 2 else None

    def _logs_bounded(self, goal: Goal) -> Proof | None:
        """If the gap is w * log(r) + rest, use log(r) >= 1 - 1/r."""
        if goal.conclusion.op not in ("lt", "le"):
            return None
        expand = Expander()
        groups = grouped(expand(goal.gap), lambda term: term.op == "log" and bool(term.free))
        rest = groups.pop(UNIT, {})
        if not groups or not rest or any([n for _, n in logs] != [1] for logs in groups):
            return None
        first = next(iter(groups.values()))
        ratios = {logs: term_of(expand.over(weight, first)) for logs, weight in groups.items()}
        if not all(ratio.op == "const" and ratio.value.q == 1 for ratio in ratios.values()):
            return None
        usual = partial(self.settle, effort=Effort.SLIGHT)
        for sign in (1, -1):
            weight, r = term_of(plus({}, first, sign)), ONE
            for ((log, _),), ratio in ratios.items():
                r = r * log.args[0] ** (sign * ratio)
            excess, lower = r.log() - (1 - 1 / r), weight * (1 - 1 / r) + term_of(rest)
            lemmas: list[tuple[Formula, Tactic]] = [
                (weight >= 0, usual),
                (Formula(goal.conclusion.op, ZERO, lower), usual),
                (excess >= 0, partial(self.naming, terms=[r], finish=usual)),
            ]
            step = ["factor", ONE, weight * excess + lower]
            if proof := self.having(lemmas, goal, partial(self._by_parts, step)):
                return proof
        return None

    def _by_parts(self, step: list[object], goal: Goal) -> Proof | None:
        return self.by(step, goal, self._defined, lambda g: self.evident(g) or self._by_z3(g))


def _within(goal: Goal, names: Iterable[str]) -> list[int]:
    allowed = set(names)
    return [n for n, hypothesis in enumerate(goal.hypotheses) if hypothesis.free <= allowed]


def _shared_terms(goal: Goal) -> list[Term]:
    """The largest terms of several variables that recur: an SINR, but not 1 + SINR."""
    nodes = ordered(goal.conclusion)
    uses = Counter(arg for node in nodes for arg in node.args)
    shared = [n for n in nodes if isinstance(n, Term) and uses[n] > 1 and len(n.free) > 1]
    inside = {term: {*ordered(term)[:-1]} for term in shared}
    basic = [t for t in shared if not any(s in inside[t] and s.free == t.free for s in shared)]
    return [term for term in basic if not any(term in inside[other] for other in basic)]
