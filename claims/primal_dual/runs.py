"""The training runs behind Figure 1, each made once in a process."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from powerproof.numerics.duality.builtin import capacity
from powerproof.numerics.duality.exact.waterfilling import water_filling
from powerproof.verify import Run

if TYPE_CHECKING:
    from powerproof.numerics.duality.learning.result import Result

USERS = 20


@dataclass(frozen=True)
class Design:
    budgets: tuple[int, ...]
    seeds: tuple[int, ...]
    steps: int
    literal_steps: int
    samples: int
    close: float
    """The share of P* that counts as close."""
    full: bool
    capped: bool
    """Whether the user cut the runs short."""

    @property
    def label(self) -> str:
        size = "" if self.full else "small version: "
        return f"{size}{USERS} users, {len(self.seeds)} seeds of {self.steps:,} steps"


def design(run: Run) -> Design:
    seeds = tuple(range(5 * run.seed, 5 * run.seed + (5 if run.full else 4)))
    if run.full:
        planned = Design((20, 10), seeds, 6000, 20_000, 200_000, 0.99, True, False)
    else:
        planned = Design((20,), seeds, 1500, 1500, 50_000, 0.98, False, False)
    if run.max_steps is None or run.max_steps >= planned.literal_steps:
        return planned
    steps = min(planned.steps, run.max_steps)
    return replace(planned, steps=steps, literal_steps=run.max_steps, capped=steps < planned.steps)


@cache
def trained(plan: Design, budget: int, seed: int, *, literal: bool = False) -> "Result":
    from powerproof.numerics.duality.learning.settings import Settings
    from powerproof.numerics.duality.learning.training import train

    if literal:
        settings = Settings.as_in_the_paper(seed)
    elif plan.full:
        settings = Settings(method="paper", seed=seed)
    else:
        settings = Settings(method="paper", seed=seed, half_life=300, dual_rate=0.04)
    steps = plan.literal_steps if literal else plan.steps
    problem = capacity(USERS, budget)
    return train(
        problem,
        settings,
        steps=steps,
        samples=plan.samples,
        tolerance=0.01,
        compare=False,
        log_every=max(1, steps // 60),
    )


@cache
def optimum(budget: int) -> float:
    return float(water_filling(USERS, budget).value)


def exact_price(budget: int) -> float:
    return float(water_filling(USERS, budget).price)


def share_of_optimum(result: "Result", budget: int) -> float:
    return result.evaluation.objective.value / optimum(budget)


def share_of_budget(result: "Result", budget: int) -> float:
    return -result.evaluation.performance[-1].value / budget
