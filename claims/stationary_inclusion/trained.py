"""Claim 2 on fitted networks, in floating point."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.claims._song.exact import lagrangian
from powerproof.claims._song.faults import AmplitudesAsGains
from powerproof.claims._song.samples import NETWORKS, Sample, autograd, networks
from powerproof.claims.stationary_inclusion.theorem import inclusion
from powerproof.numerics import formulas, solvers, strategies
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import (
    Network,
    Supervised,
    Unsupervised,
    features,
    on_torch,
    squared_norm,
    train,
)
from powerproof.numerics.networks.fitting import gauss_newton
from powerproof.numerics.networks.kronecker import jacobian
from powerproof.numerics.networks.smoothness import rate_curvature
from powerproof.verify import (
    Stated,
    at_most,
    claim,
    holds_on,
)

LEAST_HEARD = 0.5
"""The bounds hold while all that a receiver hears, with or without its signal, stays above this."""


def multipliers(gains: Floats, labels: Floats) -> tuple[Floats, Floats, float]:
    """The lambda and mu that come closest to meeting (34), and the residual that they leave."""
    slope = formulas.rate_gradient(gains, labels)
    lower, upper = (labels == 0) * np.maximum(-slope, 0), (labels == 1) * np.maximum(slope, 0)
    return lower, upper, float(np.linalg.norm(slope + lower - upper))


def rounding(gains: Floats) -> float:
    """The relative error of each term in a slope of the Lagrangian, to first order.

    A term passes through at most K + 6 operations, once for the labels and once for the outputs.
    """
    return float(2 * (gains.shape[-1] + 6) * np.finfo(float).eps)


def kkt_errors(
    x: Sample, scale: float = 1, objective: type[Unsupervised] = Unsupervised
) -> list[Any] | None:
    """Fit WMMSE's labels, and compare each line of (32) with its bound at every iterate."""
    import torch

    solved = solvers.wmmse(x.gains, tol=1e-9, max_iter=10**6)
    # One projected step puts the powers that tend to a bound exactly on it.
    stationary = np.clip(solved.powers + formulas.rate_gradient(x.gains, solved.powers), 0, 1)
    *_, inexact = multipliers(x.gains, stationary)
    labels = scale * stationary
    lower, upper, _ = multipliers(x.gains, labels)
    # Slope j adds two terms for each receiver k, each at most g_kj / LEAST_HEARD, to a multiplier.
    terms = 2 * x.gains.sum(-2) / LEAST_HEARD + lower + upper
    slope_error = inexact + rounding(x.gains) * np.linalg.norm(terms)

    network = Network(x.activation)
    fit = Supervised(network, x.amplitudes, labels)
    unsupervised = on_torch(objective(network, x.amplitudes))
    reach = np.linalg.norm(jacobian(network, x.weights(), x.amplitudes), 2)
    step = 0.1 / ((1 + reach**2) * (1 + fit.loss(x.weights())))
    path = list(gauss_newton(fit, train(fit, x.weights(), step, 3).weights, 30))
    if not (solved.converged.all() and path and fit.loss(path[-1]) < 1e-20):
        return None

    def total(weights: list[Any]) -> Any:
        p = unsupervised.powers(weights)
        return lagrangian(unsupervised.of_powers(p), p, *map(torch.tensor, (lower, upper)))

    checks = []
    for weights in path:
        # The outputs that autograd sees: numpy's differ in the last digit, which C magnifies.
        powers = unsupervised.powers([torch.tensor(layer) for layer in weights]).numpy()
        root_loss = np.sqrt(fit.of_powers(powers)) * (1 + rounding(x.gains))
        signal, interference = formulas.signal_and_interference(x.gains, powers)
        if np.minimum(interference, signal + interference).min() >= LEAST_HEARD:
            norm = np.linalg.norm(jacobian(network, weights, x.amplitudes), 2)
            bound = norm * rate_curvature(x.gains, LEAST_HEARD) * root_loss
            residual = np.sqrt(squared_norm(autograd(total, weights)))
            slack = np.abs(lower * powers) + np.abs(upper * (powers - 1))
            checks += [
                at_most(residual, bound, tolerance=norm * slope_error),
                at_most(slack, (lower + upper) * root_loss, tolerance=0),
                at_most(np.maximum(-powers, powers - 1), root_loss, tolerance=0),
            ]
    return checks


@claim(
    title="trained networks approach a KKT point of the UL problem",
    source="Song, Claim 2",
    depends_on=[inclusion],
    faults={
        "labels at half power": {"scale": 0.5},
        "amplitudes not squared": {"objective": AmplitudesAsGains},
    },
    reading=r"The bound is ours. With the labels' multipliers the gradient of (31) is "
    r"$J^T(\nabla R(\bar p) - \nabla R(p))$, and the Hessian of R has norm at most "
    r"$4 \sum g_{kj}^2$ while all that a receiver hears stays above 1/2. "
    "Other iterates are skipped.",
)
def inclusion_on_networks(
    *, scale: float = 1, objective: type[Unsupervised] = Unsupervised
) -> Stated:
    r"""Training never reaches a loss of exactly zero. As a network with a linear output fits WMMSE
    labels, down to a loss below $10^{-20}$, its KKT residual in (32) stays under
    $C \sqrt{f_{sup}}$, with $C = 4 \|J\| \max_n \sum_{k,j} g_{kj}^2$, plus $\|J\|$ times the
    labels' own residual and the rounding error. Runs that do not fit so closely are skipped.
    """

    def approaches(x: Sample) -> Any:
        """Stationarity, slackness and feasibility in (32) hold to a multiple of sqrt(loss)."""
        return kkt_errors(x, scale, objective)

    return holds_on(networks(strategies.rayleigh_channels), approaches, examples=30, scope=NETWORKS)


@claim(
    title="a fit to optimal labels solves the UL problem",
    source="Song, after Claim 2",
    origin="paper",
    faults={"WMMSE labels": {"solve": lambda gains: solvers.wmmse(gains).powers}},
)
def optimal_labels_solve_ul(
    *, solve: Callable[[Floats], Floats] = lambda gains: solvers.optimum(gains, tol=1e-3).powers
) -> Stated:
    """If each label maximises (1), no feasible network has less UL loss than a zero-loss fit."""

    def is_least(gains: Floats) -> Any:
        """No rival powers have a lower UL loss, beyond the solver's tolerance."""
        objective = Unsupervised(Network(), np.sqrt(gains))
        fitted = np.linalg.pinv(features(objective.amplitudes)) @ solve(gains)
        rivals = np.random.default_rng(0).uniform(-1, 2, (500, *gains.shape[:2])).clip(0, 1)
        return at_most(
            objective.loss([fitted]), objective.of_powers(rivals), tolerance=1e-3 * len(gains)
        )

    channels = strategies.rayleigh_channels((2, 4), samples=(1, 2))
    return holds_on(channels, is_least, examples=40, scope="K up to 4, against 500 random rivals")
