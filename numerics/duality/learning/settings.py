"""How a run is set up."""

import math
from dataclasses import dataclass

from powerproof.errors import InputError, did_you_mean
from powerproof.numerics.duality.learning.estimators import ESTIMATORS

METHODS = ("gated", "paper")

MOST_PROBED_NUMBERS = 20_000_000
"""A step probes f for each action and channel, all in one call. This bounds its memory."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How the primal-dual learner runs. Pass it to `train`.

    Attributes:
        method: "gated" is ours, and "paper" is Eisen's (12)-(15). By default a run is gated, unless
            it resumes one by the paper's method or has a setting that only that method offers.
        estimator: How the slopes of f are found: "policy-gradient", "finite-differences",
            "autograd" or "joint-policy-gradient". docs/primal-dual.md compares them.
        hidden: The widths of the hidden layers: by default 16 and 16 for a local policy, and
            otherwise three of 64. The paper's method has 8 and 4, or 64 and 32.
        batch: The number of channels in each step: by default 32 to 512, fewer for a large problem.
            The paper's method has 32.
        learning_rate: Adam's first step size, for the network.
        dual_rate: The first relative step size of the multipliers.
        half_life: The number of steps over which the network's step size halves: by default 200,
            or 400 if f has steps or noise, and 1,000 for the paper's method.
        seed: Fixes every random draw.

    >>> settings = Settings(estimator="finite-differences", half_life=300)
    """

    method: str | None = None
    estimator: str = "policy-gradient"
    hidden: tuple[int, ...] | None = None
    batch: int | None = None
    learning_rate: float = 0.01
    dual_rate: float = 0.02
    half_life: float | None = None
    seed: int = 0
    literal: bool = False
    """Take the paper's text to the letter: see `Settings.as_in_the_paper`."""
    printed_x_update: bool = False
    """Use (13) as it is printed, which is wrong. For the checks that must catch it."""

    def __post_init__(self) -> None:
        if self.estimator not in ESTIMATORS:
            raise InputError(
                f"the estimator must be one of {', '.join(ESTIMATORS)}, not {self.estimator!r}."
                + did_you_mean(self.estimator, ESTIMATORS)
            )
        if self.method not in (None, *METHODS):
            raise InputError(f"the method must be {' or '.join(METHODS)}, not {self.method!r}")
        if self.method == "gated" and self.needs_the_papers_method:
            raise InputError(
                "joint-policy-gradient, literal and printed_x_update need the method 'paper'"
            )
        for name in ("batch", "learning_rate", "dual_rate", "half_life"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(
                    f"the {name.replace('_', ' ')} must be positive and finite, not {value}"
                )
        if self.seed < 0:
            raise InputError(f"the seed must not be negative, not {self.seed}")
        if self.hidden is not None and min(self.hidden, default=1) < 1:
            raise InputError(f"hidden widths must be at least 1, not {self.hidden}")

    @classmethod
    def as_in_the_paper(cls, seed: int = 0) -> "Settings":
        """Section 4 to the letter, with the plainest choice wherever it is silent.

        No biases, raw inputs, torch's default weights, one joint reward, steps of 0.0005 of which
        only the dual ones decay, x at 0 and the multipliers at 1. (13) is corrected.
        """
        return cls(
            estimator="joint-policy-gradient",
            learning_rate=5e-4,
            dual_rate=5e-4,
            half_life=10_000,
            seed=seed,
            literal=True,
        )

    @property
    def needs_the_papers_method(self) -> bool:
        return self.literal or self.printed_x_update or self.estimator == "joint-policy-gradient"


def decay_at(step: int, half_life: float, slowest: float) -> float:
    """The share of the first step sizes that is left at `step`. It stops at `slowest`."""
    return float(max(0.5 ** (step / half_life), slowest))


def require_small_batch(batch: int, numbers_per_channel: int) -> None:
    largest = MOST_PROBED_NUMBERS // numbers_per_channel
    if batch > largest:
        raise InputError(f"for this problem the batch may have at most {largest:,} channels")
