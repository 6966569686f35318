"""Moves for polynomials that are zero where all unknowns are equal: scaling, and ordering."""

import math
from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.terms import ONE, ZERO
from powerproof.verify.methods.algebraic.changes import modulo, unless_zero
from powerproof.verify.methods.algebraic.polynomials import (
    by_degree_in,
    coefficients,
    substituted,
    unknowns,
    whole,
)
from powerproof.verify.methods.algebraic.search import MAX_TERMS, Search, Settled, Task
from powerproof.verify.methods.algebraic.setting import Fact, Shown, number

MAX_ORDERINGS = {2: 4, 3: 3, 4: 1}
"""How many times so many unknowns may be put in order."""
MAX_UNIT_ROOT = 3
MAX_UNIT_TERMS = 120
_FEW_FACTS = 2


def homogenise(search: Search, task: Task) -> Shown | None:
    """With A = B for two forms of different degrees, give every term one degree, and forget it.

    A bound between two forms becomes such an equation, with its slack as one more unknown.
    """
    rooted = {root.place for root in task.setting.roots if root.fact.term is ZERO}
    for fact in task.facts:
        places = fact.places
        usable = not (fact.leftover or places & rooted or fact.term is ZERO)
        if not usable or len(parts := by_degree_in(fact.polynomial, places)) != 2:
            continue
        (_, low), (_, high) = sorted(parts.items())
        sign = 1 if low.leading_coefficient() > 0 else -1
        if shown := _homogenised(search, task, fact, sign * low, -sign * high):
            return shown
        if len(task.facts) > _FEW_FACTS and len(places) == 1:
            raise Settled  # A range was used with no loss. Trying each in turn would never end.
    return None


def _homogenised(
    search: Search, task: Task, fact: Fact, low: Polynomial, high: Polynomial
) -> Shown | None:
    polynomial, setting, op = task
    places, step = fact.places, int(high.total_degree() - low.total_degree())
    rest, positive, plain = setting.forgetting([fact]), setting.plainly(low), setting.plainly(high)
    if not (positive and positive.strict):
        return None
    if op == "lt" and plain and step == 1 and not plain.strict:
        # Forgetting the equation would forget that the unknowns are not all zero.
        return unless_zero(search, task, setting.ring.gen(min(places)))
    if fact.op != "eq":
        if not (plain and setting.has_room):
            return None
        place = len(setting.meanings)
        slack, above = setting.ring.gen(place), fact.polynomial == high - low
        if above:
            rest, low = rest.meaning(place, fact.shown / positive), low * (1 + slack)
        elif high.total_degree() == 1:
            rest, high, places = rest.meaning(place, fact.shown), high + slack, places | {place}
        elif plain.strict:
            rest, high = rest.meaning(place, fact.shown / plain), high * (1 + slack)
        else:
            return None
        fact, positive = Fact("eq", high - low, ZERO), Shown(rest.term(low), True)
    graded = by_degree_in(polynomial, places)
    top, most = max(graded), (max(graded) - min(graded)) // step
    size = math.comb(len(high) + len(low) - 2 + most, most)
    if size > MAX_TERMS:
        return None
    if any((top - each) % step for each in graded):
        return _with_a_unit(search, Task(polynomial, rest, op), fact, (low, high), positive)
    lifts = ((part, (top - each) // step) for each, part in graded.items())
    raised = sum(part * high**count * low ** (most - count) for part, count in lifts)
    shown = search.show(raised, rest, op)
    return shown and modulo(shown, polynomial * low**most - raised, fact, rest) / positive**most


def _with_a_unit(
    search: Search, task: Task, fact: Fact, forms: tuple[Polynomial, Polynomial], positive: Shown
) -> Shown | None:
    """The root of high / low that has degree 1 equals 1, so its powers can fill any gap."""
    (polynomial, setting, op), (low, high) = task, forms
    step, plain = int(high.total_degree() - low.total_degree()), setting.plainly(high)
    if task.facts or fact.term is ZERO or step > MAX_UNIT_ROOT or not (plain and setting.has_room):
        return None
    if len(polynomial) > MAX_UNIT_TERMS:  # The root multiplies its degree.
        return None
    place, graded = len(setting.meanings), by_degree_in(polynomial, fact.places)
    unit, meaning = setting.ring.gen(place), (plain.term / positive.term) ** (ONE / step)
    rooted = setting.meaning(place, Shown(meaning, plain.strict))
    rooted = rooted.knowing(Fact("eq", low * unit**step - high, ZERO, root=place))
    raised = sum(part * unit ** (max(graded) - each) for each, part in graded.items())
    # An equation of two monomials can also be solved for an unknown, which is tried next.
    share = 1 / 8 if len(high) == 1 else 2 / 3
    shown = search.venture(share, lambda: search.show(raised, rooted, op))
    excess = fact.term / positive.term * (1 if fact.polynomial == high - low else -1)
    powers = sum((meaning**k for k in range(1, step)), ONE)
    return shown and modulo(
        shown, polynomial - raised, Fact("eq", unit - 1, excess / powers), rooted
    )


def put_in_order(search: Search, task: Task) -> Shown | None:
    """In each order of the unknowns, use the steps between them. A tie then lies at a corner."""
    polynomial, setting, op = task
    places = sorted(unknowns(polynomial))
    if task.facts or not all(setting.signs[place] for place in places):
        return None
    graded = by_degree_in(polynomial, places)
    if len(graded) > 1:
        if not setting.has_room:
            return None
        tie, unit = diagonal_tie(graded), setting.ring.gen(len(setting.meanings))
        raised = sum(part * (unit / tie) ** (max(graded) - d) for d, part in graded.items())
        places.append(len(setting.meanings))
        task = Task(raised, setting.meaning(places[-1], number(tie)), op)
    if setting.orderings >= MAX_ORDERINGS.get(len(places), 0):
        return None
    if not search.afford(40 * math.factorial(len(places)) * len(polynomial)):
        return None
    tactic = _inserting(search, task, places[:1], places[1:])
    term = task.setting.term(task.polynomial)
    claimed = term > 0 if op == "lt" else term >= 0
    return tactic and Shown(term, op == "lt", ((claimed, tactic),))


def diagonal_tie(graded: dict[int, Polynomial]) -> Any:
    """A positive rational at which, taken for every unknown, the polynomial is zero; or 1."""
    x = next(iter(graded.values())).context().gen(0)
    diagonal: Polynomial = sum(sum(part.coeffs()) * x**power for power, part in graded.items())
    linear = (coefficients(f, 0) for f, _ in diagonal.factor()[1] if f.total_degree() == 1)
    zeros = (-a.leading_coefficient() / b.leading_coefficient() for a, b in linear)
    return next((zero for zero in zeros if zero > 0), ONE.value)


def _inserting(search: Search, task: Task, chain: list[int], left: list[int], at: int = 0) -> Any:
    """A tactic that sorts the unknowns that are left into the chain, from the place `at` on."""
    if not left:
        shown = search.show(*_stepped(task, chain))
        return shown and search.closing(shown)
    before = _inserting(search, task, [*chain[:at], left[0], *chain[at:]], left[1:])
    if at == len(chain) or not before:
        return before
    after = _inserting(search, task, chain, left, at + 1)
    condition = task.setting.meanings[left[0]] <= task.setting.meanings[chain[at]]
    return after and (lambda goal: search.prover.by(["cases", condition], goal, before, after))


def _stepped(task: Task, chain: list[int]) -> Task:
    polynomial, setting, op = task
    stepped = replace(setting, facts=(), orderings=setting.orderings + 1)
    for lower, upper in zip(chain[-2::-1], chain[:0:-1], strict=True):
        value = whole(setting.ring.gen(lower) + setting.ring.gen(upper))
        polynomial = substituted(polynomial, upper, value)[0]
        stepped = stepped.meaning(upper, Shown(setting.meanings[upper] - setting.meanings[lower]))
    return Task(polynomial, stepped, op)
