"""Evidence for or against a for-all statement, from the cheapest method to the dearest."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from powerproof.verify.kernel.encoding import encode
from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    PARTIAL,
    RELATIONS,
    Formula,
    Term,
    all_of,
    any_of,
    defined,
    has_average,
    implies,
    obligation,
    ordered,
)
from powerproof.verify.kernel.truth import Point, truth_on
from powerproof.verify.kernel.universal import ENOUGH_POINTS, doubts_about, hypotheses_of
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.methods.adversary import Adversary
from powerproof.verify.methods.analysis.convexity import by_convexity
from powerproof.verify.methods.locating import encoded_site
from powerproof.verify.methods.prover import MAX_ARGUED_VARIABLES, Prover
from powerproof.verify.methods.search import Search
from powerproof.verify.methods.subdivision import subdivide
from powerproof.verify.methods.tactics import Proof
from powerproof.verify.report.notation import point_text, text
from powerproof.verify.trusted_solvers import smt

KERNEL_ONLY_WORK = 40_000
CONVEXITY_WORK = 200_000
ALGEBRA_WORK = 1_200_000
ARGUMENT_WORK = 500_000
SUBDIVISION_WORK = 500_000
"""Budgets for each clause, in operations evaluated; a statement's `effort` multiplies them."""
RLIMIT = 300_000
_FEW_VARIABLES = 4
"""With no more than these z3 answers fast, so it need not wait for the adversary."""
_MAY_NOT_EXIST = (
    "it may be undefined somewhere in the range; an expectation needs a valid law, an integrand "
    "that is defined on the whole support, and a finite mean, and one of those could not be shown"
)


_NEEDS = {
    "div": "each divisor away from 0",
    "log": "each argument of a log above 0",
    "sqrt": "each argument of a root at least 0",
    "expint": "each argument of expint above 0",
    "rpow": "each base of a real power above 0, or at 0 with a positive exponent",
    "tan": "each argument of tan away from the odd multiples of pi/2",
}


class _Refuted(Exception):
    def __init__(self, site: Site, method: str) -> None:
        self.site, self.method = site, method


def examine(statement: ForAll, seed: int, *, refute_only: bool = False) -> Evidence:
    attempt = _Attempt(statement, seed)
    try:
        return attempt.refute() if refute_only else attempt.settle()
    except _Refuted as found:
        if found.site.equations:
            crossing = encoded_site(found.site, statement.formula)
            return {"crossing": crossing, "found_by": "change of sign"}
        witness = attempt.search.simplified(found.site.path)
        evidence: Evidence = {"witness": encoded(witness), "found_by": found.method}
        return evidence | {"because": why} if (why := attempt.search.because(witness)) else evidence


def encoded(point: Point) -> dict[str, Any]:
    return {name: encode(value) for name, value in point.items()}


def undefined(operation: Term, point: Point) -> Evidence:
    return {
        "undecided": f"{text(operation, 80)} is undefined{point_text(point, ' at ')}; "
        "narrow the range, or exclude the point with implies(...)"
    }


def _maybe_undefined(guard: Formula, box: Box) -> Evidence:
    """It names only the operations that are in doubt."""
    partial = [node for node in ordered(guard) if isinstance(node, Term) and node.op in PARTIAL]
    doubtful = {node.op for node in partial if not truth_on(obligation(node), box)}
    needs = " and ".join(need for op, need in _NEEDS.items() if op in doubtful)
    advice = f"; keep {needs}, by the range or with implies(...)" * bool(needs)
    return {"undecided": f"it may be undefined somewhere in the range{advice}"}


def unmet(hypothesis: Formula) -> Evidence:
    advice = "; if there is one, give it in for_all's `candidates`" * bool(hypothesis.free)
    return {
        "undecided": f"no point was found that meets the hypothesis {text(hypothesis, 120)}, "
        f"so the statement may be empty{advice}"
    }


class _Attempt:
    def __init__(self, statement: ForAll, seed: int) -> None:
        self.statement, self.formula, self.box = statement, statement.formula, statement.domain.box
        self.seed, self.effort = seed, statement.effort
        self.rlimit = RLIMIT * self.effort
        self.search = search_for(self.formula, self.box, seed, self.effort)
        supplied = statement.candidates
        values = supplied() if callable(supplied) else supplied
        self.candidates = [statement.domain.point(value) for value in values]
        self.outline = list(_outline(Goal(self.box, self.search.formula)))
        self.clauses = [entry for entry in self.outline if isinstance(entry, Goal)]
        self.proofs: dict[Goal, Proof] = {}
        self.algebra: dict[Goal, Prover] = {}
        """The prover that last tried algebra on each clause."""

    @property
    def unproved(self) -> list[Goal]:
        return [clause for clause in self.clauses if clause not in self.proofs]

    @property
    def width(self) -> int:
        """The most variables in a clause that is not proved."""
        return max((len(clause.formula.free) for clause in self.unproved), default=0)

    @cached_property
    def adversary(self) -> Adversary:
        """It attacks the clauses that were not proved when it was first called on."""
        doubtful = all_of(clause.formula for clause in self.unproved)
        return Adversary(self.search.stand_in(doubtful), self.box, self.seed, self.effort)

    def refute(self) -> Evidence:
        self._glance()
        self._offer(self.search.landmarks(), "search of special points")
        self._attack(dives=2)
        self._ask_z3(self.rlimit)
        self._attack()
        self._subdivide()
        return {"undecided": "no counterexample was found"}

    def settle(self) -> Evidence:
        """Searching and proving take turns, so that neither waits for the other's whole budget."""
        self._glance()
        self._argue(KERNEL_ONLY_WORK, rlimit=0, depth=2)
        self._ask_z3(self.rlimit // 10)
        if self.unproved:
            self._offer(self.search.landmarks(), "search of special points")
        self._try_convexity()
        self._attack(dives=1 if self.width <= MAX_ARGUED_VARIABLES else 5)
        self._try_algebra(ALGEBRA_WORK // 3)
        self._argue(ARGUMENT_WORK // 5, self.rlimit // 10, depth=2)
        self._ask_z3(self.rlimit)
        self._argue(ARGUMENT_WORK, self.rlimit, depth=4)
        self._attack()
        self._try_algebra(ALGEBRA_WORK)
        if self.unproved and (obstacle := self.search.obstacle()):
            return {"undecided": obstacle}
        self._subdivide()
        if self.search.undefined:
            return undefined(*self.search.undefined)
        return self._samples() if self.unproved else self._proof()

    def _offer(self, witness: Point | None, method: str) -> None:
        if witness is not None:
            raise _Refuted(Site(witness), method)

    def _glance(self) -> None:
        self._offer(self.search.confirm(self.candidates), "supplied point")
        self._offer(self.search.glance(), "search of corners and random points")

    def _attack(self, dives: int | None = None) -> None:
        suspects = self.adversary.suspects(dives) if self.unproved else ()
        if site := first_failure(self.search, suspects):
            raise _Refuted(site, "numerical search")

    def _ask_z3(self, rlimit: int) -> None:
        for clause in self.unproved if self.box else ():
            answer = smt.ask(clause.formula, clause.box, rlimit)
            if answer.proved:
                self.proofs[clause] = [["z3"]]
            self._offer(self.search.confirm_partial(answer.model), "z3 model")

    def _argue(self, work: int, rlimit: int, depth: int) -> None:
        for clause in self.unproved if not self.search.undefined else ():
            budget = max(work * self.effort, 10 * len(ordered(clause.formula)))
            if proof := Prover(budget, rlimit).deepening(clause, depth):
                self.proofs[clause] = proof

    def _in_several_variables(self) -> list[Goal]:
        """Clauses for convexity and algebra. In one variable, the other methods do better."""
        clauses = self.unproved if not self.search.undefined else []
        return [c for c in clauses if len(c.formula.free) > 1 and not has_average(c.formula)]

    def _try_convexity(self) -> None:
        for clause in self._in_several_variables():
            if proof := by_convexity(Prover(CONVEXITY_WORK * self.effort), clause):
                self.proofs[clause] = proof

    def _try_algebra(self, work: int) -> None:
        """With a whole budget to itself. A search that was not cut short would only be repeated."""
        for clause in self._in_several_variables():
            if clause in self.algebra and not self.algebra[clause].cut_short:
                continue
            prover = self.algebra[clause] = Prover(work * self.effort)
            if proof := prover.by_algebra(clause):
                self.proofs[clause] = proof

    def _subdivide(self) -> None:
        # With an undefined point known there is no proof to find, only a counterexample.
        work = (KERNEL_ONLY_WORK if self.search.undefined else SUBDIVISION_WORK) * self.effort
        for clause in self.unproved:
            pieces = subdivide(clause, work // len(self.unproved))
            self._offer(self.search.confirm_partial(pieces.counterexample), "Arb subdivision")
            if pieces.proof:
                self.proofs[clause] = pieces.proof

    def _proof(self) -> Evidence:
        points = []
        for hypothesis in hypotheses_of(self.formula):
            site = self._site_meeting(hypothesis)
            if site is None:
                return unmet(hypothesis)
            points.append(encoded_site(site, self.formula))
        steps = (
            self.proofs[entry] if isinstance(entry, Goal) else [entry] for entry in self.outline
        )
        return {"proof": [step for part in steps for step in part], "points": points}

    def _site_meeting(self, hypothesis: Formula) -> Site | None:
        denial = implies(hypothesis, False)
        search = search_for(denial, self.box, self.seed, self.effort)
        goal = Goal(self.box, any_of([])).showing(any_of([]), hypothesis)

        def attempts() -> Iterator[Site | Point | None]:
            yield search.confirm(self.candidates)
            yield search.glance()
            adversary = Adversary(denial, self.box, self.seed, self.effort)
            if len(hypothesis.free) > _FEW_VARIABLES:
                yield first_failure(search, adversary.suspects(1))
            answer = smt.ask(goal.formula, goal.box, self.rlimit)
            if answer.proved:
                return
            yield search.confirm_partial(answer.model)
            yield search.landmarks()
            yield first_failure(search, adversary.suspects())
            pieces = subdivide(goal, KERNEL_ONLY_WORK * self.effort)
            yield search.confirm_partial(pieces.counterexample)

        # The kernel accepts a point that meets a hypothesis only by evaluating it there.
        sites = (f if isinstance(f, Site) else Site(f) for f in attempts() if f is not None)
        return next((site for site in sites if not search.because(site.path)), None)

    def _samples(self) -> Evidence:
        unproved = f"No proof was found of {text(self.unproved[0].conclusion, 80)}"
        tried = f"{unproved}, and no counterexample. {self._advice()}"
        for clause in self.unproved:
            compared = (n for n in ordered(clause.formula) if n.op in ("defined", *RELATIONS))
            sides = (side for node in compared for side in node.args)
            guard = all_of(defined(side) for side in sides if not side.total)
            prover = Prover(ARGUMENT_WORK * self.effort, self.rlimit)
            if guard.args and not prover.deepening(clause.showing(guard), 1):
                if has_average(guard):
                    return {"undecided": _MAY_NOT_EXIST}
                return _maybe_undefined(guard, clause.box)
        sites: list[Site] = []
        for hypothesis in hypotheses_of(self.formula):
            tested = list(islice(self._tested_sites(hypothesis), 4 * ENOUGH_POINTS))
            valid = [site for site, decided in tested if decided]
            if len(valid) < ENOUGH_POINTS:
                return {"undecided": _too_few(len(tested), len(valid), tried)}
            sites += valid
        evidence: Evidence = {"points": [encoded_site(site, self.formula) for site in sites]}
        for doubt in doubts_about(self.statement, sites):
            prover = Prover(KERNEL_ONLY_WORK * self.effort, self.rlimit)
            if not (excuse := prover.deepening(doubt.excuse, 2)):
                tried = f"{unproved}. If that is always so, say it with == in the statement."
                break
            evidence.setdefault("excuses", []).append(excuse)
        return evidence | {"tried": tried}

    def _tested_sites(self, hypothesis: Formula) -> Iterator[tuple[Site, bool]]:
        """Distinct sites that meet the hypothesis, until the formula certainly holds at enough."""
        adversary = Adversary(implies(hypothesis, False), self.box, self.seed)
        seen: set[object] = set()
        decided = 0
        for attempts in adversary.typical(ENOUGH_POINTS):
            fresh = (site for site in islice(attempts, 4) if site.rationals not in seen)
            site = next((s for s in fresh if s.truth(hypothesis) and s.inside(self.box)), None)
            if site is None:
                continue
            seen.add(site.rationals)
            if (truth := site.truth(self.search.formula)) is False:
                raise _Refuted(site, "numerical search")
            yield site, bool(truth)
            if (decided := decided + bool(truth)) == ENOUGH_POINTS:
                return

    def _advice(self) -> str:
        """The likeliest reason that no proof was found, and what might get round it."""
        clause = self.unproved[0]
        unbounded = [name for name in sorted(clause.formula.free) if not clause.box[name].bounded]
        algebra = self.algebra.get(clause)
        if algebra and (need := algebra.unshown.get(clause.conclusion)) is not None:
            return (
                f"Algebra could not start, as it could not show {text(need, 80)}. "
                "Assuming that with implies(...) may settle it."
            )
        if (width := len(clause.formula.free)) > MAX_ARGUED_VARIABLES:
            return (
                f"Algebra found no proof, and {width} variables are too many for the other "
                "methods: try a smaller size, or a lemma about one term."
            )
        if unbounded:
            return f"A bounded range for {', '.join(unbounded)} may settle it."
        if self.adversary.came_close:
            return "The two sides touch somewhere, so a small margin may settle it."
        return "A narrower range, or for_all(..., effort=10), may settle it."


def search_for(formula: Formula, box: Box, seed: int, effort: int = 1) -> Search:
    if not has_average(formula):
        return Search(formula, box, seed, effort)
    from powerproof.verify.methods.averages.refuting import AverageSearch

    return AverageSearch(formula, box, seed, effort)


def first_failure(search: Search, sites: Iterable[Site]) -> Site | None:
    for site in sites:
        if not site.equations:
            if search.confirm([site.path]) is not None:
                return site
        elif site.truth(search.formula) is False and site.inside(search.box):
            return site
    return None


def _too_few(meeting: int, decided: int, tried: str) -> str:
    if meeting >= ENOUGH_POINTS:
        return (
            f"at {meeting - decided} of {meeting} sampled points the two sides are too close to "
            "tell apart, as in an identity that algebra cannot prove; a bound on their difference, "
            "such as abs(a - b) <= 1e-9, can be tested"
        )
    found = f"only {meeting} of the {ENOUGH_POINTS} points needed" if meeting else "no point"
    return f"{found} could be found that meet{'s' * (not meeting)} the hypotheses. {tried}"


def _outline(goal: Goal) -> Iterator[Step | Goal]:
    """The steps that take implications and conjunctions apart, with the clauses that remain."""
    pending = [goal]
    while pending:
        goal = pending.pop()
        if goal.conclusion.op in ("implies", "and") and goal.formula.free:
            step = ["assume" if goal.conclusion.op == "implies" else "each"]
            yield step
            pending.extend(reversed(premises(goal, step)))
        else:
            yield goal
