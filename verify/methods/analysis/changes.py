"""A change of variable, made from the kernel's rules for naming a term and using an equation."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import Term, variable
from powerproof.verify.methods.tactics import Proof, Proving, Tactic


@dataclass(frozen=True, eq=False)
class Change:
    old: str
    new: Term
    """The new variable, in terms of the old ones. Hypotheses about this very term carry over."""
    back: Callable[[Term], Term]
    """The old variable, in terms of the new one."""

    def made(self, prover: Proving, goal: Goal, aside: Tactic, finish: Tactic) -> Proof | None:
        """`aside` shows that terms are defined, and `finish` gets the goal in the new variable."""
        fresh = next(name for n in count() if (name := f"$u{n}") not in goal.box)
        new, by = variable(fresh), prover.by

        def inverse(lemma: Goal) -> Proof | None:
            step = ["rewrite", new, self.new]
            return by(step, lemma, prover.evident, lambda g: by(["factor", "1", "0"], g, aside))

        def without_equations(changed: Goal) -> Proof | None:
            hypotheses = enumerate(changed.hypotheses)
            kept = [at for at, h in hypotheses if not (h.op == "eq" and h.args[0] is new)]
            return by(["keep", kept], changed, finish)

        def substituted(both: Goal) -> Proof | None:
            return by(["substitute", len(both.hypotheses) - 1], both, aside, without_equations)

        def named(renamed: Goal) -> Proof | None:
            return by(["have", variable(self.old) == self.back(new)], renamed, inverse, substituted)

        return by(["name", fresh, self.new], goal, aside, named)
