"""Proving a goal with a margin in a few variables, by cutting its box until Taylor models fit."""

from itertools import product

from flint import fmpq

from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Interval, enclose
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import OPERATORS, Term, ordered
from powerproof.verify.kernel.truth import truth_on
from powerproof.verify.methods.analysis.strategies import TRANSCENDENTAL
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving

MAX_SIZE = 300
DEGREES = {2: 6, 3: 5, 4: 4}
"""For each number of variables."""
_CUTS_PER_VARIABLE = 8
_MODEL_WORK = 40
"""For each operation in the goal."""


def by_taylor_models(prover: Proving, goal: Goal) -> Proof | None:
    """Depth first, so that a point where the sides touch ends the attempt soon."""
    if not _is_suited(goal):
        return None
    names = sorted(goal.formula.free)
    proof: Proof = []
    pending = [(goal, 0)]
    while pending:
        piece, cuts = pending.pop()
        closed = prover.by(["ball"], piece)
        if not closed:
            prover.budget -= _MODEL_WORK * len(ordered(goal.formula))
            closed = prover.by(["model", DEGREES[len(names)]], piece)
        if closed:
            proof += closed
            continue
        if prover.budget <= 0 or cuts > _CUTS_PER_VARIABLE * len(names) or _is_tight(piece):
            return None
        name = _most_telling(piece, names[cuts % len(names) :] + names[: cuts % len(names)])
        proof.append(["split", name, str(_middle(piece.box[name]))])
        pending += [(half, cuts + 1) for half in reversed(premises(piece, proof[-1]))]
    return proof


def _is_suited(goal: Goal) -> bool:
    names, terms = goal.formula.free, [n for n in ordered(goal.formula) if isinstance(n, Term)]
    if goal.conclusion.op not in ("lt", "le") or len(names) not in DEGREES or len(terms) > MAX_SIZE:
        return False
    return (
        all(goal.box[name].bounded for name in names)
        and all(term.op in OPERATORS for term in terms)
        and any(term.op in TRANSCENDENTAL and term.free for term in terms)
        and not seems_false(goal.formula, goal.box)
    )


def _is_tight(piece: Goal) -> bool:
    """Whether the goal has no margin at a corner of the piece, or at its middle."""
    names, strict = sorted(piece.formula.free), piece.showing(piece.gap > 0).formula
    ranges = [piece.box[name] for name in names]
    return not all(
        truth_on(strict, {name: Interval(x, x) for name, x in zip(names, point, strict=True)})
        for point in (map(_middle, ranges), *product(*ranges))
    )


def _most_telling(piece: Goal, names: list[str]) -> str:
    """The variable whose width adds most to that of the gap; the first, if intervals cannot say."""

    def width_without(name: str) -> fmpq | None:
        middle = _middle(piece.box[name])
        value = enclose(piece.gap, piece.on(name, middle, middle).box, 64)[piece.gap]
        return value.high - value.low if value and value.bounded else None

    widths = {name: width for name in names if (width := width_without(name)) is not None}
    return min(widths, key=widths.__getitem__) if len(widths) == len(names) else names[0]


def _middle(interval: Interval) -> fmpq:
    return (interval.low + interval.high) / 2
