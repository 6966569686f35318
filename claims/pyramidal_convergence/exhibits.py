"""The supervised loss beside the bound of Claim 3(a)."""

import numpy as np

from powerproof.claims.pyramidal_convergence import instance
from powerproof.numerics.networks import train
from powerproof.verify import Exhibit, Plot, Run, Series, Table

_STEPS = 100


def loss_against_bound(run: Run) -> list[Exhibit]:
    alpha0, m = instance.measured().alpha0, np.arange(_STEPS + 1)
    series, rows = [], []
    for step in instance.STEPS:
        eta = float(step)
        losses = train(instance.IN_FLOATS, instance.start(instance.SCALES), eta, _STEPS).losses
        series += [
            Series(f"loss, step {step}", m, losses),
            Series(f"bound, step {step}", m, losses[0] * (1 - eta * alpha0) ** m, style="dashed"),
        ]
        promised, slowest = -np.log1p(-eta * alpha0), -np.diff(np.log(losses)).max()
        rows.append([step, f"{promised:.3g}", f"{slowest:.3g}", f"{slowest / promised:.0f}"])
    return [
        Plot(
            "The supervised loss and its geometric bound",
            "step m",
            "supervised loss (squared power)",
            series,
            y_log=True,
            caption="Gradient descent in torch on the network of `assumptions_satisfiable`.",
        ),
        Table(
            "How loose the bound is",
            ["Step size", "Promised fall in log loss per step", "Smallest fall seen", "Ratio"],
            rows,
            caption=f"Over {_STEPS} steps. An error in the constant below this ratio cannot show.",
        ),
    ]
