"""Minkowski's inequality: a sum of lengths of vectors is at least the length of their sum."""

import itertools
from contextlib import suppress
from typing import NamedTuple

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, ordered, sqrt
from powerproof.verify.methods.algebraic.polynomials import summands_of, summed
from powerproof.verify.methods.algebraic.search import Search
from powerproof.verify.methods.algebraic.setting import Shown, number, total
from powerproof.verify.methods.algebraic.strategies import read
from powerproof.verify.methods.tactics import Proof, Proving

MAX_VECTORS = 6
MAX_ENTRIES = 4
MAX_SIZE = 300


class _Vector(NamedTuple):
    length: Term
    entries: list[Term]


def by_minkowski(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """For roots of sums of squares on the larger side. Entries are added in the order written."""
    conclusion = goal.conclusion
    if conclusion.op not in ("lt", "le") or len(ordered(conclusion)) > MAX_SIZE:
        return None
    summands = list(summands_of(conclusion.args[1], 1))
    vectors = [vector for vector in map(_as_vector, summands) if vector]
    if not 1 < len(vectors) <= MAX_VECTORS or len({len(v.entries) for v in vectors}) > 1:
        return None
    columns = zip(*(vector.entries for vector in vectors), strict=True)
    length = sqrt(summed([summed(column) ** 2 for column in columns]))
    others = [term for term in summands if not _as_vector(term)]
    reduced = Formula(conclusion.op, conclusion.args[0], summed([length, *others]))
    with suppress(TooHard), prover.sparing():
        reading = read(prover, goal)
        search = reading.search
        if reading.defines(conclusion) and reading.defines(reduced):
            rest = reading.shown(reduced)
            pairs = [_cauchy(search, *pair) for pair in itertools.combinations(vectors, 2)]
            lengths = summed([vector.length for vector in vectors])
            triangle = _by_squares(search, length, lengths, number(2) * total(pairs))
            return reading.proof(search.closing(triangle + rest) if rest else None)
    return None


def _as_vector(term: Term) -> _Vector | None:
    if term.op != "sqrt" or not term.free:
        return None
    squares = list(summands_of(term.args[0], 1))[::-1]
    entries = [entry for entry in map(_unsquared, squares) if entry is not None]
    return _Vector(term, entries) if 1 < len(entries) == len(squares) <= MAX_ENTRIES else None


def _unsquared(term: Term) -> Term | None:
    """A term whose square it is."""
    if term.op == "const" and term.value > 0:
        root: Term = ONE if term is ONE else sqrt(term)
        return root
    if term.op == "pow" and term.value % 2 == 0:
        half: Term = term.args[0] ** (term.value // 2)
        return half
    if term.op in ("mul", "div"):
        a, b = map(_unsquared, term.args)
        return None if a is None or b is None else a * b if term.op == "mul" else a / b
    return None


def _cauchy(search: Search, u: _Vector, v: _Vector) -> Shown:
    """|u| |v| - u . v, by Lagrange's identity."""
    pairs = list(zip(u.entries, v.entries, strict=True))
    minors = [(a * d - b * c) ** 2 for (a, b), (c, d) in itertools.combinations(pairs, 2)]
    dot = summed([a * b for a, b in pairs])
    return _by_squares(search, dot, u.length * v.length, Shown(summed(minors)))


def _by_squares(search: Search, small: Term, large: Term, spare: Shown) -> Shown:
    """large - small, where large is evidently not negative and `spare` is large^2 - small^2."""
    gap = large - small
    if_negative = search.closing(spare / Shown(2 * large + (ZERO - gap)))

    def tactic(goal: Goal) -> Proof | None:
        return search.prover.by(["cases", gap >= ZERO], goal, search.prover.evident, if_negative)

    return Shown(gap, lemmas=((gap >= ZERO, tactic),))
