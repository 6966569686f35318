"""The search for a term that equals a polynomial and is evidently not negative."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from powerproof.verify.kernel.algebra import Polynomial, Ratio, TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term
from powerproof.verify.methods.algebraic.polynomials import unknowns
from powerproof.verify.methods.algebraic.sampling import signs_of
from powerproof.verify.methods.algebraic.setting import Fact, Setting, Shown, number
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

MAX_TERMS = 20_000
MAX_NESTING = 40
_SMALL_VENTURE = 40_000
_STEP_WORK, _TERM_WORK, _FACT_WORK = 150, 12, 60


class Task(NamedTuple):
    """To show 0 `op` polynomial, where `op` is `lt`, `le` or `eq`."""

    polynomial: Polynomial
    setting: Setting
    op: str

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.setting.about(self.polynomial)


Move: TypeAlias = Callable[["Search", Task], Shown | None]


class Settled(Exception):
    """A move turned the task into an equivalent one and failed, so no other move need be tried."""


@dataclass
class Search:
    prover: Proving
    exact_moves: Sequence[Move]
    """Those that are tried before any sampling, and also on equations."""
    moves: Sequence[Move]
    allowance: int
    nesting: int = field(default=0, init=False)

    def afford(self, work: int) -> bool:
        if work > self.allowance:
            self.prover.cut_short = True
            return False
        self.allowance -= work
        self.prover.budget -= work
        return True

    def spend(self, work: int) -> None:
        if not self.afford(work):
            raise TooHard

    def venture(self, share: float, attempt: Callable[[], Shown | None]) -> Shown | None:
        """For an attempt that may lead nowhere. It may spend only a share of a large allowance."""
        kept = max(self.allowance - max(int(share * self.allowance), _SMALL_VENTURE), 0)
        self.allowance -= kept
        try:
            return attempt()
        except TooHard:
            return None
        finally:
            self.allowance += kept

    def signs(self, polynomial: Polynomial, setting: Setting) -> set[int]:
        """Those that it takes at random points."""
        return signs_of(polynomial, setting, self.spend)

    def show(self, polynomial: Polynomial, setting: Setting, op: str = "le") -> Shown | None:
        if polynomial.is_zero():
            return None if op == "lt" else Shown(ZERO)
        if len(polynomial) > MAX_TERMS or self.nesting > MAX_NESTING:
            return None
        self.spend(_STEP_WORK + _TERM_WORK * len(polynomial) + _FACT_WORK * len(setting.facts))
        key, scale = remembered_as(polynomial, op)
        if key not in setting.memory:
            setting.memory[key] = None
            self.nesting += 1
            try:
                setting.memory[key] = self._show(Task(polynomial / scale, setting, op))
            except Settled:
                pass
            except TooHard:
                del setting.memory[key]  # It may yet be shown with a larger allowance.
                raise
            finally:
                self.nesting -= 1
        shown: Shown | None = setting.memory[key]
        return shown and number(scale) * shown

    def _show(self, task: Task) -> Shown | None:
        polynomial, setting, op = task

        def enough(shown: Shown | None) -> Shown | None:
            return shown if shown and (shown.strict or op != "lt") else None

        if op != "eq" and (plain := enough(setting.plainly(polynomial))):
            return plain
        for move in self.exact_moves:
            if shown := enough(move(self, task)):
                return shown
        if op == "eq" or polynomial.is_constant() or -1 in self.signs(polynomial, setting):
            return None
        if op == "lt" and _has_a_plain_zero(task):
            return None
        return next(filter(None, (enough(move(self, task)) for move in self.moves)), None)

    def signed(self, polynomial: Polynomial, setting: Setting, op: str) -> tuple[int, Shown] | None:
        """1 or -1, and that the polynomial times that is positive, or not negative."""
        for sign in (1, -1):
            plain = setting.plainly(sign * polynomial)
            if plain and (plain.strict or op == "le"):
                return sign, plain
        for sign in (1, -1):
            if shown := self.show(sign * polynomial, setting, op):
                return sign, shown
        return None

    def cleared(
        self, ratio: Ratio, setting: Setting, *, any_sign: bool = False
    ) -> tuple[Polynomial, Shown] | None:
        """The ratio over a denominator that is evidently positive, or just evidently not zero."""
        content, factors = ratio.bottom.factor()
        top, bottom = ratio.top / content, Shown(ONE, True)
        for factor, count in factors:
            term = nonzero(factor, setting)
            if (term is None or not any_sign) and (signed := self.signed(factor, setting, "lt")):
                top, bottom = top * signed[0] ** count, bottom * signed[1] ** count
            elif term is not None:
                extra = 0 if any_sign else count % 2
                top, bottom = top * factor**extra, bottom * Shown(term ** (count + extra), True)
            else:
                return None
        return top, bottom

    def quotient(self, ratio: Ratio, setting: Setting, op: str = "le") -> Shown | None:
        """That 0 `op` ratio, for any comparison."""
        cleared = self.cleared(ratio, setting, any_sign=op in ("eq", "ne"))
        if not cleared or (op == "ne" and ratio.top.is_zero()):
            return None
        top, bottom = cleared
        if op != "ne":
            shown = self.show(top, setting, op)
        elif inverse := self.cleared(Ratio(top**0, top), setting, any_sign=True):
            shown = inverse[1] / number(inverse[0].leading_coefficient())
        else:
            return None
        return shown and shown / bottom

    def closing(self, shown: Shown) -> Tactic:
        """For a comparison whose gap equals the term."""

        def finish(goal: Goal) -> Proof | None:
            return self.prover.by(["factor", "1", shown.term], goal, self.prover.evident)

        return self.after(shown, finish)

    def after(self, shown: Shown, finish: Tactic) -> Tactic:
        return lambda goal: self.prover.having(dict(shown.lemmas).items(), goal, finish)

    def by_cases(self, task: Task, condition: Formula, met: Tactic, unmet: Tactic) -> Shown:
        """The task as a lemma. `met` is for where the condition holds, and `unmet` for the rest."""
        term = task.setting.term(task.polynomial)

        def tactic(goal: Goal) -> Proof | None:
            return self.prover.by(["cases", condition], goal, met, unmet)

        return Shown(term, task.op == "lt", ((Formula(task.op, ZERO, term), tactic),))

    def unless_negative(self, task: Task, product: Callable[[Shown], Shown]) -> Shown:
        """For a polynomial that can be shown not to be negative on the assumption that it is.

        `product` is given minus the polynomial, and returns the polynomial.
        """
        term = task.setting.term(task.polynomial)
        absurd = product(Shown(ZERO - term, task.op == "le"))
        condition = Formula(task.op, ZERO, term)
        return self.by_cases(task, condition, self.prover.evident, self.closing(absurd))


def remembered_as(polynomial: Polynomial, op: str) -> tuple[object, Any]:
    """The key of a result in a setting's memory, where it is kept divided by a positive number."""
    scale = abs(polynomial.leading_coefficient())
    return (op, str(polynomial / scale)), scale


def nonzero(polynomial: Polynomial, setting: Setting) -> Term | None:
    """An equal term that is evidently not zero, if a fact gives one."""
    for fact in setting.facts:
        if fact.op in ("ne", "lt") and len(fact.polynomial) == len(polynomial):
            share = polynomial.leading_coefficient() / fact.polynomial.leading_coefficient()
            if fact.polynomial * share == polynomial:
                term: Term = fact.term * share
                return term
    return None


def _has_a_plain_zero(task: Task) -> bool:
    """Where each unknown that is free to be 0 is."""
    tied = frozenset().union(*(fact.places for fact in task.facts))
    loose = [p for p in unknowns(task.polynomial) - tied if task.setting.signs[p] != "lt"]
    return bool(task.polynomial.subs(dict.fromkeys(loose, 0)).is_zero())
