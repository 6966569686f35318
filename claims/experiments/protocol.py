"""The design of the experiments: what is trained, on how much, and how it is tuned."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from powerproof.numerics.learners.recipe import Inputs, Method
from powerproof.numerics.learners.scenarios import Scenario

Quality: TypeAlias = Literal["low", "high"]

LEARNING_RATES = (0.001, 0.003, 0.01)
INPUTS: tuple[Inputs, ...] = ("raw", "standard")
PILOT_SHARE = 8
"""A pilot run, which tries one learning rate and one kind of input, takes 1/8 of the steps."""


@dataclass(frozen=True)
class Arm:
    """One way of training, at the paper's sample sizes."""

    scenario: Scenario
    method: Method
    quality: Quality | None = None
    labelled: int = 0
    equivariant: bool = False

    @property
    def unlabelled(self) -> int:
        if self.method == "sl":
            return 0
        if self.scenario.interference == "weak":
            return 20_000
        return 10_000 if self.scenario.users == 5 else 50_000

    @property
    def tuned_on(self) -> "Arm":
        """Arms that differ only in their number of labels share the settings of the largest."""
        if self.method == "ul" or self.scenario.interference == "weak" or self.scenario.users == 5:
            return self
        most = {10: 50_000, 20: 200_000}[self.scenario.users] if self.method == "sl" else 400
        return replace(self, labelled=most)


@dataclass(frozen=True)
class Plan:
    """How much of the design one check runs."""

    full: bool
    seed: int = 0
    max_steps: int | None = None

    def steps(self, arm: Arm) -> int:
        if arm.equivariant:
            steps = 1_500 if self.full else 120
            return min(steps, self.max_steps or steps)
        if self.full:
            return self.max_steps or (10_000 if arm.scenario.users == 20 else 20_000)
        return self.max_steps or (12 if arm.scenario.users == 20 else 200)

    def seeds(self, arm: Arm) -> list[int]:
        """Each seed has its own initial weights and training, validation and test channels."""
        compared = arm.scenario.users == 10 and arm in _FIVE_TIMES
        count = 2 if not self.full or arm.scenario.users == 20 else 5 if compared else 3
        return [10 * self.seed + repetition for repetition in range(count)]

    def samples(self, published: int) -> int:
        """The small version shrinks the large sets, and keeps the few labels of SSL."""
        return published if self.full or published <= 400 else published // 100

    @property
    def validation(self) -> int:
        return 2_000 if self.full else 100

    @property
    def looks(self) -> int:
        return 40 if self.full else 4


WEAK_5, WEAK_10 = Scenario(5, "weak"), Scenario(10, "weak")
STRONG_5, STRONG_10, STRONG_20 = (Scenario(users, "strong") for users in (5, 10, 20))

_FIVE_TIMES = (
    Arm(STRONG_10, "ul"),
    Arm(STRONG_10, "ssl", "high", 400),
    Arm(WEAK_10, "ul"),
    Arm(WEAK_10, "ssl", "high", 100),
)
