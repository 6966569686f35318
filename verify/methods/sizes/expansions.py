"""Terms multiplied out, as sums of products of powers. It only guides the search for a proof."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import TypeAlias

from flint import fmpq

from powerproof.verify.kernel.compounds import PARTS
from powerproof.verify.kernel.terms import ONE, ZERO, Node, Term, apply, exact, exp, fold

Monomial: TypeAlias = frozenset[tuple[Term, int]]
"""Atoms with their exponents. An atom is a variable, a function's value, or a divisor's sum."""
Expansion: TypeAlias = dict[Monomial, fmpq]

MAX_MONOMIALS = 200
UNIT: Monomial = frozenset()
_SUMS = ("add", "sub")


class TooLarge(Exception):
    pass


def number(value: fmpq | int) -> Expansion:
    return {UNIT: fmpq(value)} if value else {}


def atom(term: Term, exponent: int = 1) -> Expansion:
    return {frozenset([(term, exponent)]): fmpq(1)}


def plus(a: Expansion, b: Expansion, weight: fmpq | int = 1) -> Expansion:
    """a + weight * b."""
    total = {monomial: a.get(monomial, 0) + weight * b.get(monomial, 0) for monomial in a | b}
    if len(total) > MAX_MONOMIALS:
        raise TooLarge
    return {monomial: value for monomial, value in total.items() if value != 0}


def atoms(expansion: Expansion) -> list[Term]:
    return sorted({term for monomial in expansion for term, _ in monomial}, key=rank)


def grouped(expansion: Expansion, chosen: Callable[[Term], bool]) -> dict[Monomial, Expansion]:
    """For each product of the chosen atoms, what multiplies it."""
    groups: dict[Monomial, Expansion] = {}
    for monomial, value in expansion.items():
        part = frozenset(factor for factor in monomial if chosen(factor[0]))
        groups.setdefault(part, {})[monomial - part] = value
    return {part: groups[part] for part in sorted(groups, key=_order)}


def term_of(expansion: Expansion) -> Term:
    total = ZERO
    for monomial in sorted(expansion, key=lambda each: (expansion[each] < 0, _order(each))):
        above, below = exact(abs(expansion[monomial])), ONE
        for term, exponent in sorted(monomial, key=lambda factor: rank(factor[0])):
            if exponent > 0:
                above = above * term**exponent
            else:
                below = below * term**-exponent
        total = total + above / below if expansion[monomial] > 0 else total - above / below
    return total


def product_of(monomial: Monomial) -> Term:
    return term_of({monomial: fmpq(1)})


@lru_cache(maxsize=4096)
def rank(root: Node) -> tuple[int, int]:
    """An order that is the same in every run, and that indices' names decide only in a tie."""

    def digest(node: Node, args: list[tuple[int, int]]) -> tuple[int, int]:
        is_index = node.op == "var" and " " in node.value and not node.value.startswith(PARTS)
        name = "" if is_index else node.value
        loose = repr((node.op, str(name), [arg[0] for arg in args]))
        exactly = repr((node.op, str(node.value), args))
        return zlib.crc32(loose.encode()), zlib.crc32(exactly.encode())

    return fold(root, digest)[root]


def _order(monomial: Monomial) -> list[tuple[tuple[int, int], int]]:
    return sorted((rank(term), exponent) for term, exponent in monomial)


def _merged(a: Monomial, b: Monomial, power: int = 1) -> Monomial:
    exponents = Counter(dict(a))
    exponents.update({term: power * exponent for term, exponent in b})
    return frozenset(factor for factor in exponents.items() if factor[1])


class Expander:
    """Sums, products and entries are atoms to it, unless a subclass says otherwise."""

    def __init__(self) -> None:
        self.known: dict[Term, Expansion] = {}

    def __call__(self, term: Term) -> Expansion:
        if term not in self.known:
            self.known[term] = self.expanded(term)
        return self.known[term]

    def tidied(self, term: Term) -> Term:
        return term_of(self(term))

    def expanded(self, term: Term) -> Expansion:
        a, b = term.args[:1], term.args[-1:]
        match term.op:
            case "const":
                return number(term.value)
            case "named" | "derivative":
                return self(*b)
            case "add" | "sub":
                return plus(self(*a), self(*b), 1 if term.op == "add" else -1)
            case "neg":
                return plus({}, self(*a), -1)
            case "mul":
                return self.times(self(*a), self(*b))
            case "div" if self(*b):
                return reduce(self.over, map(self, _factors(*b)), self(*a))
            case "pow" if term.value <= 16:
                return reduce(self.times, [self(*a)] * term.value, number(1))
            case "exp":
                return reduce(self.times, map(self._exponential, self(*a).items()), number(1))
            case "log":
                return self.log(self(*a))
            case "rpow" if not self(*b):
                return number(1)
            case "sqrt" | "abs" | "rpow" if not self(*a):
                return {}
            case "sqrt" | "abs" | "max" | "min" | "erf" | "expint" | "rpow":
                return atom(apply(term.op, *map(self.tidied, term.args)))
        return atom(term)

    def log(self, argument: Expansion) -> Expansion:
        return {} if argument == number(1) else atom(term_of(argument).log())

    def times(self, a: Expansion, b: Expansion) -> Expansion:
        return self._distributed(self._cancelling(a, b), self._cancelling(b, a))

    def over(self, a: Expansion, b: Expansion) -> Expansion:
        monomial, value = self.factored(b)
        return self.times(a, {_merged(UNIT, monomial, -1): 1 / value})

    def factored(self, expansion: Expansion) -> tuple[Monomial, fmpq]:
        """As one product, in which what is left of a sum is one atom."""
        if len(expansion) == 1:
            return next(iter(expansion.items()))
        lowest = {t: min(dict(each).get(t, 0) for each in expansion) for t in atoms(expansion)}
        if common := frozenset(factor for factor in lowest.items() if factor[1]):
            rest: Expansion = {}
            for monomial, value in expansion.items():
                rest = plus(rest, self._unfolded(_merged(monomial, common, -1)), value)
            if not rest:
                raise TooLarge
            monomial, value = self.factored(rest)
            return _merged(monomial, common), value
        scale = abs(expansion[min(expansion, key=_order)])
        return frozenset([(term_of(plus({}, expansion, 1 / scale)), 1)]), scale

    def _cancelling(self, a: Expansion, b: Expansion) -> Expansion:
        """A sum as one product, if the other factor divides by it."""
        divisors = {term for term in atoms(b) if term.op in _SUMS} if len(a) > 1 else set()
        if divisors:
            monomial, value = self.factored(a)
            if any(term in divisors and exponent > 0 for term, exponent in monomial):
                return {monomial: value}
        return a

    def _unfolded(self, monomial: Monomial) -> Expansion:
        """With sums above the line multiplied out, and squares of roots taken."""
        for term, exponent in sorted(monomial, key=lambda factor: rank(factor[0])):
            if term.op in _SUMS and exponent > 0:
                taken, value = 1, self(term)
            elif term.op in ("sqrt", "abs") and abs(exponent) > 1:
                inner = self(term.args[0])
                taken, value = 2, inner if term.op == "sqrt" else self.times(inner, inner)
            elif term.op == "exp" and 1 < (taken := self.root_taken(term)) <= abs(exponent):
                value = self((taken * term.args[0]).exp())
            else:
                continue
            rest = self._unfolded(_merged(monomial, frozenset([(term, taken)]), -_sign(exponent)))
            return self._distributed(rest, value) if exponent > 0 else self.over(rest, value)
        return {monomial: fmpq(1)}

    def _exponential(self, item: tuple[Monomial, fmpq]) -> Expansion:
        monomial, value = item
        if value.q != 1 or abs(value) > 16:
            return atom(exp(term_of({monomial: abs(value)})), 1 if value > 0 else -1)
        if (exponent := product_of(monomial)).op == "log":
            return self(exponent.args[0] ** int(value.p))
        return atom(exp(exponent), int(value.p))

    def root_taken(self, exponential: Term) -> int:
        """The 2 in exp(x / 2)."""
        return max((int(value.q) for value in self(exponential.args[0]).values()), default=1)

    def _distributed(self, a: Expansion, b: Expansion) -> Expansion:
        parts: Iterable[Expansion] = (
            plus({}, self._unfolded(_merged(left, right)), x * y)
            for left, x in a.items()
            for right, y in b.items()
        )
        return reduce(plus, parts, {})


def _factors(term: Term) -> list[Term]:
    """A divisor is not multiplied out, so that 1/(a b) and 1/a/b come out alike."""
    if term.op == "pow" and 0 < term.value <= 16:
        return _factors(term.args[0]) * int(term.value)
    return [part for arg in term.args for part in _factors(arg)] if term.op == "mul" else [term]


def _sign(exponent: int) -> int:
    return 1 if exponent > 0 else -1


def sides(gap: Expansion) -> list[Term]:
    """What the gap subtracts, and what it adds."""
    return [term_of({m: abs(c) for m, c in gap.items() if c * sign > 0}) for sign in (-1, 1)]
