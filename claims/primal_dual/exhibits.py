"""Figure 1 redrawn, with the paper's text taken literally beside our choices."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from powerproof.claims.primal_dual import runs
from powerproof.numerics.duality.builtin import capacity
from powerproof.verify import Exhibit, Plot, Run, Series, Table

if TYPE_CHECKING:
    from powerproof.numerics.duality.learning.result import Result

CHANGES = [
    ("Biases", "none in (17)", "in every layer"),
    ("Input", "the gain itself", "its arsinh, standardised"),
    ("Adam's step", "0.0005", "0.01, halving every 1,000 steps (300 in the small version)"),
    ("Dual step", "0.0005", "0.02 (0.04 in the small version), relative to each multiplier's size"),
    ("Update (13)", "ends with x", "ends with lambda, in the literal run too"),
]
OPEN_CHOICES = [
    ("Budget", "10 or 20, as p_max also names the support", "both, in the full run"),
    ("Mean gain", "1", "1"),
    ("First weights", "uniform, so the power starts near 5", "a start near the budget"),
    ("First x and multipliers", "0 and 1", "x = E f, and lambda = the gradient of g0"),
    ("Least spread", "almost none", "shrinks with the steps"),
    ("Reward", "one total for all users", "each user's own effect on that total"),
    ("Baseline", "none", "a second action at the same gain"),
    ("Adam's memory", "0.9 and 0.999", "0.9 and 0.95"),
    ("Decay of the dual step", "halving every 10,000 steps", "with Adam's step"),
    ("Step in x", "0.0005", "large, which holds lambda near the weights"),
    ("Reported objective", "the rate on fresh channels", "the rate on fresh channels"),
]


def figure_1(run: Run) -> Iterator[Exhibit]:
    plan = runs.design(run)
    rows = []
    for budget in plan.budgets:
        ours = [runs.trained(plan, budget, seed) for seed in plan.seeds]
        literal = runs.trained(plan, budget, plan.seeds[0], literal=True)
        yield from _curves(plan, budget, ours, literal)
        labelled = [(f"ours, seed {seed}", r) for seed, r in zip(plan.seeds, ours, strict=True)]
        rows += [
            [
                str(budget),
                label,
                str(result.evaluation.objective),
                f"{runs.optimum(budget):.6f}",
                f"{runs.share_of_optimum(result, budget):.4f}",
                f"{runs.share_of_budget(result, budget):.4f}",
                result.status,
            ]
            for label, result in [*labelled, (f"literal, {plan.literal_steps:,} steps", literal)]
        ]
    yield Table(
        "The trained policies on fresh channels",
        ["budget", "run", "sum rate (nats), 95%", "P*", "rate / P*", "power / budget", "status"],
        rows,
        caption=(
            f"{plan.label}. A rate above P* means overspending. The literal run shows that the "
            "text alone does not fix a working method. It is not the authors' code, and does not "
            "contradict their figure. Each status allows 1% of the budget."
            + ("" if plan.full else " At its small steps it also needs the full run's length.")
        ),
    )
    yield Table("Where we depart from the text", ["setting", "the paper", "ours"], CHANGES)
    yield Table(
        "What the text leaves open", ["choice", "literal reading", "our default"], OPEN_CHOICES
    )


def _curves(
    plan: runs.Design, budget: int, ours: "list[Result]", literal: "Result"
) -> Iterator[Plot]:
    from powerproof.numerics.duality.oracles import stochastic_dual

    steps = [row["step"] for row in ours[0].history]
    baseline = stochastic_dual(capacity(runs.USERS, budget), steps=plan.steps, seed=plan.seeds[0])
    price = runs.exact_price(budget)
    power = runs.USERS
    panels = [
        ("objective", "sum rate (nats)", "objective", 0, baseline.objective, runs.optimum(budget)),
        (
            "constraint",
            "budget less mean power (over noise)",
            f"f_{power}",
            budget,
            baseline.slack,
            0.0,
        ),
        (
            "multiplier",
            "price of power (nats per unit)",
            f"lambda_{power}",
            0,
            baseline.price,
            price,
        ),
    ]
    for title, axis, column, shift, path, exact in panels:
        seeds = shift + np.array([[row[column] for row in result.history] for result in ours])
        blocks = np.split(path, np.array(steps[:-1], dtype=int))
        literal_steps = [row["step"] for row in literal.history]
        yield Plot(
            f"Eisen's Figure 1, {title}, budget {budget}",
            "step",
            axis,
            [
                Series("ours", steps, seeds.mean(0), low=seeds.min(0), high=seeds.max(0)),
                Series("literal", literal_steps, [shift + row[column] for row in literal.history]),
                Series("stochastic dual", steps, [block.mean() for block in blocks]),
                Series("exact", [steps[0], literal_steps[-1]], [exact] * 2, style="dashed"),
            ],
            x_log=True,
            y_log=title == "multiplier",
            caption=f"{plan.label}. The band spans the seeds.",
        )
