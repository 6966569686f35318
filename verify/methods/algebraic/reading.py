"""From a goal to a setting, and from what the search shows to a proof."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpq, fmpq_mpoly_ctx

from powerproof.verify.kernel.algebra import Polynomial, Ratio, TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Infinity, enclose
from powerproof.verify.kernel.signs import ALLOWED, Signing, comparisons
from powerproof.verify.kernel.terms import (
    ONE,
    PARTIAL,
    RELATIONS,
    ZERO,
    Formula,
    Node,
    Term,
    apply,
    defined,
    exact,
    obligation,
    ordered,
    sqrt,
)
from powerproof.verify.methods.algebraic import polynomials
from powerproof.verify.methods.algebraic.changes import simplified, without_positive_factors
from powerproof.verify.methods.algebraic.polynomials import terms_of, whole
from powerproof.verify.methods.algebraic.search import MAX_TERMS, Search, remembered_as
from powerproof.verify.methods.algebraic.setting import Fact, Lemma, Setting, Shown
from powerproof.verify.methods.tactics import Proof, Tactic

MAX_UNKNOWNS = 80
MAX_DEGREE = 200
MAX_ROOT = 6
_SPARE, _MOST_FACTORED_BITS, _MOST_MULTIPLE = 7, 40, 12
_EVEN = {"abs": 1, "sqrt": 2}
"""Functions that an even power undoes, and what they divide its exponent by."""
_RATIONAL = {"const", "add", "sub", "neg", "mul", "div", "pow", "named", "derivative"}


class Reading:
    """A goal as polynomials. It collects the lemmas which show that the terms are defined."""

    def __init__(self, search: Search, goal: Goal) -> None:
        self.search, self.start, self.goal = search, goal, goal
        self.signing = Signing(goal)
        self.lemmas: list[Lemma] = []
        hypotheses = _bearing_on(goal)
        nodes = ordered(Formula("and", goal.conclusion, *hypotheses))
        atoms = [node for node in nodes if isinstance(node, Term) and node.op not in _RATIONAL]
        if len(atoms) > MAX_UNKNOWNS:
            raise TooHard
        bounded = sum(goal.box[name].bounded for name in goal.conclusion.free)
        room = len(atoms) + 2 * sum(atom.op == "exp" for atom in atoms) + bounded + _SPARE
        self.setting = Setting(fmpq_mpoly_ctx.get(("u", room), "deglex"), (), ())
        self.ratios: dict[Node, Ratio] = {}
        self.atoms: dict[object, Polynomial] = {}
        self.known: dict[object, Shown] = {}
        for _ in range(2):  # One hypothesis may be defined only thanks to another.
            hypotheses = [each for each in hypotheses if not self.assume(each)]

    def proof(self, tactic: Tactic | None) -> Proof | None:
        return tactic and self.search.prover.having(self.lemmas, self.start, tactic)

    def have(self, lemma: Formula, tactic: Tactic) -> None:
        self.lemmas.append((lemma, tactic))
        self.goal = self.goal.showing(self.goal.conclusion, lemma)
        self.signing = Signing(self.goal)

    def assume(self, comparison: Formula) -> bool:
        """Take a hypothesis as a fact, if it is shown to be defined. Whether that is settled."""
        with suppress(TooHard):
            if not self.defines(comparison):
                return False
            fact = self.fact(comparison)
            if fact and (fact := simplified(fact, self.setting)):
                self._know(self.setting.knowing(fact))
        return True

    def fact(self, comparison: Formula) -> Fact | None:
        """Without its denominator, and without the factors that are plainly positive."""
        term, op = comparison.args[1] - comparison.args[0], comparison.op
        ratio = self.ratio(term)
        cleared = self.search.cleared(ratio, self.setting, any_sign=op in ("eq", "ne"))
        if not cleared or ratio.top.is_zero():
            return None
        top, bottom = cleared
        for lemma in dict(bottom.lemmas).items():
            self.have(*lemma)
        return without_positive_factors(Fact(op, top, term * bottom.term), self.setting)

    def defines(self, root: Node) -> bool:
        return self.lacking(root) is None

    def lacking(self, root: Node) -> Formula | None:
        """Show that it is defined, from the inside out. The first need that cannot be shown."""
        for node in ordered(root):
            if isinstance(node, Term) and not node.total and self.signing.of(node) is None:
                if node.op not in PARTIAL:
                    return defined(node)
                if not self._meets(obligation(node)):
                    return obligation(node)
        return None

    def _meets(self, needed: Formula) -> bool:
        if needed.op not in RELATIONS:
            return any(self._meets(part) for part in needed.args if part.op in RELATIONS)
        term = needed.args[1]
        options = {"ne": [term > 0, term < 0, needed], "le": [term > 0, needed], "lt": [needed]}
        for option in options[needed.op]:
            if shown := self.shown(option):
                self.have(option, self.search.closing(shown))
                self._remember(option)
                return True
        return False

    def _remember(self, lemma: Formula) -> None:
        """So that the search cites the lemma, and does not prove it again."""
        gap = lemma.args[1] - lemma.args[0]
        top, bottom = self.ratio(gap)
        if bottom == 1 and lemma.op != "ne" and not top.is_zero():
            for op in ("le", lemma.op):
                key, scale = remembered_as(top, op)
                self.known[key] = Shown(gap / scale, lemma.op == "lt")
            self._know(self.setting)

    def shown(self, comparison: Formula, *given: Fact) -> Shown | None:
        """For a comparison that is known to be defined."""
        ratio = self.ratio(comparison.args[1] - comparison.args[0])
        setting = self.setting.knowing(*given) if given else self.setting
        setting.memory.update(self.known)
        return self.search.quotient(ratio, setting, comparison.op)

    def tactic(self, comparison: Formula) -> Tactic | None:
        shown = self.shown(comparison) if self.defines(comparison) else None
        return self.search.closing(shown) if shown else None

    def ratio(self, term: Term) -> Ratio:
        for node in ordered(term) if term not in self.ratios else ():
            if node not in self.ratios:
                top, bottom = self.ratios[node] = self._convert(node)  # type: ignore[arg-type]
                size = len(top) + len(bottom)
                if size > MAX_TERMS or not self.search.afford(3 + size // 10):
                    raise TooHard
        return self.ratios[term]

    def _convert(self, node: Term) -> Ratio:
        args = [self.ratios[arg] for arg in node.args]
        if node.op == "const":
            return whole(self.setting.ring.constant(node.value))
        if not args:
            return self._atom(node)
        a, b = args[0], args[-1]
        if (len(a.top) + len(a.bottom)) * (len(b.top) + len(b.bottom)) > 300 * MAX_TERMS:
            raise TooHard
        match node.op:
            case "named" | "derivative":
                return b
            case "add" | "sub":
                return polynomials.added([a, b if node.op == "add" else polynomials.negated(b)])
            case "neg":
                return polynomials.negated(a)
            case "mul":
                return polynomials.times(a, b)
            case "div" if not b.top.is_zero():
                return polynomials.over(a, b)
            case "pow" if node.value % 2 == 0 and (inner := unnamed(node.args[0])).op in _EVEN:
                return _power(self.ratios[inner.args[0]], node.value // _EVEN[inner.op])
            case "pow":
                return _power(a, node.value)
            case "sqrt" if node.args[0].op == "const" and node.args[0].value > 0:
                return self._surd(node.args[0].value, 2)
            case "sqrt":
                return self._root(node, a, 2)
            case "abs":
                return self._magnitude(node, a)
            case "max" | "min":
                first, second = node.args
                spread = abs(first - second) * (1 if node.op == "max" else -1)
                return self.ratio((first + second + spread) / 2)
            case "rpow" if node.args[1].op == "const" and node.args[1].value.q <= MAX_ROOT:
                whole_part, degree = int(node.args[1].value.p), int(node.args[1].value.q)
                if node.args[0].op == "const" and node.args[0].value > 0:
                    return _power(self._surd(node.args[0].value, degree), whole_part)
                root = self._root(node.args[0] ** (ONE / degree), a, degree)
                return _power(root, whole_part)
            case "exp" if len(a.top) <= 3 and a.bottom == 1:
                return self._exponential(a.top)
            case "sin" | "cos":
                return self._on_the_circle(node, a)
        return self._atom(node, *args)

    def _atom(self, node: Term, *args: Ratio) -> Ratio:
        """One unknown for each function of each value, however that value is written."""
        key = (node.op, str(node.value), str(args))
        if key not in self.atoms:
            setting, signs = self.setting, self.signing.of(node)
            if signs is None or not setting.has_room:
                raise TooHard
            sign = next((op for op in ("lt", "le") if signs <= ALLOWED[op]), "")
            x = self.atoms[key] = setting.ring.gen(len(setting.meanings))
            setting = replace(
                setting, meanings=(*setting.meanings, node), signs=(*setting.signs, sign)
            )
            self._know(setting.knowing(*self._bounds(node, x)))
        return whole(self.atoms[key])

    def _bounds(self, node: Term, x: Polynomial) -> Iterable[Fact]:
        interval = (
            None if node.op in ("sqrt", "abs", "rpow") else enclose(node, self.goal.box, 64)[node]
        )
        for end, sign in zip(interval or (), (1, -1), strict=False):
            plain = not isinstance(end, Infinity) and (node.op == "var" or end.height_bits() < 8)
            if plain and (end != 0 or sign < 0):
                gap = node - end if sign > 0 else end - node
                strict = self.signing.shows(gap > 0)
                yield Fact("lt" if strict else "le", sign * (x - end), gap)

    def _root(self, node: Term, radicand: Ratio, degree: int) -> Ratio:
        before = len(self.atoms)
        root = self._atom(node, radicand)
        if len(self.atoms) > before:
            equation = root.top**degree * radicand.bottom - radicand.top
            place = len(self.setting.meanings) - 1
            self._know(self.setting.knowing(Fact("eq", equation, ZERO, root=place)))
        return root

    def _surd(self, number: fmpq, degree: int) -> Ratio:
        """sqrt(8) and sqrt(1/2) are both multiples of one unknown, sqrt(2)."""
        ring, inside = self.setting.ring, number.p * number.q ** (degree - 1)
        small = inside.bit_length() < _MOST_FACTORED_BITS
        outside = math.prod(p ** (n // degree) for p, n in inside.factor()) if small else 1
        inside //= outside**degree
        scale = whole(ring.constant(fmpq(outside, number.q)))
        if inside == 1:
            return scale
        base = exact(int(inside))
        node = sqrt(base) if degree == 2 else apply("rpow", base, ONE / degree)
        return polynomials.times(scale, self._root(node, whole(ring.constant(inside)), degree))

    def _magnitude(self, node: Term, inner: Ratio) -> Ratio:
        flipped = inner if inner.top.leading_coefficient() > 0 else polynomials.negated(inner)
        return self._root(node, _power(flipped, 2), 2)

    def _exponential(self, exponent: Polynomial) -> Ratio:
        result = whole(exponent**0)
        for powers, coefficient in terms_of(exponent):
            small = abs(coefficient.p) <= _MOST_MULTIPLE
            lone = self.setting.term(self.setting.ring.term(exp_vec=powers))
            of_a_number = lone.op == "log" and lone.args[0].op == "const"
            if small and of_a_number and 1 < coefficient.q <= MAX_ROOT:  # As in 2^(1/3).
                base = self._surd(lone.args[0].value, int(coefficient.q))
                result = polynomials.times(result, _power(base, int(coefficient.p)))
                continue
            count = int(coefficient.p if small else abs(coefficient) / coefficient)
            unit = self.setting.ring.term(coeff=coefficient / count, exp_vec=powers)
            inner = self.setting.term(unit)
            undone = inner.op == "log"
            base = self.ratio(inner.args[0]) if undone else self._atom(inner.exp(), whole(unit))
            result = polynomials.times(result, _power(base, count))
        return result

    def _on_the_circle(self, node: Term, angle: Ratio) -> Ratio:
        before, value = len(self.atoms), self._atom(node, angle)
        pair = [self.atoms.get((op, "None", str((angle,)))) for op in ("sin", "cos")]
        if len(self.atoms) > before and all(each is not None for each in pair):
            self._know(self.setting.knowing(Fact("eq", pair[0] ** 2 + pair[1] ** 2 - 1, ZERO)))  # type: ignore[operator]
        return value

    def _know(self, setting: Setting) -> None:
        self.setting = setting
        setting.memory.update(self.known)


def unnamed(term: Term) -> Term:
    while term.op == "named":
        term = term.args[0]
    return term


def _power(base: Ratio, exponent: int) -> Ratio:
    top, bottom = base if exponent >= 0 else base[::-1]
    size, count = max(len(top), len(bottom)), abs(exponent)
    highest = count * max(top.total_degree(), bottom.total_degree(), 1)
    places = len(polynomials.unknowns(top * bottom))
    terms = min(
        math.comb(size + min(count, MAX_DEGREE), size - 1), math.comb(int(highest) + places, places)
    )
    if highest > MAX_DEGREE or bottom.is_zero() or terms > 100 * MAX_TERMS:
        raise TooHard
    return polynomials.lowest_terms(top**count, bottom**count)


def _bearing_on(goal: Goal) -> Sequence[Formula]:
    """The comparisons that share variables with the conclusion, however indirectly."""
    facts = list(dict.fromkeys(comparisons(Formula("and", *goal.hypotheses))))
    names = set(goal.conclusion.free)
    while more := {n for fact in facts if fact.free & names for n in fact.free} - names:
        names |= more
    return sorted((fact for fact in facts if fact.free & names), key=lambda fact: not fact.total)
