"""Moves that use up a fact by changing the unknowns, so that only signs remain to be known."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.algebra import Polynomial, Ratio
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ZERO, Term
from powerproof.verify.methods.algebraic.polynomials import (
    coefficients,
    degree,
    remainder,
    substituted,
    terms_of,
    unknowns,
)
from powerproof.verify.methods.algebraic.search import Search, Settled, Task
from powerproof.verify.methods.algebraic.setting import Fact, Lemma, Setting, Shown, number
from powerproof.verify.methods.tactics import Proof, Tactic

_SLACKS_TRIED, _MOST_FACTORED = 2, 500


def absorb_bounds(search: Search, task: Task) -> Shown | None:
    """A bound on one unknown, or an equation that gives one outright, loses nothing when used."""
    setting = task.setting
    for fact in task.facts:
        for place in sorted(fact.places, reverse=True):
            parts = coefficients(fact.polynomial, place)
            if len(parts) != 2 or not parts[1].is_constant():
                continue
            lead = parts[1].leading_coefficient()
            if fact.op == "eq":
                lossless = not setting.signs[place] or parts[0].is_constant()
            else:
                rooted = any(place == root.place for root in setting.roots)
                loose = not setting.signs[place] or lead > 0 >= parts[0].leading_coefficient()
                lossless = parts[0].is_constant() and loose and not rooted
            if lossless:
                return _settled(solved_for(search, task, fact, place, number(abs(lead)), lead > 0))
    return None


def reduce_roots(search: Search, task: Task) -> Shown | None:
    """Lower the powers of each root, by its equation."""
    for root in reversed(task.setting.roots):
        if degree(task.polynomial, root.place) >= root.degree:
            positive = search.show(root.bottom, task.setting, "lt")
            sign = 1 if coefficients(root.fact.polynomial, root.place)[-1] == root.bottom else -1
            if positive and (root.fact.term is ZERO or task.op == "eq"):
                fact = Fact("eq", sign * root.fact.polynomial, sign * root.fact.term)
                rest, count = remainder(task.polynomial, fact.polynomial, root.place)
                shown = search.show(rest, task.setting, task.op)
                scaled = task.polynomial * root.bottom**count
                return _settled(
                    shown and modulo(shown, scaled - rest, fact, task.setting) / positive**count
                )
    return None


def cancel_equation(search: Search, task: Task) -> Shown | None:
    """An equation is to be shown, and a multiple of a known one may account for it."""
    for fact in task.facts if task.op == "eq" else ():
        rest = task.polynomial % fact.polynomial
        if (
            fact.op == "eq"
            and rest != task.polynomial
            and (shown := search.show(rest, task.setting, "eq"))
        ):
            return modulo(shown, task.polynomial - rest, fact, task.setting)
    return eliminate(search, task) if task.op == "eq" else None


def find_zeros(search: Search, task: Task) -> Shown | None:
    """If a fact says that a sum of squares is at most 0, then each of them is 0."""
    setting = task.setting
    for fact in task.facts:
        for sign in (1, -1) if fact.op == "eq" else (1,):
            for vanishing, proof in _vanishing(
                search, setting, sign * fact.polynomial, sign * fact.term
            ):
                term = setting.term(vanishing)
                if vanishing.is_constant():
                    claimed = setting.term(task.polynomial)
                    return Shown(claimed, True, ((claimed > ZERO, proof),))
                if not any(
                    f.op == "eq" and f.polynomial in (vanishing, -vanishing) for f in task.facts
                ):
                    lemma = (term == ZERO, _by_contradiction(search, term, proof))
                    exhausted = [fact] * (fact.places <= unknowns(vanishing))
                    known = setting.forgetting(exhausted).knowing(Fact("eq", vanishing, term))
                    shown = search.show(task.polynomial, known, task.op)
                    return _settled(shown and shown.after([lemma]))
    return None


def _vanishing(
    search: Search, setting: Setting, known: Polynomial, term: Term
) -> Iterator[tuple[Polynomial, Tactic]]:
    """Polynomials that cannot be other than zero, each with the tactic that refutes that."""
    if known.leading_coefficient() > 0 and len(known) > 1 and len(unknowns(known)) > 4:
        return
    if plain := setting.plainly(-known):
        absurd = absurdity(search, plain.term + term)
        for powers, _ in terms_of(known):
            loose = [p for p, power in enumerate(powers) if power and setting.signs[p] != "lt"]
            if len(loose) <= 1:
                yield setting.ring.gen(loose[0]) if loose else setting.ring.constant(1), absurd
    elif len(known) <= 60:
        for base, count in known.factor()[1]:
            if count % 2 == 0 and (rest := setting.plainly(-known / base**count)) and rest.strict:
                yield base, absurdity(search, rest.term * setting.term(base) ** count + term)


def absurdity(search: Search, positive: Term) -> Tactic:
    """For any goal, given an evidently positive term that is identically zero."""
    prover = search.prover
    lemma: Lemma = (ZERO < ZERO, search.closing(Shown(positive, True)))
    return lambda goal: prover.having([lemma], goal, lambda rest: prover.by(["ball"], rest))


def _by_contradiction(search: Search, term: Term, absurd: Tactic) -> Tactic:
    def tactic(goal: Goal) -> Proof | None:
        return search.prover.by(["cases", term == ZERO], goal, search.prover.evident, absurd)

    return tactic


def eliminate(search: Search, task: Task) -> Shown | None:
    """Solve an equation for an unknown in which it is linear."""
    equations = [fact for fact in task.facts if fact.op == "eq" and fact.term is not ZERO]
    return _first_solved(search, task, equations, tries=1 if len(equations) > 1 else _SLACKS_TRIED)


def rationalise(search: Search, task: Task) -> Shown | None:
    """The same for the equation of a root, which then takes the place of that unknown."""
    equations = [fact for fact in task.facts if fact.term is ZERO]
    return search.venture(1 / 2, lambda: _first_solved(search, task, equations, tries=1))


def exclude_zero(search: Search, task: Task) -> Shown | None:
    """The facts may rule out that an unknown is zero."""
    polynomial, setting, op = task
    lone = op == "lt" and task.facts and len(polynomial) == 1 and setting.plainly(polynomial)
    return unless_zero(search, task, polynomial) if lone else None


def use_slack(search: Search, task: Task) -> Shown | None:
    """Replace an unknown by the amount by which an inequality holds."""
    facts = [fact for fact in task.facts if fact.op != "eq"]
    return _first_solved(search, task, facts, tries=1 if len(facts) > 2 else _SLACKS_TRIED)


def _first_solved(search: Search, task: Task, facts: list[Fact], tries: int) -> Shown | None:
    setting, present = task.setting, unknowns(task.polynomial)
    rooted = {root.place for root in setting.roots}
    options = []
    for fact in facts:
        for place in fact.places - rooted:
            if degree(fact.polynomial, place) != 1:
                continue
            constant, lead = coefficients(fact.polynomial, place)
            for sign in (1, -1):
                if positive := setting.plainly(sign * lead):
                    keeps_sign = not setting.signs[place] or (
                        (sign > 0 or fact.op == "eq") and setting.plainly(-sign * constant)
                    )
                    if keeps_sign or not (constant.is_constant() or fact.leftover):
                        rank = (
                            not keeps_sign,
                            not positive.strict,
                            len(lead),
                            place not in present,
                        )
                        options.append(
                            ((*rank, len(constant), -place), fact, place, sign, positive)
                        )
    for _, fact, place, sign, positive in sorted(options, key=lambda option: option[0])[:tries]:
        if positive.strict:
            shown = solved_for(search, task, fact, place, positive, sign > 0)
        else:
            shown = unless_zero(search, task, sign * coefficients(fact.polynomial, place)[1])
        if shown:
            return shown
    return None


def unless_zero(
    search: Search, task: Task, divisor: Polynomial, then: Callable[[Task], Any] | None = None
) -> Shown | None:
    """In two cases: a polynomial that is plainly not negative is positive, or it is zero."""
    setting = task.setting
    if len(divisor) == 1 and then is None:
        doubtful = [place for place in unknowns(divisor) if setting.signs[place] != "lt"]
        if not doubtful:
            return None
        place = min(doubtful)
        divisor = setting.ring.gen(place) ** (1 if setting.signs[place] else 2)
    elif then is None:
        return None
    term = setting.term(divisor)
    positive = setting.knowing(Fact("lt", divisor, term))
    if divisor.total_degree() == 1 == len(divisor):
        positive = setting.meaning(min(unknowns(divisor)), Shown(term, True))
    elif then is None:
        return None
    inside = task._replace(setting=positive)
    first = then(inside) if then else search.show(*inside)
    edge = setting.knowing(Fact("le", -divisor, ZERO - term))
    if first and (second := search.show(task.polynomial, edge, task.op)):
        return search.by_cases(task, term > ZERO, search.closing(first), search.closing(second))
    return None


def solved_for(
    search: Search, task: Task, fact: Fact, place: int, positive: Shown, rising: bool
) -> Shown | None:
    """The fact is linear in the unknown, and `positive` is the size of its coefficient."""
    setting, x = task.setting, task.setting.ring.gen(place)
    constant, lead = coefficients(fact.polynomial, place)
    sign = 1 if rising else -1
    value = Ratio(sign * ((0 if fact.op == "eq" else x) - constant), sign * lead)

    def moved(polynomial: Polynomial) -> tuple[Polynomial, int, Polynomial]:
        """Its new form, the power of the coefficient that that took, and what the equation gave."""
        new, count = substituted(polynomial, place, value)
        return new, count, (polynomial * value.bottom**count - new) * (fact.op == "eq")

    if (fact, place) not in setting.memory:
        search.spend(sum(20 + 3 * len(other.polynomial) for other in setting.facts))
        changed = setting if fact.op == "eq" else setting.meaning(place, fact.shown)
        known = setting.signs[place]
        own = [Fact(known, x, setting.meanings[place], leftover=True)] if known else []
        facts = []
        for other in [*(each for each in setting.facts if each is not fact), *own]:
            new, count, excess = moved(other.polynomial)
            scaled = modulo(Shown(other.term) * positive**count, -excess, fact, setting)
            restated = replace(other, polynomial=new, term=scaled.term)
            facts.append(simplified(restated, changed) if count else other)
        setting.memory[fact, place] = replace(changed, facts=tuple(filter(None, facts)))
    new, count, excess = moved(task.polynomial)
    shown = search.show(new, setting.memory[fact, place], task.op)
    return shown and (modulo(shown, excess, fact, setting) / positive**count).after(positive.lemmas)


def simplified(fact: Fact, setting: Setting) -> Fact | None:
    """Without the positive unknowns that divide it, or None if it says nothing new."""
    if fact.polynomial.is_zero():
        return None
    plain = fact.op in ("lt", "le") and setting.plainly(fact.polynomial)
    if plain and (plain.strict or fact.op == "le"):
        return None
    powers = terms_of(fact.polynomial.term_content())[0][0]
    kept = [power * (sign == "lt") for power, sign in zip(powers, setting.signs, strict=False)]
    common = setting.ring.term(exp_vec=kept + [0] * (len(powers) - len(kept)))
    term = fact.term if fact.term is ZERO else fact.term / setting.term(common)
    return replace(fact, polynomial=fact.polynomial / common, term=term)


def without_positive_factors(fact: Fact, setting: Setting) -> Fact:
    top, term = fact.polynomial, fact.term
    for factor, count in top.factor()[1] if 1 < len(top) < _MOST_FACTORED else ():
        if (
            factor.total_degree() < top.total_degree()
            and (plain := setting.plainly(factor))
            and plain.strict
        ):
            top, term = top / factor**count, term / plain.term**count
    return fact if fact.term is ZERO else replace(fact, polynomial=top, term=term)


def modulo(shown: Shown, multiple: Polynomial, equation: Fact, setting: Setting) -> Shown:
    """With a multiple of the equation added, which is evidently zero."""
    if multiple.is_zero() or equation.term is ZERO:
        return shown
    return shown + Shown(equation.term * setting.term(multiple / equation.polynomial))


def _settled(shown: Shown | None) -> Shown:
    if shown is None:
        raise Settled
    return shown
