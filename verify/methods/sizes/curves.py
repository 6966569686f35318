"""A sum of w f(v), against a tangent to f (Jensen's inequality) or against a chord of f."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from powerproof.verify.kernel.indices import at
from powerproof.verify.kernel.terms import ONE, ZERO, Term, exact, ordered, substitute, variable
from powerproof.verify.methods.averages.slopes import slope_through
from powerproof.verify.methods.sizes import facts
from powerproof.verify.methods.sizes.arguments import Argument, by_scalars
from powerproof.verify.methods.sizes.bounds import MOST_SUMS, ORDERS, linear, linear_in
from powerproof.verify.methods.sizes.expansions import atom, atoms, plus, term_of
from powerproof.verify.methods.sizes.facts import Weighted
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import replaced, same_indices, series_in, spare_index

_POINT = variable("the point")


class _Line(NamedTuple):
    """It passes through (start, height), with that slope."""

    start: Term
    height: Term
    rise: Term
    end: Term | None = None
    """Where a chord meets the curve again."""


def with_lines(argument: Argument, basics: Sequence[Term]) -> bool:
    """By one line that would be enough, which is cheap to tell; or else by all the tangents."""
    curves = list(_curves(argument, basics))
    for lines in (_Curve.tangents, _Curve.chords):
        for curve in curves:
            for line, sign in itertools.product(lines(curve, argument), (1, -1)):
                if curve.suffices(argument, line, sign) and curve.gained(argument, line, sign):
                    return argument.by_scalars(Effort.USUAL)
    for curve in curves:
        tangents = itertools.product(curve.tangents(argument), (1, -1))
        gained = any(curve.gained(argument, line, sign) for line, sign in tangents)
        if gained and argument.by_scalars(Effort.USUAL):
            return True
    return argument.by_scalars(Effort.HARD)


def _curves(argument: Argument, basics: Sequence[Term]) -> Iterator["_Curve"]:
    """Any two sums may be those of w and of w v. The others are tried together, then alone."""
    gap = argument.expand(argument.gap)
    for ones in dict.fromkeys(Term("total", ONE, *each.args[1:]) for each in basics):
        sums = sorted((t for t in basics if same_indices(t, ones)), key=lambda t: len(ordered(t)))
        for weights, values in itertools.permutations([ones, *sums[:MOST_SUMS]], 2):
            others = [each for each in sums if each is not weights and each is not values]
            targets = [[(ONE, total)] for total in others]
            if (together := linear_in(gap, others)) and len(together.weights) > 1:
                targets.insert(0, [(term_of(w), total) for total, w in together.weights.items()])
            for target in targets if values is not ones else ():
                if (curve := _function(argument, target, weights, values)) is not None:
                    yield _Curve(weights, values, target, curve)


def _function(argument: Argument, target: Weighted, weights: Term, values: Term) -> Term | None:
    """The f for which the target's term is w f(v), where the two sums have the terms w and w v."""
    expand, index = argument.expand, spare_index(weights, values, *itertools.chain(*target))
    weight = expand(at(weights, index))
    value = expand.over(expand(at(values, index)), weight)
    summand = sum((coefficient * at(total, index) for coefficient, total in target), ZERO)
    ratio = term_of(expand.over(expand(summand), weight))
    for unknown in atoms(value) if len(value) == 1 else ():
        exponent = dict(next(iter(value)))[unknown]
        if abs(exponent) == 1:
            rest = term_of(expand.over(value, atom(unknown, exponent)))
            curve = expand.tidied(replaced(ratio, unknown, (_POINT / rest) ** exponent))
            if index.value not in curve.free and _POINT.value in curve.free:
                return curve
    return None


class _Curve(NamedTuple):
    weights: Term
    values: Term
    target: Weighted
    function: Term

    def of(self, point: Term) -> Term:
        return substitute(self.function, {_POINT.value: point})

    def tangents(self, argument: Argument) -> Iterator[_Line]:
        """At the weighted mean of v, or at what the hypotheses bound that by."""
        slope = argument.expand.tidied(slope_through(self.function, _POINT))
        means = [
            _bound_on(argument, self.values) / _bound_on(argument, self.weights),
            self.values / argument.expand.tidied(self.weights),
        ]
        for mean in dict.fromkeys(means):
            yield _Line(mean, self.of(mean), substitute(slope, {_POINT.value: mean}))

    def chords(self, argument: Argument) -> Iterator[_Line]:
        """Across the range of an entry, and from 0 to the whole sum, which no term exceeds."""
        tidied, index = argument.expand.tidied, spare_index(self.weights, self.values)
        value, spans = self._value(argument, index), []
        if (
            value.op == "entry"
            and (ends := argument.sequent.domain.box[value.args[0].value]).bounded
        ):
            spans += [exact(list(ends))] if ends.low < ends.high else []
        if self.weights.args[0] is ONE and argument.shows(self.values > 0):
            spans.append([ZERO, self.values])
        for start, end in spans:
            height = tidied(self.of(start))
            yield _Line(start, height, (tidied(self.of(end)) - height) / (end - start), end)

    def suffices(self, argument: Argument, line: _Line, sign: int) -> bool:
        terms = (weight * total for weight, total in self._excess(argument, line, sign))
        assuming = argument.sequent.showing(argument.goal, sum(terms, ZERO) >= 0)
        return argument.attempt(by_scalars(Effort.USUAL), assuming) is not None

    def gained(self, argument: Argument, line: _Line, sign: int) -> bool:
        """`sign` is 1 if the curve is to lie above the line, and -1 if below."""
        excess = self._excess(argument, line, sign)
        return facts.compare(argument, "le", excess, partial(self._beside, line, sign))

    def _excess(self, argument: Argument, line: _Line, sign: int) -> Weighted:
        if self.weights.args[0] is ONE:
            facts.count(argument, *self.weights.args[1:])
        return [
            *((sign * coefficient, total) for coefficient, total in self.target),
            (-sign * line.rise, self.values),
            (sign * (line.rise * line.start - line.height), self.weights),
        ]

    def _value(self, argument: Argument, index: Term) -> Term:
        return argument.expand.tidied(at(self.values, index) / at(self.weights, index))

    def _beside(self, line: _Line, sign: int, argument: Argument) -> bool:
        argument.step("any index")
        facts.instantiate(argument)
        index = argument.indices[-1]
        weight, value = at(self.weights, index), self._value(argument, index)
        inner = series_in(self.function)
        for total in dict.fromkeys([*inner, *[self.values] * (line.end is self.values)]):
            facts.single_out(argument, total)
        if line.end is self.values:
            # As a share of the sum, the value has a fixed range, across which a curve can bend.
            share = value / self.values
            top = argument.expand.tidied(self.of(self.values))
            excess = self.of(share * self.values) - line.height - (top - line.height) * share
            naming = [share]
        else:
            excess = self.of(value) - line.height - line.rise * (value - line.start)
            naming = [] if inner else [line.start, value]
        excess = excess if sign > 0 else -excess
        return (
            argument.have(weight >= 0, facts.SLIGHTLY)
            and argument.have(excess >= 0, lambda rest: rest.by_scalars(Effort.HARD, naming))
            and argument.have(weight * excess >= 0, by_scalars())
            and argument.by_scalars(Effort.USUAL)
        )


def _bound_on(argument: Argument, total: Term) -> Term:
    """What a hypothesis equates the sum to, or bounds it by; or else the sum itself."""
    for relation in argument.given:
        gap = argument.expand(relation.args[1] - relation.args[0]) if relation.op in ORDERS else {}
        if (form := linear(gap)) and form.weights.keys() == {total} and form.rest:
            return term_of(argument.expand.over(plus({}, form.rest, -1), form.weights[total]))
    return argument.expand.tidied(total)
