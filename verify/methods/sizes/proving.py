"""Searching for a proof at every size: which facts to gather, and which argument to try."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from powerproof.verify.kernel.binders import closed, is_loose, rewritten
from powerproof.verify.kernel.sized import sequent_of
from powerproof.verify.kernel.sized_rules import Sequent, well_defined
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    all_of,
    any_of,
    exact,
    implies,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods import universal
from powerproof.verify.methods.sizes import bounds, facts
from powerproof.verify.methods.sizes.arguments import Argument, Way, by_scalars, proving
from powerproof.verify.methods.sizes.bounds import ORDERS
from powerproof.verify.methods.sizes.expansions import Expansion, atoms, term_of
from powerproof.verify.methods.sizes.scalars import Effort, ScalarProver
from powerproof.verify.methods.sizes.sums import Sums, is_sum, series_in

BRIEF_WORK = 150_000
WORK = 2_000_000
"""Budgets for a whole statement; its `effort` multiplies them."""
_MOST_CASES = 4


def proof_of(statement: ForAll, *, briefly: bool = False, only_defined: bool = False) -> Any:
    domain, formula = statement.domain, statement.formula
    sequent = Sequent(domain, well_defined(formula)) if only_defined else sequent_of(statement)
    budget = (BRIEF_WORK if briefly else WORK) * statement.effort
    scalars = ScalarProver(budget, universal.RLIMIT // 10 * statement.effort, domain.sizes)
    expand = Sums(domain.box, completing=_mixes_ranges(formula))
    return Argument(sequent, scalars, expand, prove).attempt(proving(Effort.RESTATED))


def _mixes_ranges(formula: Formula) -> bool:
    """Whether the same arrays are summed both with an index left out and without."""
    sums = [node for node in ordered(formula) if node.op == "total"]
    partial_sums = [total for total in sums if len(total.args) > 2]
    full = [total for total in sums if {*partial_sums}.isdisjoint(ordered(total))]
    return any(a.args[0].free <= b.args[0].free for a in full for b in partial_sums)


def prove(argument: Argument, effort: Effort) -> bool:
    while argument.goal.op in ("implies", "every") and not _is_assumed(argument):
        argument.step("assume" if argument.goal.op == "implies" else "any index")
    if _is_assumed(argument):
        return not argument.step("known")
    if argument.goal.op == "and":
        return argument.each(proving(effort))
    facts.instantiate(argument)
    series = series_in(argument.goal)
    if argument.by_scalars(Effort.SLIGHT):
        return True
    compares = argument.goal.op in ORDERS
    directly = partial(bounds.term_by_term, effort=min(effort, Effort.HARD))
    if compares and series and argument.finish(directly):
        return True
    for _ in _gathering(argument, effort):
        if argument.by_scalars(min(effort, Effort.USUAL)):
            return True
    if effort >= Effort.ARGUED and any(map(argument.finish, _ways(argument, effort))):
        return True
    return effort >= Effort.HARD and argument.by_scalars(effort)


def _is_assumed(argument: Argument) -> bool:
    return argument.goal in {*argument.sequent.hypotheses}


def _in_play(argument: Argument) -> list[Term]:
    """The sums and products of the goal, then of the statement's plain hypotheses."""
    return series_in(argument.goal, *(each for each in argument.given if each.op != "every"))


def _gathering(argument: Argument, effort: Effort) -> Iterator[None]:
    """Add facts, the cheapest first, and pause whenever there are new ones."""

    def reach() -> list[Term]:
        """Each fact brings a new index, so a slight effort stays within its goal, and ends."""
        return _in_play(argument) if effort > Effort.SLIGHT else series_in(argument.goal)

    def about(series: Sequence[Term]) -> None:
        series = facts.peel(argument, series)
        facts.instantiate(argument)
        for each in series:
            facts.find_sign(argument, each)
        facts.relate(argument, series)

    def terms() -> None:
        for each in facts.peel(argument, reach()):
            facts.single_out(argument, each)

    def relations() -> None:
        series = facts.peel(argument, _in_play(argument))
        facts.compare_pairs(argument, series)
        facts.vanish_together(argument, series)

    def normal_forms() -> None:
        for total in filter(is_sum, facts.peel(argument, _in_play(argument))):
            facts.normalise(argument, total)
        basics = _basics(argument)
        for total in basics:
            facts.find_sign(argument, total)
        facts.add_up_hypotheses(argument, basics)
        facts.vanish_together(argument, basics)

    stages = [lambda: about(series_in(argument.goal)), lambda: about(reach()), terms]
    stages += [relations, normal_forms] if effort >= Effort.USUAL else []
    if effort >= Effort.ARGUED:
        stages.append(lambda: bounds.bound_products_of_sums(argument, _basics(argument)))
    for stage in stages:
        known = len(argument.sequent.hypotheses)
        stage()
        if len(argument.sequent.hypotheses) > known or stage is stages[0]:
            yield


def _basics(argument: Argument) -> list[Term]:
    """The sums in the normal forms of those in play, and whole sums inside their terms."""
    basics = facts.basic_sums(argument, *facts.peel(argument, _in_play(argument)))
    inside = (node for total in basics for node in ordered(total.args[0]) if node.op == "total")
    whole: list[Any] = [total for total in inside if not is_loose(total)]
    return list(dict.fromkeys(basics + whole))


def _ways(argument: Argument, effort: Effort) -> Iterator[Way]:
    goal, series = argument.goal, _in_play(argument)
    less = Effort(effort - 1)
    if goal.op == "not":
        yield partial(_through, [implies(goal.args[0], any_of([]))], less)
    if goal.op == "or":
        yield from (partial(_through, [part], less) for part in goal.args)
    if goal.op not in ORDERS:
        return
    if cases := _without_kinks(goal):
        yield partial(_through, cases, effort)
    if any(node.op == "product" for node in series):
        yield from _inductions(argument)
        yield _with_logs
        yield by_scalars(Effort.HARD)
        return
    if series:
        yield partial(bounds.with_multiplier, effort=Effort.USUAL)
        yield partial(bounds.with_sums_swapped, effort=Effort.HARD)
    if series and goal.op != "eq":
        yield partial(bounds.in_pairs, effort=Effort.USUAL)
        yield lambda inner: bounds.with_tangents(inner, _basics(inner))
    if series and effort > Effort.ARGUED:
        yield from _apart_from_zero(argument)
        yield from (partial(_through, [form], less) for form in _restatements(argument))
    yield by_scalars(Effort.HARD)
    yield from _inductions(argument)
    if series:
        yield partial(bounds.term_by_term, effort=less)
        yield partial(bounds.with_multiplier, effort=Effort.HARD)
        yield partial(bounds.in_pairs, effort=Effort.HARD)


def _through(lemmas: Sequence[Formula], effort: Effort, argument: Argument) -> bool:
    """Prove lemmas from which the goal follows. That it does is checked first, being cheaper."""
    enough = implies(all_of(lemmas), argument.goal)

    def follows(inner: Argument) -> bool:
        inner.step("assume")
        return inner.by_scalars(Effort.USUAL)

    return (
        argument.have(enough, follows)
        and all(argument.have(lemma, proving(effort)) for lemma in lemmas)
        and argument.by_scalars(Effort.SLIGHT)
    )


def _without_kinks(goal: Formula) -> list[Formula]:
    """Both comparisons that |a| <= c, max(a, b) <= c or c <= min(a, b) stands for."""
    left, right = (_unnamed(side) for side in goal.args)
    if goal.op != "eq" and left.op in ("abs", "max") and series_in(left):
        sides = left.args if left.op == "max" else (left.args[0], -left.args[0])
        return [Formula(goal.op, side, right) for side in sides]
    if goal.op != "eq" and right.op == "min":
        return [Formula(goal.op, left, side) for side in right.args]
    return []


def _unnamed(term: Term) -> Term:
    return _unnamed(term.args[0]) if term.op == "named" else term


def _restatements(argument: Argument) -> Iterator[Formula]:
    """Without the sums among its divisors; or with a function taken off both sides."""
    expand, goal = argument.expand, argument.goal
    gap = expand(argument.gap)
    lowest = {term: min(dict(each).get(term, 0) for each in gap) for term in atoms(gap)}
    if divisors := frozenset((t, -n) for t, n in lowest.items() if n < 0 and series_in(t)):
        yield Formula(goal.op, ZERO, term_of(expand.times(gap, {divisors: exact(1).value})))
    small, large = _sides(gap)
    functions = {term.op for term in atoms(gap) if series_in(term)}
    if "sqrt" in functions:
        yield Formula(goal.op, ZERO, expand.tidied(large**2 - small**2))
    if functions & {"exp", "rpow"} and len(gap) == 2 and ZERO not in {small, large}:
        yield Formula(goal.op, ZERO, expand.tidied(large.log() - small.log()))


def _sides(gap: Expansion) -> list[Term]:
    """What the gap subtracts, and what it adds."""
    return [term_of({m: abs(c) for m, c in gap.items() if c * sign > 0}) for sign in (-1, 1)]


def _with_logs(argument: Argument) -> bool:
    """Turn products into sums of logs. Where a product may be 0, that case is taken apart."""
    products = [each for each in _in_play(argument) if each.op == "product"]
    if doubtful := [each for each in products if not _is_positive(argument, each)]:
        lemma = implies(all_of(each > 0 for each in doubtful), argument.goal)
        proved = argument.have(lemma, partial(_if_positive, doubtful))
        return proved and argument.by_scalars(Effort.USUAL)
    for product in products:
        if not facts.take_logs(argument, product):
            return False
        facts.normalise(argument, Term("total", product.args[0].log(), *product.args[1:]))

    given, argument.given = argument.given, tuple(h for h in argument.given if not _has_product(h))
    for relation in (h for h in given if h.op in ORDERS and _has_product(h)):
        forms = _without_products(argument, relation)[::-1]
        if all(argument.have(form, by_scalars(Effort.USUAL)) for form in forms):
            argument.given += (forms[-1],)
    lemma, *others = _without_products(argument, argument.goal)
    return (
        not _has_product(lemma)
        and argument.have(lemma, proving(Effort.ARGUED))
        and all(argument.have(form, by_scalars(Effort.USUAL)) for form in others)
        and argument.by_scalars(Effort.USUAL)
    )


def _without_products(argument: Argument, relation: Formula) -> list[Formula]:
    """The comparison in sums of logs; then, if it takes that, between the logs of its sides."""
    gap = argument.expand(relation.args[1] - relation.args[0])
    if not _has_product(term_of(gap)):
        return [Formula(relation.op, ZERO, term_of(gap))]
    small, large = (side.log() for side in _sides(gap))
    in_sums = Formula(relation.op, ZERO, argument.expand.tidied(large - small))
    return [in_sums, Formula(relation.op, small, large)]


def _has_product(node: Node) -> bool:
    return node.op != "every" and any(each.op == "product" for each in series_in(node))


def _is_positive(argument: Argument, term: Term) -> bool:
    return argument.attempt(by_scalars(), argument.sequent.showing(term > 0)) is not None


def _if_positive(products: Sequence[Term], argument: Argument) -> bool:
    """A product that is not 0 has no factor that is."""
    argument.step("assume")
    for product in products:

        def factor(inner: Argument, product: Term = product) -> bool:
            inner.step("any index")
            facts.instantiate(inner)
            inner.use("single out", product, inner.indices[-1], by=facts.plainly)
            return inner.by_scalars(Effort.SLIGHT)

        positive = Formula("every", product.args[0] > 0, *product.args[1:])
        if not argument.have(positive, factor):
            return False
        argument.given += (positive,)
    argument.forget_attempts()
    for each in _in_play(argument):
        facts.find_sign(argument, each)
    return _with_logs(argument)


def _apart_from_zero(argument: Argument) -> Iterator[Way]:
    """Multipliers and tangents divide by a level or a sum, so the case of 0 is settled first."""
    levels = [term for term in bounds.shared_by_indices(argument) if term.op == "var"]
    sums = [total for total in _basics(argument) if argument.noted.get(("sign", total)) is ONE]

    def afresh(effort: Effort, inner: Argument) -> bool:
        inner.forget_attempts()
        return inner.prove(effort)

    def way(term: Term, inner: Argument) -> bool:
        return (
            not _is_positive(inner, term)
            and inner.have(implies(term <= 0, inner.goal), partial(afresh, Effort.USUAL))
            and inner.have(implies(term > 0, inner.goal), partial(afresh, Effort.ARGUED))
            and inner.by_scalars(Effort.SLIGHT)
        )

    return (partial(way, term) for term in [*levels, *sums][:_MOST_CASES])


def _inductions(argument: Argument) -> Iterator[Way]:
    """On each size, with the hypotheses about sums left out of the claim and then part of it."""
    about_sums = [each for each in argument.given if each.op != "every" and series_in(each)]
    claims = [argument.goal, *[implies(all_of(about_sums), argument.goal)] * bool(about_sums)]
    for size in sorted(argument.scalars.sizes & argument.goal.free):
        for claim in claims:
            for body in dict.fromkeys(_for_fewer(claim, size)):
                yield partial(_by_induction, Formula("every", body, variable(size)))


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
