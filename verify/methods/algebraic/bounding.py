"""Replacing every root by a rational bound that touches it where all variables are equal.

Unlike the moves in `roots`, this works on the goal as it was written. So the roots may stand on
both sides, or inside a denominator.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from powerproof.verify.kernel.algebra import Polynomial, Ratio, TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    apply,
    exact,
    fold,
    ordered,
    sqrt,
)
from powerproof.verify.methods.algebraic.polynomials import (
    by_degree_in,
    lowest_terms,
    over,
    summands_of,
    summed,
    unknowns,
)
from powerproof.verify.methods.algebraic.reading import MAX_ROOT, Reading
from powerproof.verify.methods.algebraic.roots import likely_tie
from powerproof.verify.methods.algebraic.sampling import points_of
from powerproof.verify.methods.algebraic.search import Task
from powerproof.verify.methods.algebraic.setting import Shown, total
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.floats import Floats, Program
from powerproof.verify.methods.tactics import Proof, Proving

MAX_ROOTS = 9
MAX_VARIABLES = 6
MAX_SIZE = 300
MAX_RADICAND_TERMS = 40
MAX_RADICAND_DEGREE = 12
_PLANS_TRIED, _NOISE = 3, 1e-9
_ALGEBRAIC = {"var", "add", "sub", "neg", "mul", "div", "pow", "named", "sqrt", "rpow"}


class _Step(NamedTuple):
    """A summand, and what it falls to when one root is replaced."""

    before: Term
    after: Term
    needed: Formula
    """That the bound lies on the right side of the root."""


def by_rational_bounds(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    conclusion = goal.conclusion
    if conclusion.op not in ("lt", "le") or not 1 < len(conclusion.free) <= MAX_VARIABLES:
        return None
    nodes = ordered(goal.gap)
    roots = [node for node in nodes if isinstance(node, Term) and _is_root(node)]
    if not 1 < len(roots) <= MAX_ROOTS or len(nodes) > MAX_SIZE:
        return None
    if any(node.free and node.op not in _ALGEBRAIC for node in nodes):
        return None
    if not all(map(_is_simple, roots)):
        return None
    with suppress(TooHard), prover.sparing():
        reading = read(prover, goal)
        if reading.defines(conclusion):
            plans = _Planner(reading, roots).plans()
            for _, (steps, rest) in zip(range(_PLANS_TRIED), plans, strict=False):
                if shown := _followed(reading, steps, Formula(conclusion.op, ZERO, rest)):
                    return reading.proof(reading.search.closing(shown))
    return None


def _is_root(node: Node) -> bool:
    return node.op in ("sqrt", "rpow") and bool(node.free)


def _is_simple(root: Term) -> bool:
    fixed = root.op == "sqrt" or (root.args[1].op == "const" and root.args[1].value.q <= MAX_ROOT)
    return fixed and not any(node.op in ("sqrt", "rpow") for node in ordered(root.args[0]))


def _exponent(root: Term) -> Any:
    return ONE.value / 2 if root.op == "sqrt" else root.args[1].value


def _followed(reading: Reading, steps: list[_Step], rest: Formula) -> Shown | None:
    """The gap is what remains, plus each fall. A fall is a multiple of the error of a bound."""
    if not reading.defines(rest) or not (remaining := reading.shown(rest)):
        return None
    parts = [remaining]
    for before, after, needed in steps:
        if not (reading.defines(after) and reading.defines(needed)):
            return None
        error = reading.ratio(needed.args[1] - needed.args[0])
        if error.top.is_zero():
            continue
        multiple = reading.search.quotient(
            over(reading.ratio(before - after), error), reading.setting
        )
        if not (multiple and (bounded := reading.shown(needed))):
            return None
        parts.append(multiple * bounded)
    return total(parts)


class _Planner:
    """It chooses the bounds, and tests them in floats."""

    def __init__(self, reading: Reading, roots: list[Term]) -> None:
        gap = reading.goal.gap
        top = reading.ratio(gap).top
        self.reading, self.roots, self.summands = reading, roots, list(summands_of(gap, 1))
        setting = self.setting = reading.setting
        places = [at for at, term in enumerate(setting.meanings) if term.op == "var"]
        self.names = [setting.meanings[place].value for place in places]
        self.points = points_of(setting, setting.about(top), reading.search.spend)[places]
        self.tie = likely_tie(Task(top, setting, "le"))
        used = [place for place in places if setting.meanings[place].free <= gap.free]
        self.mean = sum(map(setting.ring.gen, used)) / (len(used) * self.tie)

    def plans(self) -> Iterator[tuple[list[_Step], Term]]:
        """The steps, and the sum that they leave. Those with the simplest bounds come first."""
        units = (self.mean, self.mean**0)
        ways = [(unit, way) for unit in units for way in ("planes", "powers", "factors")]
        guesses = [[self._guess(root, *way) for root in self.roots] for way in ways]
        seen = set()
        for accuracy in range(3):
            for guessed in (each for each in guesses if all(g is not None for g in each)):
                plan = self._plan(dict(zip(self.roots, guessed, strict=True)), accuracy)
                if plan and plan[1] not in seen:
                    seen.add(plan[1])
                    yield plan

    def _plan(self, guesses: dict[Term, Any], accuracy: int) -> tuple[list[_Step], Term] | None:
        steps, left = [], []
        for summand in self.summands:
            for root in [root for root in self.roots if root in set(ordered(summand))]:
                guess, radicand = guesses[root]
                for bound in _bounds(guess, radicand, int(_exponent(root).q), accuracy):
                    after = _replaced(summand, root, bound)
                    if self._seems_positive([summand, -after]):
                        below = self._seems_positive([root, -bound])
                        steps.append(
                            _Step(summand, after, bound <= root if below else root <= bound)
                        )
                        summand = after
                        break
                else:
                    return None
            left.append(summand)
        return (steps, summed(left)) if self._seems_positive(left) else None

    def _seems_positive(self, parts: list[Term]) -> bool:
        """Whether their sum is never clearly negative."""
        program = Program(parts, self.names)
        self.reading.search.spend(50 + 2 * program.size)
        values: Floats = program(self.points)
        with np.errstate(all="ignore"):
            return bool((values.sum(axis=0) >= -_NOISE * np.abs(values).sum(axis=0)).all())

    def _guess(self, root: Term, unit: Polynomial, way: str) -> tuple[Term, Term] | None:
        """A term that touches the root at the tie, and the radicand of the root over that term.

        Each factor of the radicand gives way to a form of degree 1, or stays as it is. What remains
        is a geometric mean, which gives way to the arithmetic one. `unit` evens out the degrees.
        """
        exponent, radicand = _exponent(root), self.reading.ratio(root.args[0])
        levels = [self._at_tie(part) for part in radicand]
        if sum(map(len, radicand)) > MAX_RADICAND_TERMS or levels[0] * levels[1] <= 0:
            return None
        if sum(part.total_degree() for part in radicand) * abs(exponent.p) > MAX_RADICAND_DEGREE:
            return None
        powers: list[tuple[Polynomial, Any]] = []
        for part, sign in zip(radicand, (1, -1), strict=True):
            for factor, count in part.factor()[1] if way != "powers" else [(part, 1)]:
                if not factor.is_constant():
                    form, degree = self._form(factor / self._at_tie(factor), way, sign * exponent)
                    powers.append((form, sign * count * exponent * degree))
        guess = _product([(form, int(power.floor())) for form, power in powers], unit)
        shares = [(form, power - power.floor()) for form, power in powers]
        count = sum((share for _, share in shares), ZERO.value)
        missing = count.ceil() - count
        if count:
            mean = (sum(form * share for form, share in shares) + missing * unit) / count.ceil()
            guess = Ratio(guess.top * mean ** int(count.ceil()), guess.bottom)
        degree, lifted = int(exponent.q), int(missing * exponent.q)
        quotient = [
            (radicand.top / levels[0], int(exponent.p)),
            (radicand.bottom / levels[1], -int(exponent.p)),
            (guess.top, -degree),
            (guess.bottom, degree),
            (unit, lifted),
        ]
        level = exact(levels[0] / levels[1])
        scale = (
            sqrt(level) ** int(exponent.p) if degree == 2 else apply("rpow", level, exact(exponent))
        )
        if missing and not unit.is_constant():
            scale /= (self.setting.term(unit) ** (ONE / degree)) ** lifted
        return scale * self._term(guess), self._term(_product(quotient, unit))

    def _form(self, factor: Polynomial, way: str, exponent: Any) -> tuple[Polynomial, Any]:
        """A form, and the power of it that touches the factor. Both are 1 at the tie."""
        degree = int(factor.total_degree())
        if way == "factors":
            return factor, 1
        power = abs(degree * exponent)
        homogeneous = len(by_degree_in(factor, unknowns(factor))) == 1
        power = int(power) if way == "powers" and homogeneous and power.q == 1 else 1
        slopes = {p: self._at_tie(factor.derivative(p)) * self.tie for p in unknowns(factor)}
        ring = self.setting.ring
        rises = (slope * ((ring.gen(p) / self.tie) ** power - 1) for p, slope in slopes.items())
        return 1 + sum(rises) / degree, ONE.value * degree / power

    def _at_tie(self, polynomial: Polynomial) -> Any:
        return polynomial(*[self.tie] * self.setting.ring.nvars())

    def _term(self, ratio: Ratio) -> Term:
        self.reading.search.spend(10 * sum(map(len, ratio)))
        term: Term = self.setting.term(ratio.top) / self.setting.term(ratio.bottom)
        return term


def _product(powers: list[tuple[Polynomial, int]], like: Polynomial) -> Ratio:
    top = math.prod((base**power for base, power in powers if power > 0), start=like**0)
    bottom = math.prod((base**-power for base, power in powers if power < 0), start=like**0)
    return lowest_terms(top, bottom)


def _bounds(guess: Term, radicand: Term, degree: int, accuracy: int) -> Iterator[Term]:
    """On guess * radicand^(1 / degree), from both sides. Newton's method from 1 gives them."""
    if accuracy == 0:
        yield guess
    above = ONE
    for _ in range(max(accuracy, 1)):
        above = ((degree - 1) * above + radicand / above ** (degree - 1)) / degree
    yield guess * above
    yield guess * radicand / above ** (degree - 1)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    def visit(node: Term, args: list[Term]) -> Term:
        return new if node is old else apply(node.op, *args, value=node.value) if args else node

    return fold(term, visit)[term]
