"""Asking z3 for a point where a formula fails or is undefined.

z3 sees only polynomials. Divisions are cleared, a comparison of sums of logs is exponentiated, and
any other function becomes a fresh variable with true facts about it. So `unsat` is a proof, but a
model is only a suggestion.
"""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

import z3
from flint import fmpq

from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box, Interval, enclose
from powerproof.verify.kernel.terms import (
    CONNECTIVES,
    ONE,
    PARTIAL,
    RELATIONS,
    Formula,
    Node,
    Term,
    UnknownOperator,
    apply,
    exact,
    exp,
    fold,
    has_average,
    obligation,
    ordered,
    pi,
    sqrt,
)
from powerproof.verify.kernel.truth import Point, truth_on

MAX_SIZE = 5_000
MAX_VARIABLES = 100
MAX_DEGREE = 64
MAX_MONOMIALS = 10**9
"""z3 multiplies polynomials out without counting that as work."""
MAX_BOUND_BITS = 300
MAX_KINKS = 6
BRIEF_RLIMIT = 30_000
MAX_LINEARISED_DEGREE = 32
"""Linearising raises its trial values to such powers, in steps that neither limit can stop."""
RUNAWAY_MILLISECONDS = 30_000
_COMPARED_PAIRS = 6
_ABSTRACTED = ("pi", "log", "exp", "sqrt", "erf", "expint", "sin", "cos", "atan", "tanh", "rpow")
_INCREASING = ("log", "exp", "erf", "atan", "tanh")
MAX_ROOT = 12
"""A power such as x^(7/10) is given by its equation, y^10 = x^7, up to this degree."""

_Linear: TypeAlias = dict[tuple[Term, Term], fmpq]
"""A sum of coefficient * term / divisor, keyed by (term, divisor). A divisor is a number."""


@dataclass(frozen=True)
class Answer:
    proved: bool = False
    model: Point | None = None
    spent: int = 0
    """In z3's units of work."""


class _Fraction(NamedTuple):
    top: Any
    bottom: Any
    """Positive wherever the term is defined."""


class _TooLarge(Exception):
    pass


def ask(formula: Formula, box: Box, rlimit: int) -> Answer:
    return _ask(formula, tuple((name, box[name]) for name in sorted(formula.free)), rlimit)


@lru_cache(maxsize=256)
def _ask(formula: Formula, ranges: tuple[tuple[str, Interval], ...], rlimit: int) -> Answer:
    nodes = ordered(formula)
    degree = max((node.value for node in nodes if node.op == "pow"), default=1)
    if len(nodes) > MAX_SIZE or len(ranges) > MAX_VARIABLES or degree > MAX_DEGREE:
        return Answer()
    if has_average(formula):  # Whether one is defined cannot be put to z3.
        return Answer()
    translation = _Translation(dict(ranges))
    try:
        failure = z3.Not(translation.holds(formula))
    except _TooLarge:
        return Answer()
    context = translation.context
    # Named procedures, because z3's default portfolio divides its effort by the clock.
    complete, linearising = _nlsat(context), z3.SimpleSolver(context)
    linearising.set("arith.nl.grobner", False)  # It can run on past both limits.
    # Its numbers grow as it goes on, so that each unit of its work costs ever more.
    brief = max(rlimit // 10, min(rlimit, BRIEF_RLIMIT))
    for solver, allowance in ((complete, rlimit), (linearising, brief)):
        if solver is linearising and _degree([failure, *translation.facts]) > MAX_LINEARISED_DEGREE:
            break
        solver.set(rlimit=allowance, timeout=RUNAWAY_MILLISECONDS)
        solver.add(failure, *translation.facts)
        outcome = solver.check()
        spent = int(solver.statistics().get_key_value("rlimit count"))
        if outcome == z3.unsat:
            return Answer(proved=True, spent=spent)
        if outcome == z3.sat:
            model = solver.model()
            values = {n: model.eval(x, True) for n, x in translation.variables.items()}
            return Answer(model={n: _term_of(value) for n, value in values.items()}, spent=spent)
    return Answer(spent=spent)


def _nlsat(context: Any) -> Any:
    """The complete procedure, without the `factor` step that z3's `qfnra-nlsat` puts before it.

    In z3 5.5.0, that step writes to freed memory if the allowance runs out while it is at work.
    """
    simplify = z3.With("simplify", elim_and=True, ctx=context)
    eliminate = "propagate-values", "solve-eqs", "elim-uncnstr", "elim-term-ite", "solve-eqs"
    steps = simplify, *eliminate, simplify, "tseitin-cnf-core", simplify, "nlsat"
    return z3.Then(*steps, ctx=context).solver()


def _degree(expressions: list[Any]) -> int:
    """The highest degree of a polynomial in these expressions of z3."""
    degrees: dict[int, int] = {}
    pending = list(expressions)
    while pending:
        parts = pending[-1].children()
        if unknown := [part for part in parts if part.get_id() not in degrees]:
            pending += unknown
            continue
        node, below = pending.pop(), [degrees[part.get_id()] for part in parts]
        own = 0 if z3.is_rational_value(node) else 1
        degrees[node.get_id()] = sum(below) if z3.is_mul(node) else max(below, default=own)
    return max(degrees.values())


def _term_of(value: Any) -> Term:
    """A model's number: exact if rational or quadratic, otherwise rounded."""
    if z3.is_rational_value(value):
        return Term("const", value=fmpq(value.as_string()))
    near = _term_of(value.approx(20))
    if len(value.poly()) != 3:
        return near
    c, b, a = (_term_of(coefficient).value for coefficient in value.poly())
    centre = -b / (2 * a)
    reach = sqrt(centre**2 - c / a)
    root: Term = exact(centre) + (reach if near.value > centre else -reach)
    return root


class _Translation:
    def __init__(self, box: Box) -> None:
        self.box, self.context = box, z3.Context()
        self.one = self.number(1)
        self.variables = {name: z3.Real(name, self.context) for name in box}
        self.facts: list[Any] = []
        self.values: dict[Node, _Fraction] = {}
        self.ranges: dict[Node, Interval | None] = {}
        self.abstracted: dict[str, list[Term]] = {}
        for name, x in self.variables.items():
            self.bound(x, box[name])

    def number(self, value: object) -> Any:
        return z3.RealVal(str(value), self.context)

    def bound(self, x: Any, interval: Interval) -> None:
        if interval.low is not BELOW:
            self.facts.append(x >= self.number(interval.low))
        if interval.high is not ABOVE:
            self.facts.append(x <= self.number(interval.high))

    def holds(self, formula: Formula) -> Any:
        """Each formula gets two conditions, "true" and "false", as neither holds if undefined."""
        pairs: dict[Node, tuple[Any, Any]] = {}
        for node in ordered(formula):
            if not isinstance(node, Formula):
                continue
            if node.op == "defined":
                pairs[node] = self.defined(node), z3.BoolVal(False, self.context)
            elif node.op in RELATIONS:
                defined, related = self.defined(node), self.relation(node)
                pairs[node] = z3.And(defined, related), z3.And(defined, z3.Not(related))
            elif node.op not in CONNECTIVES:
                raise UnknownOperator(node.op)
            else:
                args = [pairs[arg] for arg in node.args]
                if node.op in ("not", "implies"):
                    args[0] = args[0][::-1]
                outer, inner = (z3.And, z3.Or) if node.op == "and" else (z3.Or, z3.And)
                pairs[node] = (
                    outer([pair[0] for pair in args], self.context),
                    inner([pair[1] for pair in args], self.context),
                )
        return pairs[formula][0]

    def defined(self, root: Node) -> Any:
        needed = (obligation(n) for n in ordered(root) if isinstance(n, Term) and n.op in PARTIAL)
        doubtful = [self.met(need) for need in needed if not truth_on(need, self.box)]
        return z3.And(doubtful, self.context)

    def met(self, need: Formula) -> Any:
        if need.op in RELATIONS:
            return self.relation(need)
        return {"and": z3.And, "or": z3.Or}[need.op](*map(self.met, need.args))

    def relation(self, comparison: Formula) -> Any:
        """Right where both sides are defined; arbitrary elsewhere."""
        return self.sign(comparison.op, _linear(_bare(comparison.args[1] - comparison.args[0])))

    def sign(self, op: str, gap: _Linear) -> Any:
        if (by_logs := _logs_of_sides(gap, self.box)) is not None:
            return self.sign(op, by_logs)
        kinks = [key for key in gap if key[0].op in ("max", "min") and _has_log(key[0])]
        nested = sum(node.op in ("max", "min") for kink, _ in kinks for node in ordered(kink))
        if 0 < nested <= MAX_KINKS and len(gap) <= 32:
            (kink, divisor), rest = kinks[0], {k: c for k, c in gap.items() if k is not kinks[0]}
            a, b = (
                self.sign(op, _sum(rest, _linear(arg / divisor), gap[kinks[0]]))
                for arg in kink.args
            )
            smaller, larger = kink.args[::-1] if kink.op == "max" else kink.args
            return z3.If(self.sign("le", _linear(larger - smaller)), a, b)
        term = _with_sign_of(gap)
        if _monomials(term) > MAX_MONOMIALS:
            raise _TooLarge
        top = self.value(term).top
        return {"lt": top > 0, "le": top >= 0, "eq": top == 0, "ne": top != 0}[op]

    def value(self, term: Term) -> _Fraction:
        self.ranges |= enclose(term, self.box, 64)
        for node in ordered(term):
            if node not in self.values and isinstance(node, Term):
                self.values[node] = self.convert(node, [self.values[arg] for arg in node.args])
        return self.values[term]

    def times(self, *factors: Any) -> Any:
        return reduce(lambda a, b: b if a is self.one else a if b is self.one else a * b, factors)

    def convert(self, node: Term, args: list[_Fraction]) -> _Fraction:
        if node.op == "const":
            return _Fraction(self.number(node.value), self.one)
        if node.op == "var":
            return _Fraction(self.variables[node.value], self.one)
        if node.op in _ABSTRACTED:
            return _Fraction(self.abstract(node), self.one)
        a, b = args[0], args[-1]
        match node.op:
            case "neg":
                return _Fraction(-a.top, a.bottom)
            case "abs":
                return _Fraction(z3.If(a.top >= 0, a.top, -a.top), a.bottom)
            case "pow":
                return _Fraction(*(self.power(part, node.value) for part in a))
            case "mul":
                return _Fraction(self.times(a.top, b.top), self.times(a.bottom, b.bottom))
            case "div":
                known = self.ranges[node.args[1]]
                sign = self.one if known and known.low >= 0 else b.top
                return _Fraction(
                    self.times(a.top, b.bottom, sign), self.times(a.bottom, b.top, sign)
                )
            case "add" | "sub":
                x, y, bottom = self.common(a, b)
                return _Fraction(x + y if node.op == "add" else x - y, bottom)
            case "max" | "min":
                x, y, bottom = self.common(a, b)
                return _Fraction(z3.If(x >= y if node.op == "max" else x <= y, x, y), bottom)
        raise UnknownOperator(node.op)

    def common(self, a: _Fraction, b: _Fraction) -> tuple[Any, Any, Any]:
        if a.bottom.eq(b.bottom):
            return a.top, b.top, a.bottom
        bottom = self.times(a.bottom, b.bottom)
        return self.times(a.top, b.bottom), self.times(b.top, a.bottom), bottom

    def abstract(self, node: Term) -> Any:
        y = z3.FreshReal("y", self.context)
        if known := self.ranges[node]:
            self.bound(y, _coarse(known))
        if node.op == "pi":
            return y
        top, bottom = self.values[node.args[0]]
        # These hold for the true value if the argument is in the domain, and say nothing otherwise.
        valid = z3.And(bottom > 0, {"sqrt": top >= 0, "log": top > 0}.get(node.op, True))
        match node.op:
            case "sqrt":
                fact = z3.And(y >= 0, y * y * bottom == top)
            case "log":
                tangents = z3.And(y * bottom < top - bottom, y * top > top - bottom)
                fact = z3.If(top == bottom, y == 0, tangents)
            case "exp":
                tangents = z3.And(y * bottom > bottom + top, y * (bottom - top) < bottom, y > 0)
                fact = z3.If(top == 0, y == 1, tangents)
            case "erf":
                fact = z3.And(y > -1, y < 1, (y > 0) == (top > 0), (y < 0) == (top < 0))
            case "expint":
                fact = z3.Implies(top > 0, y > 0)
            case "atan" | "tanh":
                limit = self.value(pi).top / 2 if node.op == "atan" else self.one
                inside = z3.And(y > -limit, y < limit, y * top > 0)
                fact = z3.If(top == 0, y == 0, z3.And(inside, _nearer_zero(y * bottom, top)))
            case "sin" | "cos":
                fact = self.wave(node, y)
            case "rpow":
                fact = self.real_power(node, y)
            case _:
                raise UnknownOperator(node.op)
        self.facts.append(z3.Implies(valid, fact))
        others = self.abstracted.setdefault(node.op, [])
        for other in others[-_COMPARED_PAIRS:] if node.op in _INCREASING else ():
            argument, z = self.values[other.args[0]], self.values[other].top
            u, v, _ = self.common(_Fraction(top, bottom), argument)
            both = z3.And(
                valid, argument.bottom > 0, argument.top > 0 if node.op == "log" else True
            )
            self.facts.append(z3.Implies(both, z3.And((u < v) == (y < z), (u > v) == (y > z))))
        others.append(node)
        return y

    def wave(self, node: Term, y: Any) -> Any:
        """Facts about y, the sine or cosine of top / bottom."""
        (top, bottom), half_turn = self.values[node.args[0]], self.value(pi).top
        partner = self.values.get(apply("cos" if node.op == "sin" else "sin", *node.args))
        on_circle = y * y <= 1 if partner is None else y * y + partner.top * partner.top == 1
        if node.op == "sin":
            signed = z3.Implies(_nearer_zero(top, half_turn * bottom), y * top > 0)
            return z3.If(top == 0, y == 0, z3.And(on_circle, signed, _nearer_zero(y * bottom, top)))
        signed = z3.Implies(_nearer_zero(2 * top, half_turn * bottom), y > 0)
        above_parabola = 2 * (1 - y) * bottom * bottom < top * top
        return z3.And(on_circle, z3.If(top == 0, y == 1, z3.And(signed, above_parabola)))

    def real_power(self, node: Term, y: Any) -> Any:
        """Facts about y = a^b. Each holds if both arguments are defined."""
        a, b = (self.values[arg] for arg in node.args)
        exponent = node.args[1].value if node.args[1].op == "const" else None
        if exponent is not None and max(abs(exponent.p), exponent.q) <= MAX_ROOT:
            above, below = (self.power(part, abs(int(exponent.p))) for part in a)
            above, below = (above, below) if exponent > 0 else (below, above)
            facts = [self.power(y, int(exponent.q)) * below == above]
        else:
            rise, excess = a.top - a.bottom, b.top - b.bottom
            over_tangent = (y - 1) * a.bottom * b.bottom - b.top * rise
            facts = [
                _same_sign(y - 1, rise * b.top),
                _same_sign(y * a.bottom - a.top, rise * excess),
                _same_sign(over_tangent, rise * rise * b.top * excess),
            ]
            for other in self.abstracted.get("rpow", [])[-_COMPARED_PAIRS:]:
                (c, d), z = (self.values[arg] for arg in other.args), self.values[other].top
                bases, exponents = (u - v for u, v, _ in (self.common(a, c), self.common(b, d)))
                ordered_alike = z3.And(
                    z3.Implies(exponents == 0, _same_sign(y - z, bases * b.top)),
                    z3.Implies(bases == 0, _same_sign(y - z, exponents * rise)),
                )
                facts.append(
                    z3.Implies(z3.And(c.top > 0, c.bottom > 0, d.bottom > 0), ordered_alike)
                )
        positive, zero = z3.And(a.top > 0, b.bottom > 0), z3.And(a.top == 0, b.top > 0)
        return z3.And(z3.Implies(positive, z3.And(y > 0, *facts)), z3.Implies(zero, y == 0))

    def power(self, base: Any, exponent: int) -> Any:
        return self.times(self.one, *[base] * exponent)


def _same_sign(a: Any, b: Any) -> Any:
    return z3.And((a > 0) == (b > 0), (a < 0) == (b < 0))


def _nearer_zero(a: Any, b: Any) -> Any:
    return z3.Or(z3.And(-b < a, a < b), z3.And(b < a, a < -b))


def _monomials(term: Term) -> int:
    """An upper estimate for the term over one denominator, multiplied out."""
    atoms = [node for node in ordered(term) if node.op in ("var", *_ABSTRACTED)]

    def visit(node: Term, args: list[tuple[int, int, int]]) -> tuple[int, int, int]:
        """The monomials above and below the line, and the degree."""
        if not args or node.op in _ABSTRACTED:
            return 1, 1, int(node.op != "const")
        (a, b, degree), (c, d, other) = args[0], args[-1]
        match node.op:
            case "neg" | "abs":
                return args[0]
            case "pow":
                sizes = a**node.value, b**node.value, degree * node.value
            case "mul":
                sizes = a * c, b * d, degree + other
            case "div":
                sizes = a * d, b * c, degree + other
            case _:
                sizes = a * d + b * c, b * d, degree + other if b * d > 1 else max(degree, other)
        top, bottom, degree = (min(size, MAX_MONOMIALS + 1) for size in sizes)
        return top, bottom, degree

    top, _, degree = fold(term, visit)[term]
    return min(top, math.comb(degree + len(atoms), len(atoms)))


def _coarse(interval: Interval) -> Interval:
    """Drop ends such as 2^-30000, on which z3 can stall past any limit."""
    low, high = (end in (BELOW, ABOVE) or end.height_bits() > MAX_BOUND_BITS for end in interval)
    return Interval(BELOW if low else interval.low, ABOVE if high else interval.high)


def _bare(term: Term) -> Term:
    def visit(node: Term, args: list[Term]) -> Term:
        if node.op in ("named", "derivative"):
            return args[-1]
        if node.op == "tan":
            return apply("div", args[0].sin(), args[0].cos())
        return apply(node.op, *args, value=node.value) if args else node

    return fold(term, visit)[term]


def _has_log(term: Node) -> bool:
    return any(node.op == "log" for node in ordered(term))


def _sum(a: _Linear, b: _Linear, times: fmpq) -> _Linear:
    total = {key: a.get(key, 0) + times * b.get(key, 0) for key in itertools.chain(a, b)}
    return {key: coefficient for key, coefficient in total.items() if coefficient != 0}


def _linear(term: Term) -> _Linear:
    def visit(node: Term, args: list[_Linear]) -> _Linear:
        last = node.args[-1] if args else node
        if node.op == "const":
            return _sum({}, {(ONE, ONE): fmpq(1)}, node.value)
        if node.op in ("add", "sub", "neg"):
            first = {} if node.op == "neg" else args[0]
            return _sum(first, args[-1], fmpq(1 if node.op == "add" else -1))
        if node.op == "mul" and "const" in (node.args[0].op, last.op):
            number, other = (last, args[0]) if last.op == "const" else (node.args[0], args[1])
            return _sum({}, other, number.value)
        if node.op == "div" and last.op == "const" and last.value != 0:
            return _sum({}, args[0], 1 / last.value)
        if node.op == "div" and _is_log_of_base(last) and all(d is ONE for _, d in args[0]):
            return {(summand, last): c for (summand, _), c in args[0].items()}
        return {(node, ONE): fmpq(1)}

    return fold(term, visit)[term]


def _logs_of_sides(gap: _Linear, box: Box) -> _Linear | None:
    """For a - b with fractional powers in it, and a and b positive: log a - log b."""
    sides = {c > 0: exact(abs(c)) * term / divisor for (term, divisor), c in gap.items()}
    nodes = (node for side in sides.values() for node in ordered(side))
    powers = (node.op == "rpow" or (node.op == "exp" and _has_log(node)) for node in nodes)
    if not (len(gap) == len(sides) == 2 and any(powers)):
        return None

    def log_of(node: Term, logs: list[Any]) -> Any:
        """None unless the node is positive wherever it is defined."""
        if node.op == "exp":
            return node.args[0]
        if node.op == "rpow" and logs[0] is not None:
            return node.args[1] * logs[0]
        if node.op in ("mul", "div", "pow") and all(log is not None for log in logs):
            if node.op == "pow":
                return node.value * logs[0]
            return logs[0] + logs[1] if node.op == "mul" else logs[0] - logs[1]
        if node.op == "const" and node.value == 1:
            return exact(0)
        unpowered = all(inner.op not in ("exp", "rpow") for inner in ordered(node))
        return node.log() if unpowered and truth_on(node > 0, box) else None

    above, below = (fold(sides[sign], log_of)[sides[sign]] for sign in (True, False))
    return None if above is None or below is None else _linear(above - below)


def _is_log_of_base(term: Term) -> bool:
    return term.op == "log" and term.args[0].op == "const" and bool(term.args[0].value > 1)


def _with_sign_of(gap: _Linear) -> Term:
    """The sum itself, or if it is a sum of logs in one base, a difference of products."""
    plain: Term = sum((exact(c) * term / divisor for (term, divisor), c in gap.items()), exact(0))
    constant = next((c for (term, divisor), c in gap.items() if term is ONE is divisor), 0)
    logs = [(term, d, c) for (term, d), c in gap.items() if not term is ONE is d]
    if len({id(d) for _, d, _ in logs}) != 1 or any(term.op != "log" for term, _, _ in logs):
        return plain
    powers, divisor = [(term.args[0], c) for term, _, c in logs], logs[0][1]
    if constant != 0 and divisor is not ONE:
        powers.append((divisor.args[0], constant))
    scale = fmpq(math.lcm(*(int(c.q) for _, c in powers)), math.gcd(*(int(c.p) for _, c in powers)))
    if sum(abs(c) for _, c in powers) * scale > MAX_DEGREE:
        return plain
    above = math.prod((base ** (c * scale) for base, c in powers if c > 0), start=ONE)
    below = math.prod((base ** (-c * scale) for base, c in powers if c < 0), start=ONE)
    if constant != 0 and divisor is ONE:
        above *= exp(constant * scale)
    difference: Term = above - below
    return difference
