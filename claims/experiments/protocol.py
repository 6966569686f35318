"""The design of the experiments: what is trained, on how much, and how it is tuned and judged."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from powerproof.numerics.learners.recipe import Inputs, Method
from powerproof.numerics.learners.scenarios import Scenario
from powerproof.verify import Run

Quality: TypeAlias = Literal["low", "high"]

MARGIN = 0.05
"""In bit/s/Hz: about two standard errors of a mean over the paper's 1,000 test channels."""
RESOLUTION = 0.01
"""The last digit of the published tables. One rate beats another by at least this."""
RISING = 0.005
"""A curve still rises if its last quarter is on average this far above the quarter before."""

WEAK_5, WEAK_10 = Scenario(5, "weak"), Scenario(10, "weak")
STRONG_5, STRONG_10, STRONG_20 = (Scenario(users, "strong") for users in (5, 10, 20))


class Setting(NamedTuple):
    """What the paper leaves out, and validation data chooses."""

    learning_rate: float
    inputs: Inputs


_INPUTS: tuple[Inputs, ...] = ("raw", "standard")
GRID = [Setting(*choice) for choice in product((0.001, 0.003, 0.01), _INPUTS)]
UNTUNED = Setting(0.003, "standard")
PILOT_SHARE = 8
"""A pilot run, which tries one setting, takes 1/8 of the steps."""

_METHODS = {"sl": "SL", "ul": "UL", "ssl": "regularised SSL", "pretrained": "pre-trained SSL"}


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
        """Arms that differ only in their number of labels share the setting of the largest."""
        if self.method == "ul" or self.scenario not in (STRONG_10, STRONG_20):
            return self
        most = {10: 50_000, 20: 200_000}[self.scenario.users] if self.method == "sl" else 400
        return replace(self, labelled=most)

    @property
    def learner(self) -> str:
        return _METHODS[self.method] + ", equivariant network" * self.equivariant

    @property
    def name(self) -> str:
        return self.learner + f", {self.labelled:,} {self.quality}-quality labels" * (
            self.labelled > 0
        )


def named(scenario: Scenario) -> str:
    return f"{scenario.interference}, K = {scenario.users}"


_REPEATED_FIVE_TIMES = (
    Arm(STRONG_10, "ul"),
    Arm(STRONG_10, "ssl", "high", 400),
    Arm(WEAK_10, "ul"),
    Arm(WEAK_10, "ssl", "high", 100),
)


@dataclass(frozen=True)
class Plan:
    """How much of the design one check runs."""

    full: bool
    seed: int = 0
    max_steps: int | None = None

    @classmethod
    def of(cls, run: Run) -> "Plan":
        return cls(run.full, run.seed, run.max_steps)

    def steps(self, arm: Arm) -> int:
        if arm.equivariant:
            steps = 1_500 if self.full else 100
            return min(steps, self.max_steps or steps)
        if self.full:
            return self.max_steps or (10_000 if arm.scenario.users == 20 else 20_000)
        return self.max_steps or (12 if arm.scenario.users == 20 else 200)

    def seeds(self, *arms: Arm) -> list[int]:
        """Those that the arms share. Each has its own weights and channels of every kind."""
        if not self.full or any(arm.scenario.users == 20 for arm in arms):
            count = 2
        else:
            count = 5 if all(arm in _REPEATED_FIVE_TIMES for arm in arms) else 3
        return [10 * self.seed + repetition for repetition in range(count)]

    def samples(self, scenario: Scenario, published: int) -> int:
        """The small version shrinks the large sets, and keeps the few labels of SSL."""
        if self.full or published <= 400:
            return published
        return published // (200 if scenario.users == 20 else 10)

    @property
    def validation(self) -> int:
        return 2_000 if self.full else 200

    @property
    def test(self) -> int:
        return 10_000 if self.full else 500

    def looks(self, steps: int) -> int:
        """How often a run is measured on the validation set."""
        return min(40, max(4, steps // 150))
