"""A proof under construction: a sequent, the steps that led to it, and what has been tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

from powerproof.verify.kernel.carrying import rows_of
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.sized_rules import Scalars, Sequent, reduced
from powerproof.verify.kernel.terms import Formula, Node, Term, variable
from powerproof.verify.methods.sizes.expansions import TooLarge
from powerproof.verify.methods.sizes.scalars import Effort, ScalarProver
from powerproof.verify.methods.sizes.sums import Sums

Way: TypeAlias = Callable[["Argument"], bool]
"""Tries to finish an argument. If it fails, the argument is thrown away."""

STEP_WORK = 150


@dataclass
class Argument:
    sequent: Sequent
    scalars: ScalarProver
    expand: Sums
    strategy: Callable[["Argument", Effort], bool]
    given: tuple[Formula, ...] = ()
    """The hypotheses that come from the statement, and not from lemmas."""
    noted: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    steps: list[Any] = field(default_factory=list)

    @property
    def goal(self) -> Formula:
        return self.sequent.conclusion

    @property
    def gap(self) -> Term:
        gap: Term = self.goal.args[1] - self.goal.args[0]
        return gap

    @property
    def indices(self) -> list[Term]:
        domain = self.sequent.domain
        return [variable(n) for n in domain.box if n in domain.sizes - self.scalars.sizes]

    def first_time(self, *task: Any) -> bool:
        is_new = task not in self.noted
        self.noted.setdefault(task, None)
        return is_new

    def forget_attempts(self) -> None:
        """After a new assumption, facts that could not be proved may now be."""
        kept = ("instance", "count", "normal", "complete", "last", "empty")
        self.noted = {task: note for task, note in self.noted.items() if task[0] in kept}

    def prove(self, effort: Effort) -> bool:
        return self.strategy(self, effort)

    def attempt(self, way: Way, sequent: Sequent | None = None) -> list[Any] | None:
        """The steps with which that way proves the sequent, or this argument's own."""
        branch = replace(self, sequent=sequent or self.sequent, noted=dict(self.noted), steps=[])
        try:
            return branch.steps if self.scalars.budget > 0 and way(branch) else None
        except (TooLarge, Rejected):
            return None

    def shows(self, formula: Formula) -> bool:
        """Whether it plainly follows from what is known. This adds no step."""
        return self.attempt(by_scalars(), self.sequent.showing(formula)) is not None

    def finish(self, way: Way) -> bool:
        self.steps += (steps := self.attempt(way)) or []
        return steps is not None

    def each(self, way: Way) -> bool:
        """Finish a conjunction, by proving each part in that way."""
        for part in self.step("each"):
            self.steps += (steps := self.attempt(way, part)) or []
            if steps is None:
                return False
        return True

    def step(self, rule: str) -> list[Sequent]:
        """Take the conclusion apart. If one sequent results, the argument goes on with that."""
        results = reduced(self.sequent, [rule])
        self.steps.append([rule])
        if rule != "each" and results:
            self._go_on(results[0], given=True)
        return results

    def use(self, rule: str, *nodes: Node, by: Way) -> bool:
        """Gain the fact that the rule gives, if its conditions can be proved in that way."""
        self.scalars.budget -= STEP_WORK
        step = [rule, *map(rows_of, nodes)]
        needed, gained = reduced(self.sequent, step)
        if (steps := self.attempt(by, needed)) is None:
            return False
        self.steps += [step, *steps]
        self._go_on(gained, given=rule == "at index")
        return True

    def have(self, lemma: Formula, by: Way) -> bool:
        return lemma in {*self.sequent.hypotheses} or self.use("have", lemma, by=by)

    def by_scalars(self, effort: Effort, naming: Sequence[Term] = ()) -> bool:
        """Finish with sums and entries as variables, and with variables for those terms too."""
        self.scalars.budget -= STEP_WORK
        view = Scalars(self.sequent)
        settle = partial(self.scalars.settle, effort=effort)
        proof = self.scalars.naming(view.goal, [*map(view.of, naming)], settle)
        self.steps += [["scalars", proof]] if proof else []
        return proof is not None

    def _go_on(self, sequent: Sequent, *, given: bool) -> None:
        self.given += sequent.hypotheses[len(self.sequent.hypotheses) :] if given else ()
        self.sequent = sequent


def proving(effort: Effort) -> Way:
    return lambda argument: argument.prove(effort)


def by_scalars(effort: Effort = Effort.SLIGHT) -> Way:
    return lambda argument: argument.by_scalars(effort)
