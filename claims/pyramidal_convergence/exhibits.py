"""The supervised loss beside the bound of Claim 3(a)."""

import numpy as np

from powerproof.claims.pyramidal_convergence import instance
from powerproof.numerics.networks import train
from powerproof.verify import Exhibit, Plot, Run, Series, Table

_STEPS = 100


def loss_against_bound(run: Run) -> list[Exhibit]:
    alpha0, m = instance.measured().alpha0, np.arange(_STEPS + 1)
    plots, rows = [], []
    for step in instance.STEPS:
        eta = float(step)
        losses = train(instance.IN_FLOATS, instance.start(instance.SCALES), eta, _STEPS).losses
        bound = losses[0] * (1 - eta * alpha0) ** m
        promised, slowest = -np.log1p(-eta * alpha0), -np.diff(np.log(losses)).max()
        rows.append([step, f"{promised:.3g}", f"{slowest:.3g}", f"{slowest / promised:.0f}"])
        plots.append(
            Plot(
                f"The supervised loss and its geometric bound, with step {step}",
                "step m",
                "supervised loss (squared power)",
                [Series("loss", m, losses), Series("bound (44)", m, bound, style="dashed")],
                y_log=bool(losses[-1] < losses[0] / 100),
                caption="Gradient descent in torch, on a network that meets Assumptions 1-3 "
                f"({instance.SCOPE}). "
                f"At its slowest, the loss falls about {slowest / promised:.0f} times faster than "
                "the bound.",
            )
        )
    return [
        *plots,
        Table(
            "How loose the bound is",
            ["Step size", "Promised fall in log loss per step", "Smallest fall seen", "Ratio"],
            rows,
            caption=f"Over {_STEPS} steps. An error in the constant below this ratio cannot show.",
        ),
    ]
