"""Claim 3(a): the supervised loss falls at a geometric rate."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._song.samples import NETWORKS, Sample, networks
from powerproof.claims.pyramidal_convergence import instance
from powerproof.claims.pyramidal_convergence.assumptions import assumptions_satisfiable
from powerproof.claims.pyramidal_convergence.exhibits import loss_against_bound
from powerproof.numerics import strategies
from powerproof.numerics.networks import train
from powerproof.numerics.networks.initialisation import initial_conditions, meeting_assumption_3
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Run,
    Stated,
    at_most,
    claim,
    coq_theorem,
    exact,
    holds_on,
    maximum,
    minimum,
    named,
    special_case,
)

VISIBLE = 1e-9
"""The least eta alpha_0 at which a float64 run says anything about the bound."""


@claim(
    title="under Assumptions 1-3, the supervised loss falls at a geometric rate",
    source="Song, Claim 3(a), (11) and (44)",
    origin="paper",
    part_of="Claim 3(a)",
    headline=True,
    depends_on=[assumptions_satisfiable],
    faults={"alpha0 300 times too large": {"boost": 300}, "step 3 times too long": {"stretch": 3}},
    reading="The paper says that some step works, and cites [18] for the proof. We prove it for "
    r"every small enough step, with Assumption 3 and $\alpha_0$ as printed. Assumption 3 divides "
    r"by $\lambda_3$ to $\lambda_L$, so we take it to say that they are not 0. It also names "
    "the second layer, so we take L to be at least 2.",
    exhibits=loss_against_bound,
)
def geometric_rate(*, boost: int = 1, stretch: int = 1, run: Run) -> Stated:
    r"""Under Assumptions 1-3, for some constant step $\eta$, gradient descent has
    $f_{sup}(\Theta^m) \le (1 - \eta \alpha_0)^m f_{sup}(\Theta^0)$, where
    $\alpha_0 = 4 \gamma^{-4} (\gamma^2/4)^L \lambda_F^2 \lambda_{3 \to L}^2$. This constant is
    positive unless every channel is 0 or the start already has zero loss.
    """
    steps = 40 if run.full else 10

    def enclosed(step: str) -> Any:
        eta, scales, floats = stretch * Fraction(step), exact(instance.SCALES), instance.measured()
        # A larger alpha_0 makes the claim harder, so lambda_F is bounded from above here.
        lambda_f, norm = (
            exact(instance.bracket(x)[1]) for x in (floats.lambda_f, floats.data_norm)
        )
        first_layer = instance.NETWORK.outputs(instance.start(scales), instance.EXACT.amplitudes)[1]
        alpha = boost * instance.conditions(instance.EXACT, list(scales), lambda_f, norm).alpha0
        f, slope = instance.supervised_run(eta, steps)
        excess = maximum(f[m] - (1 - eta * alpha) ** m * f[0] for m in range(1, steps + 1))
        fall = minimum((f[:-1] - f[1:]) / (slope * eta))
        return special_case(
            (named("largest excess of the loss over its bound", excess) <= 0)
            & (named("least fall over step times squared gradient", fall) >= exact("1/2"))
            & (
                named("least squared gradient over loss", minimum(slope / f[:-1]))
                >= 2 * named("alpha0", alpha)
            )
            & (
                named("least pivot at the bound for lambda", instance.spare(first_layer, lambda_f))
                < 0
            ),
            f"{instance.SCOPE}, {steps} steps",
        )

    def trained(x: Sample) -> Any:
        """From a start scaled to meet Assumption 3, the loss ratio stays under its bound."""
        objective, gamma = x.supervised(), x.activation.gamma
        start = meeting_assumption_3(objective, x.widths, gamma, np.random.default_rng(x.seed))
        # The loss curves most in W_2, by at most 2 reach^2 while the other layers stay put.
        first_layer = objective.network.outputs(start, x.amplitudes)[1]
        reach = math.prod(np.linalg.norm(matrix, 2) for matrix in (first_layer, *start[2:]))
        eta = stretch / (2 * reach**2)
        promised = boost * eta * initial_conditions(objective, start, gamma).alpha0
        if promised < VISIBLE:
            return None
        losses = train(objective, start, eta, 25).losses
        bound = (1 - promised) ** np.arange(len(losses))
        return at_most(losses[1:] / losses[0], bound[1:], tolerance=0)

    runs = {
        **{f"enclosed run with step {step}": enclosed(step) for step in reversed(instance.STEPS)},
        "torch runs on Rayleigh channels": holds_on(
            networks(strategies.rayleigh_channels),
            trained,
            examples=30,
            scope=f"{NETWORKS}, 25 steps, from W2 = 0 and later layers c I, where float64 can "
            "see the bound",
        ),
    }
    return coq_theorem(
        PROOFS / "Song/Claim3a/Proofs.v",
        "geometric_rate",
        cross_checks=runs,
        scope=instance.EVERY_SIZE,
    )
