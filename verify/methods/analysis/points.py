"""Points of one variable's range at which something is zero or undefined, and signs near them."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from flint import fmpq

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.germs import Expansion, NoGerm, expanding
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Interval, enclose
from powerproof.verify.kernel.terms import (
    PARTIAL,
    RELATIONS,
    ZERO,
    Formula,
    Node,
    Term,
    defined,
    exact,
    obligation,
    ordered,
    pi,
    substitute,
    variable,
)
from powerproof.verify.kernel.truth import truth_on
from powerproof.verify.methods.analysis.forms import Form, factors_of
from powerproof.verify.methods.cases import Condition
from powerproof.verify.methods.touching import isolated

BITS = 400
_PROBE_ORDER = 24
_NARROW = 64
_SIMPLE_BITS = 8
"""The height of the rational inside a guess such as sqrt(2/3) or exp(1/3)."""


def value_of(term: Term, name: str, point: Term, bits: int = BITS) -> Interval | None:
    if point.op == "const":
        bits += 2 * point.value.height_bits()
        return enclose(term, {name: Interval(point.value, point.value)}, bits)[term]
    closed = substitute(term, {name: point})
    return enclose(closed, {}, bits)[closed]


def sign_at(term: Term, name: str, point: fmpq) -> int | None:
    """0 where intervals cannot tell, and None where the term may be undefined."""
    value = value_of(term, name, exact(point))
    return value and int(value.low > 0) - int(value.high < 0)


def is_special(goal: Goal, name: str, point: Term) -> bool:
    """Whether intervals around the point, however narrow, may fail to settle the goal."""
    if _degenerate(goal.conclusion, name, point):
        return True
    if not any(_degenerate(hypothesis, name, point) for hypothesis in goal.hypotheses):
        return False
    return not truth_on(substitute(goal.conclusion, {name: point}), {})


@lru_cache(maxsize=1024)
def _degenerate(formula: Formula, name: str, point: Term) -> bool:
    root = _critical(formula)
    if point.op == "const":
        box = {name: Interval(point.value, point.value)}
        values = enclose(root, box, BITS + 2 * point.value.height_bits())
    else:
        root = substitute(root, {name: point})
        values = enclose(root, {}, BITS)
    ranges = (values[part.args[0]] for part in root.args)
    return any(not value or (value.bounded and value.low <= 0 <= value.high) for value in ranges)


@lru_cache(maxsize=64)
def _critical(formula: Formula) -> Formula:
    """One root for the terms at whose zeros the formula is tight, undefined or has a kink."""

    def of(node: Node) -> Iterator[Term]:
        if node.op in RELATIONS or node.op in ("max", "min"):
            yield node.args[1] - node.args[0]
        elif node.op in ("abs", "rpow"):
            yield node.args[0]
        elif node.op in PARTIAL and isinstance(node, Term):
            yield obligation(node).args[1]

    terms = dict.fromkeys(term for node in ordered(formula) for term in of(node) if term.free)
    return Formula("and", *map(defined, terms))


def guesses(formula: Formula, name: str, piece: Interval) -> Iterator[Term]:
    """The piece's ends, then numbers in it that have a short description."""
    low, high = piece
    yield from (exact(low), exact(high), exact(simplest(low, high)))
    nodes, x = ordered(formula), variable(name)
    ops = {node.op for node in nodes}
    maps: dict[Term, Callable[[Term], Term]] = {x**2: lambda y: y.sqrt() if high > 0 else -y.sqrt()}
    maps[x**3] = lambda y: y.cbrt() if high > 0 else -(-y).cbrt()
    if ops & {"pi", "sin", "cos", "tan"}:
        maps |= {x / pi: lambda y: y * pi, 1 / (x * pi): lambda y: 1 / (y * pi)}
    if "log" in ops:
        maps[x.log()] = Term.exp
    if "exp" in ops and max(-low, high) < _SIMPLE_BITS:
        maps |= {x.exp(): Term.log, (1 / x).exp(): lambda y: 1 / y.log()}
    found = []
    for term, inverse in maps.items():
        image = enclose(term, {name: piece}, 64)[term]
        if image and image.bounded and (y := simplest(*image)).height_bits() <= _SIMPLE_BITS:
            found.append(inverse(exact(y)))
    if (high - low) * _NARROW < abs(low):
        found += _turning_points(formula, name, simplest(low - abs(low) / _NARROW, high))
    numbers = [n for n in nodes if isinstance(n, Term) and not n.free and n.op != "const"]
    for guess in (*found, *numbers, *(1 / number for number in numbers)):
        value = _enclosure(guess)
        if value and low < value.low < value.high < high:
            yield guess


@lru_cache(maxsize=64)
def _turning_points(formula: Formula, name: str, near: fmpq) -> list[Term]:
    """Zeros of the conclusion's slope that have a closed form, such as exp(exp(1))."""
    conclusion = formula.args[1] if formula.op == "implies" else formula
    if conclusion.op not in ("lt", "le"):
        return []
    with suppress(TooHard):
        slope = derivative(conclusion.args[1] - conclusion.args[0], variable(name))
        form = Form(slope, lambda term: sign_at(term, name, near))
        factors = factors_of(form.top) if form.top else ()
        equations = (isolated(Condition("eq", form.sum(factor), ZERO)) for factor, _ in factors)
        return [equation.right for equation in equations if equation.left.op == "var"]
    return []


@lru_cache(maxsize=1024)
def _enclosure(number: Term) -> Interval | None:
    return enclose(number, {}, BITS)[number]


def has_series(root_node: Node, name: str, point: Term, side: int, root: int) -> bool:
    """Whether each term under the node has a power series on that side of the point."""
    terms = [node for node in ordered(root_node) if isinstance(node, Term)]
    with expanding(_PROBE_ORDER, BITS), suppress(NoGerm, RecursionError):
        expansion = Expansion({}, name, point, side, root, tiny(root))
        return all(expansion.of(term).at_zero.prec > 1 for term in reversed(terms) if term.free)
    return False


def tiny(root: int) -> fmpq:
    """A distance whose root is small too."""
    return fmpq(1, 2 ** min(64 * root, 1_000))


def surroundings(point: Term, side: int, width: fmpq) -> Interval:
    """A short range on one side of a rational, or around any other number."""
    if point.op == "const":
        return Interval(*sorted((point.value, point.value + side * width)))
    value = _enclosure(point)
    assert value
    middle = (value.low / width).floor() * width
    return Interval(middle - width, middle + 2 * width)


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The rational of least height in the closed range, by continued fractions."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest(-high, -low)
    wholes = []
    while low.ceil() > high:
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    number = fmpq(low.ceil())
    for whole in reversed(wholes):
        number = whole + 1 / number
    return number


def roots_needed(formula: Node) -> list[int]:
    """Values of n such that all may be power series in the n-th root of the distance to a point."""
    needed: dict[Node, int] = {}
    for node in ordered(formula):
        own = 1
        if node.free and node.op == "sqrt":
            own = 2
        elif node.free and node.op == "rpow" and node.args[1].op == "const":
            own = int(node.args[1].value.q)
        needed[node] = own * math.lcm(*(needed[arg] for arg in node.args))
    return sorted({1, needed[formula]})
