"""The design of the experiments, fixed before they ran: what is trained, and how it is judged."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, TypeAlias

from powerproof.numerics.learners.recipe import Inputs, Method
from powerproof.numerics.learners.scenarios import Scenario
from powerproof.verify import Run

Quality: TypeAlias = Literal["low", "high"]
Outputs: TypeAlias = Literal["soft", "rounded"]

MARGIN = 0.05
"""In bit/s/Hz: about two standard errors of a mean over the paper's 1,000 test channels."""
RESOLUTION = 0.01
"""The last digit of the published tables. One rate beats another by at least this."""
RISING = 0.005
"""A curve still rises if its last quarter is on average this far above the quarter before."""
BOUNDS = 75
"""How many bounds all the claims put on means. A range with two ends counts twice."""
CONFIDENCE = 0.9987
"""An interval misses on a given side with probability 0.00065. Over all the bounds, the chance of
any wrong verdict is then under 5%, by Bonferroni's inequality."""

WEAK_5, WEAK_10 = Scenario(5, "weak"), Scenario(10, "weak")
STRONG_5, STRONG_10, STRONG_20 = (Scenario(users, "strong") for users in (5, 10, 20))

BATCH = 200
EQUIVARIANT_STEPS = 1_500


class Setting(NamedTuple):
    """What the paper leaves out. Learners that are compared have the same setting."""

    learning_rate: float
    inputs: Inputs
    epochs: int
    epochs_for_20_users: int


EARLIER_CODE = Setting(0.001, "raw", 100, 40)
"""As in the public code of the paper's reference [2], but for the fewer epochs with 20 users."""
TUNED = Setting(0.01, "standard", 30, 15)
"""For Figures 4 and 5. That code has no SSL, which its setting would leave far from trained."""

_METHODS = {"sl": "SL", "ul": "UL", "ssl": "regularised SSL", "pretrained": "pre-trained SSL"}


@dataclass(frozen=True)
class Arm:
    """One way of training, at the paper's sample sizes."""

    scenario: Scenario
    method: Method
    quality: Quality | None = None
    labelled: int = 0
    _: KW_ONLY
    tuned: bool = False
    equivariant: bool = False

    @property
    def unlabelled(self) -> int:
        if self.method == "sl":
            return 0
        if self.scenario.interference == "weak":
            return 20_000
        return 10_000 if self.scenario.users == 5 else 50_000

    @property
    def setting(self) -> Setting:
        return TUNED if self.tuned else EARLIER_CODE

    @property
    def outputs(self) -> Outputs:
        """Those that verdicts use. Rounding is inferred for the paper's network, not for ours."""
        return "soft" if self.equivariant else "rounded"

    @property
    def learner(self) -> str:
        return _METHODS[self.method] + ", equivariant network" * self.equivariant

    @property
    def name(self) -> str:
        labels = f", {self.labelled:,} {self.quality}-quality labels" if self.labelled else ""
        return self.learner + labels


def named(scenario: Scenario) -> str:
    return f"{scenario.interference}, K = {scenario.users}"


_QUALITIES: tuple[Quality, ...] = ("low", "high")
_TABLE_I_SEEDS = {
    STRONG_10: {30_000: (10, 8), 40_000: (8, 6), 50_000: (11, 11)},
    STRONG_20: {50_000: (8, 5), 100_000: (8, 4), 200_000: (4, 4)},
}
SEEDS = {
    **{
        Arm(scenario, "sl", quality, size): count
        for scenario, sizes in _TABLE_I_SEEDS.items()
        for size, counts in sizes.items()
        for quality, count in zip(_QUALITIES, counts, strict=True)
    },
    Arm(STRONG_10, "ul"): 7,
    Arm(STRONG_10, "ul", tuned=True): 24,
    Arm(STRONG_10, "pretrained", "high", 400, tuned=True): 24,
    Arm(STRONG_10, "sl", "high", 50_000, tuned=True): 8,
    Arm(STRONG_10, "ssl", "low", 400, tuned=True): 16,
    Arm(STRONG_10, "ssl", "high", 400, tuned=True): 36,
    Arm(STRONG_10, "ssl", "high", 100, tuned=True): 36,
    Arm(STRONG_20, "ssl", "high", 400, tuned=True): 9,
    Arm(STRONG_20, "ssl", "high", 100, tuned=True): 9,
    Arm(WEAK_5, "ul"): 8,
    Arm(WEAK_5, "ssl", "high", 100): 8,
    Arm(WEAK_10, "ul"): 5,
    Arm(WEAK_10, "ssl", "high", 100): 5,
    Arm(WEAK_10, "ul", equivariant=True): 4,
    Arm(STRONG_10, "ul", equivariant=True): 8,
}
"""For each arm that enters a verdict: more where a pilot's spread was large beside its effect."""
SEEDS_FOR_A_FIGURE = 3


@dataclass(frozen=True)
class Plan:
    """How much of the design one check runs."""

    full: bool
    seed: int = 0
    max_steps: int | None = None

    @classmethod
    def of(cls, run: Run) -> "Plan":
        return cls(run.full, run.seed, run.max_steps)

    def epochs(self, arm: Arm) -> int:
        return arm.setting.epochs_for_20_users if arm.scenario.users == 20 else arm.setting.epochs

    def steps(self, arm: Arm) -> int:
        if arm.equivariant:
            steps = EQUIVARIANT_STEPS if self.full else 20
            return min(steps, self.max_steps or steps)
        if self.full:
            return self.max_steps or self.epochs(arm) * (arm.unlabelled or arm.labelled) // BATCH
        return self.max_steps or (4 if arm.scenario.users == 20 else 12)

    def length(self, arm: Arm) -> str:
        if self.full and not self.max_steps and not arm.equivariant:
            return f"{self.epochs(arm)} epochs"
        return f"{self.steps(arm):,} steps"

    def looks(self, arm: Arm) -> int:
        """How often a run is measured on the validation set: after each epoch of a full one."""
        if not self.full:
            return 2
        return 10 if arm.equivariant else self.epochs(arm)

    def seeds(self, *arms: Arm) -> list[int]:
        """Those that the arms share. Each has its own weights and channels of every kind.

        They start at 1,000, because the pilot runs that shaped the design used lower ones.
        """
        count = min(SEEDS.get(arm, SEEDS_FOR_A_FIGURE) for arm in arms) if self.full else 2
        return [1_000 * (self.seed + 1) + repetition for repetition in range(count)]

    def samples(self, scenario: Scenario, published: int) -> int:
        """The small version shrinks the large sets, and keeps the few labels of SSL."""
        if self.full or published <= 400:
            return published
        return published // (250 if scenario.users == 20 else 50)

    @property
    def validation(self) -> int:
        return 2_000 if self.full else 100

    @property
    def test(self) -> int:
        return 10_000 if self.full else 200
