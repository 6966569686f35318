"""Using a hypothesis about each index on whole sums: adding it up, or putting its bound in."""

from collections.abc import Iterator, Sequence
from functools import partial

from powerproof.verify.kernel.binders import closed
from powerproof.verify.kernel.indices import at, over
from powerproof.verify.kernel.intervals import Infinity
from powerproof.verify.kernel.signs import comparisons
from powerproof.verify.kernel.sized_rules import sized_parts
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, exact, substitute
from powerproof.verify.methods.sizes import bounds, facts
from powerproof.verify.methods.sizes.arguments import Argument, Way, proving
from powerproof.verify.methods.sizes.expansions import UNIT, grouped, term_of
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import (
    is_sum,
    replaced,
    same_indices,
    series_in,
    spare_index,
)


def added_up(argument: Argument) -> bool:
    """From the sum of each hypothesis that has sums of its own, such as a target for each SINR."""
    known = len(argument.sequent.hypotheses)
    for every, index, relation in _relations(argument):
        if relation.op != "ne" and series_in(relation):
            gap = argument.expand(relation.args[1] - relation.args[0])
            body = closed(term_of(bounds.cleared(argument.expand, gap)), index.value)
            summed = Term("total", body, *every.args[1:])
            for basic in facts.basic_sums(argument, summed):
                facts.find_sign(argument, basic)
            _gain_sign(argument, relation.op, summed, proving(Effort.USUAL))
    return len(argument.sequent.hypotheses) > known and argument.by_scalars(Effort.HARD)


def at_their_bounds(argument: Argument) -> Iterator[Way]:
    """Through the goal with an array replaced by what a hypothesis bounds each entry by."""
    sums = [*filter(is_sum, series_in(argument.goal))]
    for every, index, relation in _relations(argument):
        for entry, bound in (relation.args, relation.args[::-1]):
            if entry.op != "entry" or bound is ZERO:
                continue
            goal, pairs = argument.goal, []
            for old in (each for each in sums if same_indices(each, every)):
                body = closed(replaced(at(old, index), entry, bound), index.value)
                if (new := Term("total", body, *old.args[1:])) is not old:
                    goal = replaced(goal, old, new)
                    pairs.append((old, new))
            if entry.args[0].value in argument.goal.free - goal.free:
                yield partial(_from_the_bound, goal, pairs)


def _from_the_bound(
    at_bound: Formula, pairs: Sequence[tuple[Term, Term]], argument: Argument
) -> bool:
    def ordered(small: Term, large: Term) -> bool:
        by = facts.by_comparing("le", [(ONE, large), (-ONE, small)], proving(Effort.USUAL))
        return argument.have(small <= large, by)

    if not (
        argument.have(at_bound, proving(Effort.USUAL))
        and all(ordered(old, new) | ordered(new, old) for old, new in pairs)
    ):
        return False
    for _, new in pairs:
        facts.find_sign(argument, new)
    return argument.by_scalars(Effort.USUAL)


def _relations(argument: Argument) -> Iterator[tuple[Formula, Term, Formula]]:
    """Each hypothesis "for each", an index, and a comparison that it makes at that index."""
    for every in [each for each in argument.given if each.op == "every"]:
        index = spare_index(every, argument.goal)
        yield from ((every, index, relation) for relation in comparisons(at(every, index)))


def add_up(argument: Argument, basics: Sequence[Term]) -> None:
    """Sum a bound on each entry, times whatever brings it to the sums that are in play."""
    known = set(basics)
    for basic in basics:
        index = spare_index(basic)
        summand = argument.expand(at(basic, index))
        for op, gap in _bounds_at(argument, index, basic):
            expansion = argument.expand(gap)
            for part in grouped(expansion, lambda term: index.value in term.free):  # noqa: B023
                if part == UNIT or not any(part <= monomial for monomial in summand):
                    continue
                cofactor = argument.expand.over(summand, {part: ONE.value})
                body = term_of(cofactor) * gap
                summed = over("total", lambda k: _at(body, index, k), *basic.args[1:])  # noqa: B023
                if {*facts.basic_sums(argument, summed)} <= known and argument.first_time(
                    "sum", summed
                ):
                    _gain_sign(argument, op, summed)


def _gain_sign(argument: Argument, op: str, summed: Term, by: Way = facts.SLIGHTLY) -> None:
    def way(op: str) -> Way:
        def show(inner: Argument) -> bool:
            if not facts.compare(inner, op, [(ONE, summed)], by):
                return False
            facts.normalise(inner, summed)
            return inner.by_scalars(Effort.SLIGHT)

        return show

    tidied = argument.expand.tidied(summed)
    for each in dict.fromkeys([op, "le"]):
        if (tidied is ZERO and each != "lt") or argument.have(
            Formula(each, ZERO, tidied), way(each)
        ):
            return


def _at(body: Term, index: Term, value: Term) -> Term:
    return substitute(body, {index.value: value})


def _bounds_at(argument: Argument, index: Term, basic: Term) -> Iterator[tuple[str, Term]]:
    """Gaps that are not negative at the index: by a hypothesis, or by the range of an entry."""
    for every in argument.given:
        if every.op == "every" and every.args[1] is basic.args[1]:
            for relation in comparisons(at(every, index)):
                if relation.op != "ne":
                    left, right = relation.args
                    for side in (left.args[0], -left.args[0]) if left.op == "abs" else (left,):
                        yield relation.op, right - side
    for entry in sized_parts(at(basic, index)):
        if entry.op == "entry" and index.value in entry.free:
            low, high = argument.sequent.domain.box[entry.args[0].value]
            if not isinstance(low, Infinity) and low != 0:
                yield "le", entry - exact(low)
            if not isinstance(high, Infinity) and high != 0:
                yield "le", exact(high) - entry
