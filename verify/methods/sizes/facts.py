"""What can be said of sums and products once they are variables: signs, terms, and relations."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from powerproof.verify.kernel.indices import Whole, at, whole
from powerproof.verify.kernel.sized_rules import sized_parts
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Term,
    implies,
)
from powerproof.verify.methods.sizes.arguments import Argument, Way, by_scalars, proving
from powerproof.verify.methods.sizes.expansions import (
    term_of,
)
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import is_sum, same_indices, series_in

Weighted: TypeAlias = Sequence[tuple[Term, Term]]
"""Sums over the same indices, each after its coefficient."""

SLIGHTLY = proving(Effort.SLIGHT)
_MOST_PEELED = 6
_MOST_COMPARED = 6


def plainly(argument: Argument) -> bool:
    """For conditions on indices, and others that need no new fact."""
    parts = argument.goal.args if argument.goal.op == "and" else [argument.goal]
    if {*parts} <= {*argument.sequent.hypotheses}:
        return not argument.step("known")
    return argument.each(plainly) if len(parts) > 1 else argument.by_scalars(Effort.SLIGHT)


def in_play(argument: Argument) -> list[Term]:
    """The sums and products of the goal, then of the statement's plain hypotheses."""
    return series_in(argument.goal, *(each for each in argument.given if each.op != "every"))


def instantiate(argument: Argument) -> None:
    """Take each hypothesis "for each" at every index that is in play, and j < k as j + 1 <= k."""
    indices = indices_in_play(argument)
    done = 0
    while done < len(argument.given):
        given, done = argument.given[done], done + 1
        counts = given.op == "lt" and all(map(argument.sequent.is_whole, given.args))
        if counts and argument.first_time("instance", given):
            argument.use("whole numbers", *given.args, by=plainly)
        for index in indices if given.op == "every" else ():
            if argument.first_time("instance", given, index):
                argument.use("at index", given, index, by=plainly)


def indices_in_play(argument: Argument) -> list[Term]:
    plain = (argument.goal, *(each for each in argument.sequent.hypotheses if each.op != "every"))
    entries = [p for p in sized_parts(Formula("and", *plain)) if p.op == "entry"]
    shapes = argument.sequent.domain.shapes
    used = (
        index
        for entry in entries
        for index, axis in zip(entry.args[1:], shapes[entry.args[0].value], strict=True)
        if isinstance(axis, str)
    )
    return list({whole(index): index for index in [*used, *argument.indices]}.values())


def compare(argument: Argument, op: str, weighted: Weighted, by: Way = SLIGHTLY) -> bool:
    """Gain that a combination of sums is above 0, or equal to it, because each of its terms is."""

    def with_some_term(inner: Argument) -> bool:
        return inner.each(lambda part: by(part) if part.goal.op == "every" else plainly(part))

    for series in series_in(*(weight for weight, _ in weighted)):
        find_sign(argument, series)
    if op == "lt":
        count(argument, *weighted[0][1].args[1:])
    nodes = Formula(op, ZERO, ZERO), *itertools.chain.from_iterable(weighted)
    return argument.use("term by term", *nodes, by=with_some_term if op == "lt" else by)


def by_comparing(op: str, weighted: Weighted, by: Way = SLIGHTLY) -> Way:
    return lambda argument: compare(argument, op, weighted, by) and by_scalars()(argument)


def count(argument: Argument, size: Term, *left_out: Term) -> Term:
    """The sum of 1 over those indices, with the equations that give its value."""
    ones = Term("total", ONE, size, *left_out)
    if argument.first_time("count", ones):
        if left_out:
            fuller = count(argument, size, *left_out[:-1])
            argument.use("single out", fuller, left_out[-1], by=plainly)
        else:
            argument.use("count", ones, by=plainly)
    return ones


def find_sign(argument: Argument, series: Term) -> None:
    if not argument.first_time("sign", series) or series.args[0] is ONE:
        return
    if series.op == "product":
        _bound_product(argument, series)
        return
    for weight, weak, strict in ((ONE, series >= 0, series > 0), (-ONE, series <= 0, series < 0)):
        if argument.have(weak, by_comparing("le", [(weight, series)])):
            if argument.noted["sign", series] is None:
                argument.noted["sign", series] = weight
            if argument.have(strict, by_comparing("lt", [(weight, series)])):
                return


def _bound_product(argument: Argument, product: Term) -> None:
    if argument.use("factor by factor", product, product, by=SLIGHTLY):
        argument.have(product > 0, lambda inner: take_logs(inner, product) and plainly(inner))
        if not argument.use("factor by factor", product, ONE, by=SLIGHTLY):
            argument.use("factor by factor", ONE, product, by=SLIGHTLY)


def take_logs(argument: Argument, product: Term) -> bool:
    return argument.use("logs", product, by=SLIGHTLY)


def single_out(argument: Argument, series: Term) -> None:
    """For each term of it that the goal is about: the sum is that term and the rest."""
    mentioned = {*sized_parts(argument.goal)}
    mentioned.update(*(sized_parts(h) for h in argument.given if h.op != "every" and not h.total))
    for index in indices_in_play(argument):
        entries = {part for part in sized_parts(at(series, index)) if index.free <= part.free}
        wanted = entries & mentioned and not any(index is other for other in series.args[2:])
        if not (wanted and argument.first_time("term", series, index)):
            continue
        rest = Term(series.op, *series.args, index)

        def split(inner: Argument, index: Term = index, rest: Term = rest) -> bool:
            if not inner.use("single out", series, index, by=plainly):
                return False
            find_sign(inner, rest)
            return True

        if series.op == "product":
            split(argument)
        elif (sign := argument.noted.get(("sign", series))) is not None:
            room = sign * (series - at(series, index))
            for lemma in (room >= 0, room > 0):
                if not argument.have(lemma, lambda inner: split(inner) and plainly(inner)):
                    break


def peel(argument: Argument, series: Sequence[Term]) -> list[Term]:
    """Split off last terms until counts such as K + 1 and K agree. It gives what is left."""
    counts = [form for each in series if (form := whole(each.args[1]))]
    left = []
    for each in series:
        name, offset = whole(each.args[1]) or Whole("", _MOST_PEELED + 1)
        floor = min((form.offset for form in counts if form.name == name), default=0) if name else 0
        floor = min(floor, 0) if name not in argument.scalars.sizes else floor
        while floor < offset <= floor + _MOST_PEELED and len(each.args) == 2:
            offset -= 1
            last = Whole(name, offset).term
            if argument.first_time("last", each) and not argument.use(
                "last", each, last, by=plainly
            ):
                break
            each = Term(each.op, each.args[0], last)
        if (name, offset) != ("", 0):
            left.append(each)
        elif argument.first_time("empty", each):
            argument.use("empty", each, by=plainly)
    return list(dict.fromkeys(left))


def put_back(argument: Argument, series: Sequence[Term]) -> None:
    """If one of them is another with an index left out, they differ by that term."""
    for rest in (each for each in series if len(each.args) > 2):
        fuller = Term(rest.op, *rest.args[:-1])
        if fuller in {*series} and argument.first_time("complete", rest):
            argument.use("single out", fuller, rest.args[-1], by=plainly)


def relate(argument: Argument, series: Sequence[Term]) -> None:
    """Put in normal form the sums that then have something in common, or vanish."""
    basics = {each: basic_sums(argument, each) for each in series if is_sum(each)}
    uses = Counter(itertools.chain.from_iterable(basics.values()))
    for total, parts in basics.items():
        if not parts or any(uses[part] > 1 for part in parts):
            normalise(argument, total)


def basic_sums(argument: Argument, *terms: Term) -> list[Term]:
    """The sums in the terms' normal forms."""
    tidied = (term_of(argument.expand(term)) for term in terms)
    return [each for each in series_in(*tidied) if is_sum(each)]


def normalise(argument: Argument, total: Term) -> None:
    """Gain the equations that give a sum in normal form."""
    if not argument.first_time("normal", total):
        return
    parts = [(term_of(weight), basic) for weight, basic in argument.expand.linear(total)]
    if [*map(id, itertools.chain(*parts))] != [id(ONE), id(total)]:
        for series in series_in(*(weight for weight, _ in parts)):
            find_sign(argument, series)
        combination = sum((weight * basic for weight, basic in parts), ZERO)
        weighted = [(ONE, total), *((-weight, basic) for weight, basic in parts)]
        argument.have(total == combination, by_comparing("eq", weighted))
    for _, basic in parts:
        argument.noted["normal", basic] = None
        if basic.args[0] is ONE:
            count(argument, *basic.args[1:])
        while basic.args[0] is not ONE and (fuller := argument.expand.completed(basic)) is not None:
            if argument.first_time("complete", basic):
                argument.use("single out", fuller, basic.args[-1], by=plainly)
            basic = fuller


def compare_pairs(argument: Argument, series: Sequence[Term]) -> None:
    """Order the sums, or the products, that are over the same indices and look alike."""
    for small, large in itertools.permutations(series[:_MOST_COMPARED], 2):
        if small.op != large.op or not same_indices(small, large):
            continue
        if not (_alike(argument, small, large) and argument.first_time("pair", small, large)):
            continue
        if small.op == "product":
            argument.use("factor by factor", small, large, by=SLIGHTLY)
            continue
        weighted = [(ONE, large), (-ONE, small)]
        if argument.have(small <= large, by_comparing("le", weighted)):
            argument.have(small < large, by_comparing("lt", weighted))


def _alike(argument: Argument, a: Term, b: Term) -> bool:
    """Whether they have the same arrays, but for those that a hypothesis speaks of."""
    differing = (a.free ^ b.free) & argument.sequent.domain.shapes.keys()
    return differing <= frozenset().union(*(each.free for each in argument.given))


def vanish_together(argument: Argument, series: Sequence[Term]) -> None:
    """If a sum of terms that are not negative is 0, so is each term, and so may another sum be."""
    hypotheses = {*argument.sequent.hypotheses}
    plain = [each for each in (argument.goal, *argument.given) if each.op != "every"]
    conditions = [part for part in sized_parts(Formula("and", *plain)) if part.op == "every"]
    for total in series[:_MOST_COMPARED]:
        if argument.noted.get(("sign", total)) is not ONE or (total > 0) in hypotheses:
            continue
        for other in [*series[:_MOST_COMPARED], *conditions]:
            related = other.free & total.free & argument.sequent.domain.shapes.keys()
            if other is total or other.op == "product" or not related:
                continue
            if same_indices(total, other) and argument.first_time("vanish", total, other):
                then: Any = other if other.op == "every" else other == 0
                argument.have(implies(total <= 0, then), _vanishing(total, other))


def _vanishing(total: Term, other: Any) -> Way:
    def at_any_index(inner: Argument) -> bool:
        inner.step("any index")
        index = inner.indices[-1]
        instantiate(inner)
        lemma = implies(at(total, index) <= 0, inner.goal)
        if not inner.have(lemma, by_scalars()):
            return False
        rest = Term("total", *total.args, index)
        inner.use("single out", total, index, by=plainly)
        find_sign(inner, rest)
        return inner.by_scalars(Effort.SLIGHT)

    def show(inner: Argument) -> bool:
        inner.step("assume")
        if other.op == "every":
            return at_any_index(inner)
        return by_comparing("eq", [(ONE, other)], at_any_index)(inner)

    return show
