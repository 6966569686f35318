"""Choosing what to prove by induction: on a size, or along an index as in a recurrence."""

from collections.abc import Iterator
from functools import partial

from powerproof.verify.kernel.binders import closed, rewritten
from powerproof.verify.kernel.indices import Whole, at, whole
from powerproof.verify.kernel.signs import comparisons
from powerproof.verify.kernel.sized_rules import sized_parts
from powerproof.verify.kernel.terms import (
    ZERO,
    Formula,
    Node,
    Term,
    all_of,
    exact,
    implies,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.sizes import facts
from powerproof.verify.methods.sizes.arguments import Argument, Way
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import series_in, spare_index


def inductions(argument: Argument) -> Iterator[Way]:
    """On an index or a size, with the hypotheses about sums outside the claim and then in it."""
    about_sums = [each for each in argument.given if each.op != "every" and series_in(each)]
    claims = [argument.goal, *[implies(all_of(about_sums), argument.goal)] * bool(about_sums)]
    counting = {name for each in series_in(argument.goal) for name in each.args[1].free}
    recurrent = any(_has_shifted_index(each) for each in argument.given if each.op == "every")
    stepping = {index.value for index in argument.indices if recurrent or index.value in counting}
    sizes = argument.scalars.sizes
    for size in [*sorted(stepping & argument.goal.free), *sorted(sizes & argument.goal.free)]:
        for claim in claims:
            for body in dict.fromkeys(_for_fewer(claim, size)):
                yield partial(_by_induction, Formula("every", body, variable(size)))


def _has_shifted_index(formula: Formula) -> bool:
    entries = (node for node in ordered(formula) if node.op == "entry")
    return any(index.args for entry in entries for index in entry.args[1:])


def _for_fewer(claim: Formula, size: str) -> Iterator[Formula]:
    """The claim as a body in the number of terms, which replaces the size or only counts."""
    series = series_in(claim)
    if not any(size in each.args[0].free for each in series if each.args[1].free == {size}):
        yield closed(claim, size)
    fewer = {size: variable("the number of terms")}

    def recounted(node: Node, _: int) -> Node | None:
        if node.op not in ("total", "product"):
            return None
        return Term(node.op, node.args[0], substitute(node.args[1], fewer), *node.args[2:])

    if series:
        yield closed(rewritten(claim, recounted), "the number of terms")
    if any(size in each.args[0].free for each in series):
        yield closed(claim, size)


def _by_induction(every: Formula, argument: Argument) -> bool:
    least = exact(argument.sequent.domain.box[every.args[1].value].low)

    def parts(inner: Argument) -> bool:
        inner.given = tuple(h for h in inner.given if h.op == "every" or not series_in(h))
        return inner.prove(Effort.HARD)

    return argument.use("induction", every, least, by=parts) and facts.plainly(argument)


def bound_by_the_ends(argument: Argument) -> None:
    """In a sorted array, the first entry bounds the others. It is shown if that is in play."""
    mentioned = {*sized_parts(Formula("and", argument.goal, *argument.given))}
    for every in [each for each in argument.given if each.op == "every" and len(each.args) == 2]:
        index, last = spare_index(every), every.args[1]
        for relation in comparisons(at(every, index)):
            for now, following in (relation.args, relation.args[::-1]):
                moved = substitute(now, {index.value: index + 1})
                if relation.op not in ("lt", "le") or now is moved or following is not moved:
                    continue
                rising, first = now is relation.args[0], substitute(now, {index.value: ZERO})
                if mentioned & {*sized_parts(first)} and argument.first_time("sorted", every):
                    body = closed(first <= now if rising else now <= first, index.value)
                    lemma = Formula("every", body, (whole(last + 1) or Whole("", 0)).term)
                    if argument.have(lemma, _along_the_index):
                        argument.given += (lemma,)


def _along_the_index(argument: Argument) -> bool:
    body = argument.goal.args[0]
    argument.step("any index")
    return _by_induction(Formula("every", body, argument.indices[-1]), argument)
