"""Signs of terms on a goal's range, and on pieces of a random variable's support within it.

Sampled points say what a sign seems to be. Each answer is noted as a fact, for the proof to
establish. Where a sign changes, the piece is cut at the root, or the goal is split into cases.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sympy

from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, all_of, log, sqrt, tanh
from powerproof.verify.methods.averages.symbols import Expression, Symbols, Unsolved, cancel
from powerproof.verify.methods.floats import evaluated, margins
from powerproof.verify.methods.scatter import Scatter

_DRAWN, _KEPT = 4_000, 400
_RARE = 0.02


class Fact(NamedTuple):
    formula: Formula
    form: Term
    """Right minus left, written so that its sign is evident from the facts before it."""


@dataclass
class Undetermined(Exception):
    """The term does not keep one sign on the goal's range."""

    term: Term
    signs: set[int]


@dataclass
class Cut(Exception):
    """A sign changes inside a piece of this variable's support."""

    u: Term
    place: Term


@dataclass(eq=False)
class Region:
    columns: dict[str, Any]
    """Sampled values for each variable."""
    symbols: Symbols = field(default_factory=Symbols)
    script: list[Any] = field(default_factory=list)
    """What a proof on this region should do first: establish facts, and rewrite terms."""
    outer: "Region | None" = None
    u: Term = ZERO
    low: Term | None = None
    high: Term | None = None

    @classmethod
    def of(cls, goal: Goal, *, edges: bool = True) -> "Region":
        """Points that meet the hypotheses, with or without some at the ends of the ranges."""
        box = {name: goal.box[name] for name in sorted(goal.formula.free)}
        scatter, rng = Scatter(box), np.random.default_rng(0)
        points = scatter.plain(_DRAWN if box else _KEPT, rng)
        if box:
            wild = scatter.varied(_DRAWN, rng).round(4).clip(scatter.low, scatter.high)
            points[:, ::2] = np.where(np.abs(wild) < 100, wild, points)[:, ::2]
            ends = np.where(rng.random(points.shape) < 0.5, scatter.low, scatter.high)
            points = np.where(np.isfinite(ends) & (rng.random(points.shape) < 0.1), ends, points)
        met = margins(all_of(goal.hypotheses), dict(zip(box, points, strict=True))).holds > 0
        inner = ((points != 0) & (points > scatter.low) & (points < scatter.high)).all(0)
        points = points[:, met & (edges | inner)][:, :_KEPT]
        return cls(dict(zip(box, points, strict=True)) | {"": np.zeros(points.shape[1])})

    def piece(self, u: Term, low: Term | None, high: Term | None) -> "Region":
        rng = np.random.default_rng(len(self.columns))
        share = rng.uniform(0.02, 0.98, len(self.columns[""]))
        end = next((end for end in (low, high) if end is not None), ZERO)
        away = 10 ** (3.5 * share - 2) * (1 + np.abs(self.values(end)))
        if low is None:
            values = rng.normal(0, 3, len(share)) if high is None else self.values(high) - away
        else:
            values = self.values(low) + (away if high is None else self.values(high - low) * share)
        wide = self.values(ONE if low is None or high is None else high - low) > 0
        columns = {
            name: column[wide] for name, column in (self.columns | {u.value: values}).items()
        }
        return Region(columns, self.symbols, [], self, u, low, high)

    def values(self, term: Term) -> Any:
        return evaluated(term, self.columns) + self.columns[""]

    def nonzero(self, term: Term) -> None:
        if self.sign(ZERO, term, strict=True) == 0:
            raise Unsolved

    def sign(self, small: Term, large: Term, *, strict: bool = False) -> int:
        """Of large - small. Unless `strict`, it may also be zero in places."""
        gap = large - small
        if self.outer and self.u.value not in gap.free:
            return self.outer.sign(small, large, strict=strict)
        expression = self.symbols.cancelled(self.symbols.of(gap))
        simple = self.symbols.term(expression)
        form = self._solved(expression) if self.outer and expression != 0 else simple
        values = self.values(simple)
        seen = Counter(np.sign(values[~np.isnan(values)]).astype(int).tolist())
        signs = set(seen)
        if self.outer and len(signs) > 1:  # Inside a piece, zeros and rare signs are from rounding.
            signs = {sign for sign in signs if sign and seen[sign] > _RARE * seen.total()}
        if not signs or (self.outer and len(signs) > 1):
            raise Unsolved
        if {1, -1} <= signs or (strict and len(signs) > 1):
            raise Undetermined(simple, signs)
        if sign := sum(signs):
            sides = (small, large) if sign > 0 else (large, small)
            fact = Formula("le" if 0 in signs else "lt", *sides)
            if not any(isinstance(done, Fact) and done.formula is fact for done in self.script):
                self.script.append(Fact(fact, form if sign > 0 else -form))
        return int(sign)

    def _solved(self, expression: Expression) -> Any:
        """The expression in a form whose sign is evident, once no root lies inside the piece."""
        if self.symbols.moving(expression, self.u):
            return self._peeled(expression)
        top, bottom = sympy.fraction(expression)
        x, (number, factors) = self.symbols.of(self.u), sympy.factor_list(top)
        form: Term = self.symbols.term(number / bottom)
        for factor, count in factors:
            form *= self._factored(sympy.Poly(factor, x)) ** count
        return form

    def _factored(self, polynomial: Expression) -> Any:
        term, coefficients = self.symbols.term, polynomial.all_coeffs()
        signs = {self._plain_sign(coefficient) for coefficient in coefficients}
        positive = self.low is not None and self.values(self.low).min(initial=0) >= 0
        if len(coefficients) > 3 or (positive and len(coefficients) > 1 and signs in ({1}, {-1})):
            return term(polynomial.as_expr())
        lead = term(coefficients[0])
        self.nonzero(lead)
        roots = [-coefficients[-1] / coefficients[0]][: len(coefficients) - 1]
        if len(coefficients) == 3:
            a, b, c = coefficients
            if self.sign(ZERO, discriminant := term(b * b / (4 * a * a) - c / a)) < 0:
                return lead * ((self.u + term(b / (2 * a))) ** 2 + -discriminant)
            reach = self.symbols.of(sqrt(discriminant))
            roots = [-b / (2 * a) - reach, -b / (2 * a) + reach]
        return math.prod((self._beside(term(root)) for root in roots), start=lead)

    def _plain_sign(self, coefficient: Expression) -> int | None:
        """1 or -1 if the coefficient never seems to take the other sign."""
        values = self.values(self.symbols.term(coefficient))
        return 1 if not (values < 0).any() else -1 if not (values > 0).any() else None

    def _beside(self, root: Term) -> Any:
        """u - root, as a sum of terms of one sign."""
        if self.low is not None and self.sign(self.low, root) <= 0:
            return (self.u - self.low) + self._excess(self.low, root)
        if self.high is not None and self.sign(root, self.high) <= 0:
            return -((self.high - self.u) + self._excess(root, self.high))
        raise Cut(self.u, root)

    def _excess(self, large: Term, small: Term) -> Any:
        return (
            ZERO if self.symbols.cancelled(self.symbols.of(large - small)) == 0 else large - small
        )

    def _peeled(self, expression: Expression) -> Any:
        """For c f(y) + b, the sign of y minus the inverse of f at -b / c is asked first."""
        symbols = self.symbols
        moving, whole = symbols.moving(expression, self.u), symbols.term(expression)
        weights = [cancel(expression.diff(symbol)) for symbol in moving]
        level = cancel(sum(map(sympy.Mul, weights, moving)) - expression) / weights[0]
        if any(self.u.value in symbols.term(part).free for part in (*weights, level)):
            return whole
        scale, terms = symbols.term(weights[0]), [symbols.terms[symbol] for symbol in moving]
        self.nonzero(scale)
        shares = [cancel(weight / weights[0]) for weight in weights]
        if all(t.op == "log" for t in terms) and all(share.is_Integer for share in shares):
            powers = (symbols.of(t.args[0]) ** n for t, n in zip(terms, shares, strict=True))
            ratio = symbols.term(math.prod(powers) / symbols.function("exp", level))
            self.sign(ONE, ratio)
            return scale * log(ratio)
        function, value = terms[0], symbols.term(level)
        if len(terms) > 1 or function.op not in ("exp", "sqrt", "rpow"):
            return whole
        if self.sign(ZERO, value, strict=function.op == "exp") <= 0:
            return scale * (function + -value)
        inner, power = function.args[0], function.args[-1]
        if function.op == "sqrt":
            self.sign(value**2, inner)
            return scale * (inner - value**2) / (function + value)
        if function.op == "exp":
            self.sign(log(value), inner)
            return scale * (function + value) * tanh((inner - log(value)) / 2)
        self.sign(value ** (1 / power), inner)
        return whole
