"""Solving an equation among the hypotheses for a variable, which then leaves the goal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Infinity
from powerproof.verify.kernel.terms import ONE, Formula, Term, ordered
from powerproof.verify.methods.algebraic.logs import fresh
from powerproof.verify.methods.algebraic.polynomials import coefficients, unknowns
from powerproof.verify.methods.algebraic.reading import Reading
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_EQUATIONS = 3
MAX_VARIABLES = 6
SOLUTIONS_TRIED = 3
_INVERSES: dict[str, Callable[[Term], Term]] = {
    "log": Term.exp,
    "exp": Term.log,
    "sqrt": lambda value: value**2,
}


def by_solving(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    equations = [
        (index, hypothesis)
        for index, hypothesis in enumerate(goal.hypotheses)
        if hypothesis.op == "eq" and hypothesis.free & goal.conclusion.free
    ]
    if not 0 < len(equations) <= MAX_EQUATIONS or len(goal.conclusion.free) > MAX_VARIABLES:
        return None
    if any(_gives_a_value(equation) for _, equation in equations):
        return None
    with suppress(TooHard):
        reading = read(prover, goal)
        options = [
            (solved, index)
            for index, equation in equations
            for solved in _solutions(reading, equation)
        ]
        options.sort(key=lambda option: _awkwardness(goal, option[0]))
        for solved, index in options[: SOLUTIONS_TRIED if len(equations) == 1 else 1]:
            with prover.sparing():
                if proof := reading.proof(_using(reading, solved, index, depth)):
                    return proof
    return None


def _using(reading: Reading, solved: Formula, index: int, depth: int) -> Tactic | None:
    """Put the solved equation for the one at that index. The prover then substitutes it."""
    prover = reading.search.prover
    if not reading.defines(solved):
        return None
    if solved.op != "eq":
        return lambda goal: prover.by(["cases", solved], goal, prover.at_depth(depth))

    def exchanged(goal: Goal) -> Proof | None:
        others = [at for at in range(len(goal.hypotheses)) if at != index]
        return prover.by(["keep", others], goal, prover.at_depth(depth))

    justified = reading.tactic(solved) or _by_undoing(reading, solved) or prover.directly
    return lambda goal: prover.having([(solved, justified)], goal, exchanged)


def _by_undoing(reading: Reading, solved: Formula) -> Tactic | None:
    """For u == exp(v), given that log(u) == v, and for u == log(v), given that exp(u) == v."""
    prover, (inner, outer) = reading.search.prover, solved.args
    if outer.op not in ("exp", "log"):
        return None
    value = outer.args[0]
    given = value / inner.exp() == 1 if outer.op == "log" else value - inner.log() == 0
    needed = [inner > 0, given] if outer.op == "exp" else [given]
    lemmas = [(lemma, tactic) for lemma in needed if (tactic := reading.tactic(lemma))]

    def finish(goal: Goal, lemma: Formula) -> Proof | None:
        """The gap is a positive term times a function of what the lemma gives the value of."""
        known, number = lemma.args
        scale = goal.conclusion.args[0] if outer.op == "exp" else ONE
        rest = known.exp() - 1 if outer.op == "exp" else known.log()

        def evaluated(last: Goal) -> Proof | None:
            return prover.by(["rewrite", known, number], last, prover.evident, prover.directly)

        return prover.by(["factor", scale, rest], goal, prover.evident, prover.evident, evaluated)

    def named(goal: Goal) -> Proof | None:
        """The kernel cancels exp(log(u)) only if u has no factors, so u gets a name."""
        step = ["name", fresh(goal), inner]
        return prover.by(step, goal, prover.evident, lambda g: finish(g, g.hypotheses[-2]))

    last = named if outer.op == "exp" else partial(finish, lemma=given)
    return partial(prover.having, lemmas, finish=last) if len(lemmas) == len(needed) else None


def _solutions(reading: Reading, equation: Formula) -> Iterator[Formula]:
    """Equivalent equations with less on the left, or a sign that has to be settled first."""
    fact = reading.fact(equation) if reading.defines(equation) else None
    if fact is None:
        return
    setting, places = reading.setting, unknowns(fact.polynomial)
    for place in sorted(places):
        unknown = setting.meanings[place]
        elsewhere = frozenset().union(*(setting.meanings[p].free for p in places - {place}))
        constant, *between, lead = coefficients(fact.polynomial, place)
        if unknown.free <= elsewhere or any(between):
            continue
        sign = 1 if lead.leading_coefficient() > 0 else -1
        value = setting.term(-sign * constant) / setting.term(sign * lead)
        if not between and unknown.op in _INVERSES:
            yield unknown.args[0] == _INVERSES[unknown.op](value)
        elif not between and unknown.op == "var":
            yield unknown == value
        elif unknown.op == "var":
            root = value ** (ONE / (len(between) + 1))
            if reading.shown(unknown >= 0):
                yield unknown == root
            elif len(between) % 2:
                yield unknown == -root if reading.shown(unknown <= 0) else unknown >= 0


def _gives_a_value(equation: Formula) -> bool:
    pairs = equation.args, equation.args[::-1]
    return any(x.op == "var" and x.value not in value.free for x, value in pairs)


def _awkwardness(goal: Goal, solved: Formula) -> tuple[int, ...]:
    """A variable's bounds are of more use in the box than as hypotheses about its value."""
    left = solved.args[0]
    if left.op != "var":
        return 3, len(ordered(solved))
    ends = sum(not isinstance(end, Infinity) and end != 0 for end in goal.box[left.value])
    inside = any(
        n.op in ("log", "exp", "sqrt") and left.value in n.free
        for n in ordered(goal.conclusion)
        if isinstance(n, Term)
    )
    return int(inside), ends, len(ordered(solved))
