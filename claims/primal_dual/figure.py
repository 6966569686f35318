"""Figure 1: the learned policy and the paper's baseline, against water-filling."""

from collections.abc import Callable
from functools import partial

import numpy as np
from hypothesis import strategies as st

from powerproof.claims.duality_gap.capacity import water_filling, water_filling_closed_forms
from powerproof.claims.primal_dual import exhibits, runs
from powerproof.numerics.duality.builtin import P_MAX, capacity
from powerproof.numerics.duality.inner import water_fill
from powerproof.numerics.instances import Floats
from powerproof.numerics.strategies import rayleigh_channels
from powerproof.verify import (
    Comparison,
    Measurement,
    Run,
    Stated,
    at_most,
    claim,
    close,
    experiment,
    holds_on,
)


@claim(
    title="with our own settings, the learner comes close to water-filling",
    source="Eisen, Figure 1",
    part_of="Figure 1",
    origin="paper",
    depends_on=[water_filling, water_filling_closed_forms],
    reading=(
        "This is about our tuned learner. It departs from the text in its step sizes, its input "
        "scaling and its biases, and fills in what the text leaves open. Two tables list both."
    ),
    exhibits=exhibits.figure_1,
)
def near_optimal(*, run: Run) -> Stated:
    """With 20 users, an 8-4 network each and batches of 32, the model-free learner ends close to
    the exact optimum of (16) and meets the budget.

    The paper gives no number. We ask for 99% of $P^*$ (98% in the small version), and the budget
    to 1%, with the price of power within 5% of the exact multiplier. The settings are ours, and
    some differ from those that the paper states.
    """
    plan = runs.design(run)

    def shares(budget: int, seed: int) -> tuple[float, float, float]:
        result = runs.trained(plan, budget, seed)
        rate, power = runs.share_of_optimum(result, budget), runs.share_of_budget(result, budget)
        return rate, power, result.prices[-1] / runs.exact_price(budget)

    def measure(budget: int, which: int) -> Measurement:
        values = [shares(budget, seed)[which] for seed in plan.seeds]
        return Measurement(values, unfinished="cut short by --max-steps" * plan.capped)

    def each_seed(case: tuple[int, int]) -> list[Comparison]:
        rate, power, _ = shares(*case)
        return [at_most(plan.close, rate, tolerance=0), close(power, 1, tolerance=0.01)]

    quantities = {
        "sum rate / P*": (plan.close, None),
        "mean power / budget": (0.99, 1.01),
        "price of power / exact": (0.95, 1.05),
    }
    parts: dict[str, Stated] = {
        f"budget {budget}, {quantity}": experiment(
            partial(measure, budget, which),
            samples=len(plan.seeds),
            mean_in=target,
            quantity=quantity,
            scope=plan.label,
        )
        for budget in plan.budgets
        for which, (quantity, target) in enumerate(quantities.items())
    }
    if not plan.capped:
        cases = [(budget, seed) for budget in plan.budgets for seed in plan.seeds]
        parts["every seed"] = holds_on(
            st.sampled_from(cases), each_seed, examples=len(cases), scope=plan.label
        )
    return parts


@claim(
    title="the baseline and cvxpy reach the closed form",
    source="Eisen, section 4",
    origin="paper",
    depends_on=[water_filling, water_filling_closed_forms],
)
def baseline_is_exact(*, run: Run) -> Stated:
    """The stochastic dual method solves (16). So does cvxpy on sampled channels.

    Each must come within 1% of the closed-form optimum, and the method must spend the budget.
    """
    repeats, users, budget = 20 if run.full else 8, runs.USERS, 20
    seeds = range(repeats * run.seed, repeats * (run.seed + 1))

    def dual_method(spending: bool) -> list[float]:
        from powerproof.numerics.duality.oracles import stochastic_dual

        paths = (stochastic_dual(capacity(users, budget), steps=600, seed=seed) for seed in seeds)
        ratios = (
            1 - path.slack / budget if spending else path.objective / runs.optimum(budget)
            for path in paths
        )
        return [float(ratio[200:].mean()) for ratio in ratios]

    def convex_program() -> list[float]:
        from powerproof.numerics.duality.oracles import cvxpy_optimum

        # One user with a share of the budget, and a gain from each of 1,000 equally likely strata.
        strata = (np.arange(1000) + np.random.default_rng(seed).random(1000) for seed in seeds)
        gains = (-np.log1p(-stratum / 1000)[:, None] for stratum in strata)
        return [
            users * cvxpy_optimum(h, budget / users).lower / runs.optimum(budget) for h in gains
        ]

    measures: dict[str, Callable[[], list[float]]] = {
        "stochastic dual, rate / P*": partial(dual_method, False),
        "stochastic dual, power / budget": partial(dual_method, True),
        "cvxpy, rate / P*": convex_program,
    }
    scope = f"{users} users, budget {budget}, {repeats} seeds"
    return {
        name: experiment(measure, samples=repeats, mean_in=(0.99, 1.01), quantity=name, scope=scope)
        for name, measure in measures.items()
    }


@claim(
    title="cvxpy finds the water-filling rule",
    source="Eisen, (16)",
    depends_on=[water_filling],
    faults={"the water level of twice the noise": {"noise": 2}},
)
def solver_finds_water_filling(*, noise: int = 1, run: Run) -> Stated:
    """On any sample of channels, the convex program's powers are water-filling at its own price."""

    def test(case: tuple[Floats, float]) -> list[Comparison]:
        from powerproof.numerics.duality.oracles import cvxpy_optimum

        h, budget = np.diagonal(case[0], axis1=1, axis2=2), case[1]
        solved = cvxpy_optimum(h, budget)
        rule = water_fill(np.ones(()), solved.price, h / noise, np.zeros(()), np.array(P_MAX))
        return [
            close(solved.powers, rule, tolerance=0.02),
            at_most(solved.lower, solved.upper, tolerance=1e-12),
            at_most(solved.upper, solved.lower, tolerance=1e-5),
        ]

    return holds_on(
        st.tuples(rayleigh_channels((1, 4), samples=(2, 12)), st.floats(0.1, 5)),
        test,
        examples=300 if run.full else 30,
        scope="up to 4 users and 12 Rayleigh channels, budgets from 0.1 to 5",
    )
