"""Searching for a proof at every size: which facts to gather, and which argument to try."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from powerproof.verify.kernel.binders import is_loose
from powerproof.verify.kernel.indices import at, whole
from powerproof.verify.kernel.sized import sequent_of
from powerproof.verify.kernel.sized_rules import Sequent, well_defined
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Term,
    all_of,
    any_of,
    implies,
    ordered,
)
from powerproof.verify.methods import universal
from powerproof.verify.methods.algebraic.reading import unnamed
from powerproof.verify.methods.sizes import bounds, facts, hypotheses
from powerproof.verify.methods.sizes.arguments import Argument, Way, by_scalars, proving
from powerproof.verify.methods.sizes.bounds import ORDERS
from powerproof.verify.methods.sizes.curves import with_lines
from powerproof.verify.methods.sizes.expansions import atoms, sides, term_of
from powerproof.verify.methods.sizes.inductions import bound_by_the_ends, inductions
from powerproof.verify.methods.sizes.products import with_logs
from powerproof.verify.methods.sizes.scalars import Effort, ScalarProver
from powerproof.verify.methods.sizes.sums import (
    Sums,
    is_sum,
    series_in,
    spare_index,
)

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
    if effort >= Effort.ARGUED and series_in(argument.goal):
        bound_by_the_ends(argument)
    facts.instantiate(argument)
    series = series_in(argument.goal)
    if argument.by_scalars(Effort.SLIGHT):
        return True
    compares = argument.goal.op in ORDERS
    directly = partial(bounds.term_by_term, effort=min(effort, Effort.HARD))
    # In the step of an induction, the last term is split off first.
    stepping = any(_is_one_more(argument, each.args[1]) for each in series)
    if compares and series and not stepping and argument.finish(directly):
        return True
    for _ in _gathering(argument, effort):
        if argument.by_scalars(min(effort, Effort.USUAL)):
            return True
    if compares and stepping and (argument.by_scalars(effort) or argument.finish(directly)):
        return True
    if effort >= Effort.ARGUED and any(map(argument.finish, _ways(argument, effort))):
        return True
    return effort >= Effort.HARD and argument.by_scalars(effort)


def _is_one_more(argument: Argument, count: Term) -> bool:
    form = whole(count)
    return form is not None and form.offset > 0 and form.name not in {"", *argument.scalars.sizes}


def _is_a_chain(total: Term) -> bool:
    """Whether each term holds a sum over the indices before its own."""
    index = spare_index(total)
    return any(index.value in inner.args[1].free for inner in series_in(at(total, index)))


def _is_assumed(argument: Argument) -> bool:
    return argument.goal in {*argument.sequent.hypotheses}


def _gathering(argument: Argument, effort: Effort) -> Iterator[None]:
    """Add facts, the cheapest first, and pause whenever there are new ones."""

    def reach() -> list[Term]:
        """Each fact brings a new index, so a slight effort stays within its goal, and ends."""
        return facts.in_play(argument) if effort > Effort.SLIGHT else series_in(argument.goal)

    def about(series: Sequence[Term]) -> None:
        series = facts.peel(argument, series)
        facts.instantiate(argument)
        for each in series:
            facts.find_sign(argument, each)
        facts.put_back(argument, series)
        facts.relate(argument, series)

    def terms() -> None:
        for each in facts.peel(argument, reach()):
            facts.single_out(argument, each)

    def relations() -> None:
        series = facts.peel(argument, facts.in_play(argument))
        facts.compare_pairs(argument, series)
        facts.vanish_together(argument, series)

    def normal_forms() -> None:
        for total in filter(is_sum, facts.peel(argument, facts.in_play(argument))):
            facts.normalise(argument, total)
        basics = _basics(argument)
        for total in basics:
            facts.find_sign(argument, total)
        hypotheses.add_up(argument, basics)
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
    basics = facts.basic_sums(argument, *facts.peel(argument, facts.in_play(argument)))
    inside = (node for total in basics for node in ordered(total.args[0]) if node.op == "total")
    whole: list[Any] = [total for total in inside if not is_loose(total)]
    return list(dict.fromkeys(basics + whole))


def _ways(argument: Argument, effort: Effort) -> Iterator[Way]:
    goal, series = argument.goal, facts.in_play(argument)
    less = Effort(effort - 1)
    if goal.op == "not":
        yield partial(_through, [implies(goal.args[0], any_of([]))], less)
    if goal.op == "or":
        yield from (partial(_through, [part], less) for part in goal.args)
        yield hypotheses.added_up
    if goal.op not in ORDERS:
        return
    if cases := _without_kinks(goal):
        yield partial(_through, cases, effort)
    if any(node.op == "product" for node in series):
        yield from inductions(argument)
        yield with_logs
        yield by_scalars(Effort.HARD)
        return
    if all(map(argument.sequent.is_whole, goal.args)) and goal.op == "le":
        yield partial(_by_counting, effort)
    chained = any(map(_is_a_chain, series_in(goal)))
    if chained:
        yield from inductions(argument)
    if series:
        gap = argument.expand(argument.gap)
        if (cleared := bounds.cleared(argument.expand, gap)) is not gap:
            yield partial(_through, [Formula(goal.op, ZERO, term_of(cleared))], effort)
        yield bounds.strictly_at_some_index
        yield partial(bounds.with_multiplier, effort=Effort.USUAL)
        yield from hypotheses.at_their_bounds(argument)
        yield partial(bounds.with_sums_swapped, effort=Effort.HARD)
    if series and goal.op != "eq":
        yield partial(bounds.in_pairs, effort=Effort.USUAL)
        yield lambda inner: with_lines(inner, _basics(inner))
    if series and effort > Effort.ARGUED:
        yield from _apart_from_zero(argument)
        yield from (partial(_through, [form], less) for form in _restatements(argument))
    yield hypotheses.added_up
    yield by_scalars(Effort.HARD)
    yield from () if chained else inductions(argument)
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


def _by_counting(effort: Effort, argument: Argument) -> bool:
    """Between whole numbers, a <= b follows from a < b + 1."""
    small, large = argument.goal.args
    gained = argument.use("whole numbers", small, large + 1, by=proving(effort))
    return gained and facts.plainly(argument)


def _without_kinks(goal: Formula) -> list[Formula]:
    """Both comparisons that |a| <= c, max(a, b) <= c or c <= min(a, b) stands for."""
    left, right = map(unnamed, goal.args)
    if goal.op != "eq" and left.op in ("abs", "max") and series_in(left):
        sides = left.args if left.op == "max" else (left.args[0], -left.args[0])
        return [Formula(goal.op, side, right) for side in sides]
    if goal.op != "eq" and right.op == "min":
        return [Formula(goal.op, left, side) for side in right.args]
    return []


def _restatements(argument: Argument) -> Iterator[Formula]:
    """With a function taken off both sides."""
    expand, goal = argument.expand, argument.goal
    gap = expand(argument.gap)
    small, large = sides(gap)
    functions = {term.op for term in atoms(gap) if series_in(term)}
    if "sqrt" in functions:
        yield Formula(goal.op, ZERO, expand.tidied(large**2 - small**2))
    if functions & {"exp", "rpow"} and len(gap) == 2 and ZERO not in {small, large}:
        yield Formula(goal.op, ZERO, expand.tidied(large.log() - small.log()))


def _apart_from_zero(argument: Argument) -> Iterator[Way]:
    """Multipliers and tangents divide by a level or a sum, so the case of 0 is settled first."""
    levels = [term for term in bounds.shared_by_indices(argument) if term.op == "var"]
    sums = [total for total in _basics(argument) if argument.noted.get(("sign", total)) is ONE]
    sums.sort(key=lambda total: len(ordered(total)))

    def afresh(effort: Effort, inner: Argument) -> bool:
        inner.forget_attempts()
        return inner.prove(effort)

    def way(term: Term, inner: Argument) -> bool:
        return (
            not inner.shows(term > 0)
            and inner.have(implies(term <= 0, inner.goal), partial(afresh, Effort.USUAL))
            and inner.have(implies(term > 0, inner.goal), partial(afresh, Effort.ARGUED))
            and inner.by_scalars(Effort.SLIGHT)
        )

    return (partial(way, term) for term in [*levels, *sums][:_MOST_CASES])
