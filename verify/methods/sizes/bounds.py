"""Inequalities between sums that hold term by term, with a multiplier, in pairs or swapped."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from powerproof.verify.kernel.binders import closed, is_loose
from powerproof.verify.kernel.indices import at, over
from powerproof.verify.kernel.sized_rules import swapped
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    implies,
    ordered,
)
from powerproof.verify.methods.sizes import facts
from powerproof.verify.methods.sizes.arguments import Argument, Way, by_scalars, proving
from powerproof.verify.methods.sizes.expansions import (
    UNIT,
    Expander,
    Expansion,
    atom,
    atoms,
    grouped,
    plus,
    rank,
    term_of,
)
from powerproof.verify.methods.sizes.scalars import Effort
from powerproof.verify.methods.sizes.sums import (
    is_sum,
    replaced,
    same_indices,
    series_in,
    spare_index,
)

ORDERS = ("lt", "le", "eq")
MOST_SUMS = 8
_SCALING = ("mul", "div")


class Linear(NamedTuple):
    """A combination of sums, plus the rest."""

    weights: dict[Term, Expansion]
    rest: Expansion


def linear(expansion: Expansion) -> Linear | None:
    """None unless there are sums, all over the same indices, and it is linear in them."""
    groups = grouped(expansion, lambda term: bool(series_in(term)))
    rest = groups.pop(UNIT, {})
    weights = {t: weight for part, weight in groups.items() for t, n in part if n == len(part) == 1}
    fits = len(weights) == len(groups) and all(map(is_sum, weights)) and same_indices(*weights)
    return Linear(weights, rest) if fits else None


def cleared(expand: Expander, gap: Expansion) -> Expansion:
    """Multiplied by those of its divisors that hold sums."""
    lowest = {term: min(dict(each).get(term, 0) for each in gap) for term in atoms(gap)}
    divisors = frozenset((term, -n) for term, n in lowest.items() if n < 0 and series_in(term))
    if not divisors:
        return gap
    parts = (
        expand.times({monomial: value}, {divisors: ONE.value}) for monomial, value in gap.items()
    )
    return reduce(plus, parts, {})


def spread(argument: Argument, op: str, form: Linear, by: Way) -> bool:
    """Gain that it compares so with 0, by sharing the rest equally among the terms."""
    weighted = [(term_of(weight), total) for total, weight in form.weights.items()]
    if form.rest:
        size, *left_out = weighted[0][1].args[1:]
        share = argument.expand.over(form.rest, argument.expand(size - len(left_out)))
        weighted.append((term_of(share), facts.count(argument, size, *left_out)))
    return facts.compare(argument, op, weighted, by)


def term_by_term(argument: Argument, effort: Effort) -> bool:
    """With the sums as they are written. One that multiplies another is only a coefficient."""
    expansion = Expander()(argument.gap)
    sums = [term for term in atoms(expansion) if is_sum(term)]
    if not (form := linear_in(expansion, sums)):
        return False
    compared = spread(argument, argument.goal.op, form, proving(effort))
    return compared and argument.by_scalars(Effort.USUAL)


def linear_in(expansion: Expansion, sums: Sequence[Term]) -> Linear | None:
    """Linear in these sums, whatever other sums their coefficients hold."""
    groups = grouped(expansion, {*sums}.__contains__)
    rest = groups.pop(UNIT, {})
    weights = {t: weight for part, weight in groups.items() for t, n in part if n == len(part) == 1}
    return Linear(weights, rest) if len(weights) == len(groups) and same_indices(*weights) else None


def strictly_at_some_index(argument: Argument) -> bool:
    """No term of the gap is negative, and it is positive wherever that of a positive sum is."""
    gap = Expander()(argument.gap)
    form = linear_in(gap, [term for term in atoms(gap) if is_sum(term)])
    if argument.goal.op != "lt" or form is None or form.rest:
        return False
    weighted = [(term_of(weight), total) for total, weight in form.weights.items()]
    indices = weighted[0][1].args[1:]
    gaps = over("total", lambda k: sum((w * at(t, k) for w, t in weighted), ZERO), *indices)
    sums = (t for t in facts.in_play(argument) if is_sum(t) and t not in form.weights)
    positive = next((t for t in sums if same_indices(t, gaps) and argument.shows(t > 0)), None)
    if positive is None:
        return False
    weak = over("every", lambda k: at(gaps, k) >= 0, *indices)
    strict = over("every", lambda k: implies(at(positive, k) > 0, at(gaps, k) > 0), *indices)
    if not all(argument.have(each, proving(Effort.HARD)) for each in (weak, strict)):
        return False

    def from_those(inner: Argument, *everies: Formula) -> None:
        inner.step("any index")
        for every in everies:
            inner.use("at index", every, inner.indices[-1], by=facts.plainly)

    def weakly(inner: Argument) -> bool:
        from_those(inner, weak)
        return facts.plainly(inner)

    def vanishes(inner: Argument) -> bool:
        from_those(inner, strict)
        index = inner.indices[-1]
        inner.use("single out", gaps, index, by=facts.plainly)
        facts.compare(inner, "le", [(ONE, Term("total", *gaps.args, index))], weakly)
        for total in series_in(at(gaps, index)):
            facts.find_sign(inner, total)
        facts.instantiate(inner)
        return inner.by_scalars(Effort.USUAL, naming=[at(gaps, index)])

    def contrapositive(inner: Argument) -> bool:
        inner.step("assume")
        return facts.by_comparing("le", [(-ONE, positive)], vanishes)(inner)

    return (
        argument.have(implies(gaps <= 0, positive <= 0), contrapositive)
        and facts.compare(argument, "eq", [(-ONE, gaps), *weighted], proving(Effort.USUAL))
        and argument.by_scalars(Effort.USUAL)
    )


def with_multiplier(argument: Argument, effort: Effort) -> bool:
    """Lagrange's method: the gap, less a multiple of what is left of a budget, term by term."""
    expand, gap = argument.expand, argument.expand(argument.gap)
    form = linear_in(gap, [term for term in atoms(gap) if is_sum(term)])
    if form is None or argument.goal.op == "eq":
        return False
    for slack, multiplier in itertools.product(_slacks(argument), _multipliers(argument, form)):
        priced = expand.times(multiplier, slack)
        left = plus(gap, priced, -1)
        if not (rest := linear_in(left, [term for term in atoms(left) if is_sum(term)])):
            continue

        def way(inner: Argument, priced: Expansion = priced, rest: Linear = rest) -> bool:
            return (
                inner.have(term_of(priced) >= 0, by_scalars())
                and spread(inner, inner.goal.op, rest, proving(effort))
                and inner.by_scalars(Effort.USUAL)
            )

        if argument.finish(way):
            return True
    return False


def _slacks(argument: Argument) -> list[Expansion]:
    """Differences between two sums that hypotheses constrain, then the hypotheses' own gaps."""
    expand, loads, own = argument.expand, [], []
    for relation in argument.given:
        gap = expand(relation.args[1] - relation.args[0]) if relation.op in ORDERS else {}
        if form := linear(gap := cleared(expand, gap)):
            own += [gap, plus({}, gap, -1)] if relation.op == "eq" else [gap]
            scale = next(iter(form.weights.values()))
            loads.append(expand.over(plus(gap, form.rest, -1), scale))
    pairs = [plus(a, b, -1) for a, b in itertools.permutations(loads, 2)]
    return [slack for slack in pairs + own if slack]


def _multipliers(argument: Argument, form: Linear) -> list[Expansion]:
    """Powers of what all the indices share, in the units of the objective or in plain ones."""
    shared = shared_by_indices(argument)
    hardest = max(form.weights, key=lambda total: len(ordered(total)))
    scale = {part: abs(value) for part, value in form.weights[hardest].items()}
    terms = [ONE, *(power for term in shared for power in (1 / term, term, 1 / term**2))]
    found = [argument.expand(each * term) for each in (term_of(scale), ONE) for term in terms]
    return list({term_of(multiplier): multiplier for multiplier in found}.values())


def shared_by_indices(argument: Argument) -> list[Term]:
    """What is the same at every index in the terms and the hypotheses, such as a water level."""
    binders = [*(each for each in argument.given if each.op == "every"), *series_in(argument.goal)]
    return list(dict.fromkeys(part for binder in binders for part in _shared(binder)))


def _shared(binder: Node) -> Iterator[Term]:
    """The largest parts of its body that are the same at every index, and their variables."""
    index = spare_index(binder)
    for node in ordered(at(binder, index)):
        for part in node.args if index.value in node.free and node.op != "entry" else ():
            constant = isinstance(part, Term) and part.free and index.value not in part.free
            if constant and node.op not in ("total", "product", "every") and not is_loose(part):
                yield part
                yield from (arg for arg in part.args if arg.op == "var" and part.op in _SCALING)


def bound_products_of_sums(argument: Argument, basics: Sequence[Term]) -> None:
    """Cauchy and Schwarz's inequality, and that Σ ab <= Σ a Σ b if no term is negative."""
    expand = argument.expand
    for middle in basics[:MOST_SUMS]:
        ones, index = Term("total", ONE, *middle.args[1:]), spare_index(*basics)
        sums = [each for each in basics[:MOST_SUMS] if same_indices(each, middle)]
        for a, b in itertools.combinations_with_replacement([*sums, ones], 2):
            product, term = expand(at(a, index) * at(b, index)), at(middle, index)
            if middle is a or middle is b:
                continue
            if product == expand(term**2):
                sides = expand.tidied(a) * expand.tidied(b)
                argument.have(middle**2 <= sides, partial(in_pairs, effort=Effort.USUAL))
            if product == expand(term) and all(
                argument.noted.get(("sign", t)) is ONE for t in (a, b)
            ):
                argument.have(middle <= a * b, facts.by_comparing("le", [(a, b), (-ONE, middle)]))


def in_pairs(argument: Argument, effort: Effort) -> bool:
    """A gap of degree two in the sums, as a double sum that is symmetric in its indices."""
    expand = argument.expand
    groups = grouped(expand(argument.gap), lambda term: bool(series_in(term)))
    factors = [[total for total, n in part for _ in range(n)] for part in groups]
    factors = [sorted(listed, key=rank) for listed in factors]
    sums = list(itertools.chain(*factors))
    fits = all(is_sum(t) and 0 < n <= 2 for part in groups for t, n in part)
    if not (fits and max(map(len, factors), default=0) == 2 and same_indices(*sums)):
        return False
    ones = facts.count(argument, *sums[0].args[1:])

    def kernel(j: Term, k: Term) -> Term:
        total = ZERO
        for weight, listed in zip(groups.values(), factors, strict=True):
            a, b = [*listed, ones, ones][:2]
            share = term_of(weight) / expand.tidied(ones) ** (2 - len(listed))
            total = total + share * (at(a, j) * at(b, k) + at(a, k) * at(b, j))
        return expand.tidied(total)

    indices = ones.args[1:]
    double = over("total", lambda j: over("total", lambda k: kernel(j, k), *indices), *indices)

    def rows(inner: Argument) -> bool:
        inner.step("any index")
        facts.instantiate(inner)
        return facts.by_comparing("le", [(ONE, inner.goal.args[1])], proving(effort))(inner)

    if not facts.compare(argument, "le", [(ONE, double)], rows):
        return False
    facts.normalise(argument, double)
    return argument.by_scalars(Effort.USUAL)


def with_sums_swapped(argument: Argument, effort: Effort) -> bool:
    """Term by term, with one double sum in the other order."""
    expand, gap = argument.expand, argument.expand(argument.gap)
    for double in filter(is_sum, atoms(gap)):
        if (nested := _nested(argument, double)) is None:
            continue
        other = swapped(nested)
        changed = expand(replaced(term_of(gap), double, other))

        def way(
            inner: Argument, pair: tuple[Term, Term] = (nested, other), gap: Expansion = changed
        ) -> bool:
            inner.use("swap", pair[0], by=facts.plainly)
            for total in pair:
                facts.normalise(inner, total)
            lemma = Formula(inner.goal.op, ZERO, term_of(gap))
            return inner.have(lemma, proving(effort)) and inner.by_scalars(Effort.USUAL)

        if argument.finish(way):
            return True
    return False


def _nested(argument: Argument, total: Term) -> Term | None:
    """Σ a(k) Σ b(k, j), with the first factor moved inside."""
    index = spare_index(total)
    body = argument.expand(at(total, index))
    for inner in filter(is_sum, atoms(body)):
        if index.value in inner.free and index.value not in inner.args[1].free:
            factor = term_of(argument.expand.over(body, atom(inner)))
            if inner not in {*ordered(factor)}:
                moved = over("total", lambda j: factor * at(inner, j), *inner.args[1:])  # noqa: B023
                return Term("total", closed(moved, index.value), *total.args[1:])
    return None
