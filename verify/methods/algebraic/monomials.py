"""A move for roots of monomials: with a = x^2 and b = y^2, sqrt(a b) is x y."""

import math
from dataclasses import replace

from flint import fmpq

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Term
from powerproof.verify.methods.algebraic.changes import absurdity, without_positive_factors
from powerproof.verify.methods.algebraic.polynomials import terms_of, unknowns
from powerproof.verify.methods.algebraic.search import Search, Task
from powerproof.verify.methods.algebraic.setting import Fact, Root, Setting, Shown, number, total
from powerproof.verify.methods.tactics import Proof, Tactic


def take_roots(search: Search, task: Task) -> Shown | None:
    """Roots of the unknowns take their places. A root of a root has its turn after that."""
    polynomial, setting, op = task
    roots = [r for r in setting.roots if r.fact in task.facts and r.fact.term is ZERO]
    roots = [root for root in roots if len(root.fact.places) > 1]
    if not all(_is_of_a_monomial(root, setting) for root in roots):
        return None
    rooted = {root.place for root in setting.roots}
    roots = [root for root in roots if root.fact.places & rooted == {root.place}]
    if not roots:
        return None
    inner = frozenset().union(*(unknowns(root.top * root.bottom) for root in roots))
    degrees = [1] * setting.ring.nvars()
    for root in roots:
        for place, power in enumerate((root.top * root.bottom).degrees()):
            degrees[place] = math.lcm(degrees[place], root.degree // math.gcd(root.degree, power))
    others = setting.forgetting(root.fact for root in roots)
    facts = (replace(fact, polynomial=fact.polynomial.inflate(degrees)) for fact in others.facts)
    changed = setting
    for place in inner:
        root_of = setting.meanings[place] ** (ONE / degrees[place])
        changed = changed.meaning(place, Shown(root_of, setting.signs[place] == "lt"))
    changed = replace(changed, facts=tuple(without_positive_factors(f, changed) for f in facts))

    lemmas = []
    for root in roots:
        top, bottom = (
            _root_of(part.inflate(degrees), root.degree) for part in (root.top, root.bottom)
        )
        sides = setting.ring.gen(root.place) * bottom, top
        term = changed.term(sides[0]) - changed.term(sides[1])
        lemmas.append((term == ZERO, _equal_roots(search, term, changed, sides, root.degree)))
        # Its sign goes without saying, once it is replaced.
        signs = tuple(sign * (place != root.place) for place, sign in enumerate(changed.signs))
        changed = replace(changed, signs=signs).knowing(Fact("eq", sides[0] - sides[1], term))
    shown = search.show(polynomial.inflate(degrees), changed, op)
    return shown and shown.after(lemmas)


def _is_of_a_monomial(root: Root, setting: Setting) -> bool:
    return (
        len(root.top) == 1 == len(root.bottom)
        and all(setting.signs[place] for place in unknowns(root.top))
        and all(setting.signs[place] == "lt" for place in unknowns(root.bottom))
        and all(
            _rational_root(part.leading_coefficient(), root.degree)
            for part in (root.top, root.bottom)
        )
    )


def _root_of(monomial: Polynomial, degree: int) -> Polynomial:
    ((powers, size),) = terms_of(monomial)
    return monomial.context().term(_rational_root(size, degree), [n // degree for n in powers])


def _equal_roots(
    search: Search, gap: Term, setting: Setting, sides: tuple[Polynomial, Polynomial], degree: int
) -> Tactic:
    """Two monomials have the same power. If one were larger, its power would be too."""

    def absurd(small: Polynomial, excess: Term) -> Tactic:
        low, step = Shown(setting.term(small)), Shown(excess, True)
        rise = [
            number(math.comb(degree, k)) * low ** (degree - k) * step**k
            for k in range(1, degree + 1)
        ]
        return absurdity(search, total(rise).term)

    def not_above(goal: Goal) -> Proof | None:
        below = absurd(sides[0], ZERO - gap)
        return search.prover.by(["cases", gap < ZERO], goal, below, search.prover.evident)

    above = absurd(sides[1], gap)
    return lambda goal: search.prover.by(["cases", gap > ZERO], goal, above, not_above)


def _rational_root(size: fmpq, degree: int) -> fmpq | None:
    root = fmpq(abs(size.p).root(degree), size.q.root(degree))
    return root if root**degree == size > 0 else None
