"""What a family of statements gives to the test."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from powerproof.verify import for_all
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods.prover import Prover


@dataclass
class Known:
    over: dict
    formula: object
    """A formula, or a function from the declared variables to one."""
    truth: str
    """`true`, `false`, `undefined` or `empty`."""

    def stated(self):
        body = self.formula if callable(self.formula) else lambda **_: self.formula
        return for_all(self.over, body)


def any_proof(stated):
    goal = Goal(stated.domain.box, guarded(stated.formula))
    return Prover(budget=6_000, rlimit=10_000, leaf_work=300).deepening(goal, 2)


@dataclass(frozen=True)
class Family:
    statement: Callable
    """From a `random.Random` to a `Known`."""
    quick: int
    """How many seeds a run without `--seeds` takes."""
    proved: float = 0.5
    """The least share of true statements that a quick batch must prove, to test anything."""
    prove: Callable = any_proof
    """Looks for a proof of a statement. It is set on each false one, and must return None."""


def margin(rng):
    """By how much a bound is missed. If it is positive, the statement is false."""
    return rng.choice([1, 1, 1, -1]) * Fraction(1, 10 ** rng.choice([1, 2, 4, 6]))
