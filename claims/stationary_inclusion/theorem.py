"""The inclusion (7) and its proof."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import as_terms, equal, rate, scoped
from powerproof.claims._song.faults import AmplitudesAsGains, transposed
from powerproof.claims._song.samples import NETWORKS, Sample, autograd, networks
from powerproof.claims.rates.derivatives import gradient
from powerproof.numerics import formulas, solvers, strategies
from powerproof.numerics.formulas import Array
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
from powerproof.numerics.symbolic import power_control
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    array,
    at_most,
    claim,
    derivative,
    for_all,
    holds_on,
    implies,
)


def lagrangian(loss: Any, powers: Array, lower: Array, upper: Array) -> Any:
    """(31), or (33) for one sample, with a power limit of 1."""
    return loss - (lower * powers).sum() + (upper * (powers - 1)).sum()


@claim(
    title="a zero-loss fit to KKT labels is a KKT point of the UL problem",
    source="Song, Claim 2, (7) and (30)-(34)",
    headline=True,
    depends_on=[gradient],
    faults={
        "multipliers' sign flipped": {"sign": -1},
        "labels solve the transposed channel": {"objective": transposed(rate)},
    },
    argument="To first order in any one weight, a differentiable network's outputs move along a "
    "column of its Jacobian, which is arbitrary here up to the weight's unit. By the chain rule "
    "the derivative of (31) has one term for each sample and user, so the two induction steps "
    "cover every K and N. The other conditions in (32), with its slackness lines read as in (34), "
    "are those of (34) once the outputs equal the labels.",
)
def inclusion(*, sign: int = 1, objective: Callable[..., Any] = rate) -> Stated:
    """If each label is a KKT point of (1) and the network fits all of them with zero loss, then
    its weights, with the labels' multipliers, meet the KKT conditions (32) of the UL problem (4).
    """

    def zero_loss(earlier: Term, output: Term, label: Term) -> Formula:
        return implies(earlier + (output - label) ** 2 == 0, (earlier == 0) & (output == label))

    def one_more(
        earlier: Term, slope: Term, lower: Array, upper: Array, label: Term, j: Term, theta: Term
    ) -> Formula:
        output = label + j * theta
        entry = lagrangian(-slope * output, output, sign * lower, sign * upper)
        stationary = (earlier == 0) & (slope == upper[0] - lower[0])
        return implies(stationary, earlier + derivative(entry, theta) == 0)

    def whole_system(g: Array, labels: Array, lower: Array, j: Array, theta: Term) -> Formula:
        problem = power_control(g.shape[-1])
        kkt = problem.kkt
        labels_are_kkt, upper = [], np.empty_like(lower)
        for n in range(len(g)):
            sample = (problem.gains, g[n]), (problem.powers, labels[n]), (kkt.lower, lower[n])
            # The first line of (34) fixes mu.
            upper[n] = as_terms(kkt.upper - [row.lhs for row in kkt.stationarity], *sample)
            signed, zero = (
                as_terms([row.lhs for row in rows], *sample, (kkt.upper, upper[n]))
                for rows in (kkt.feasibility, kkt.slackness)
            )
            labels_are_kkt += [all_of(entry >= 0 for entry in signed), equal(zero, 0)]
        outputs = labels + j * theta
        total = lagrangian(-objective(g, outputs).sum(), outputs, sign * lower, sign * upper)
        at_the_fit = theta == 0
        return implies(at_the_fit & all_of(labels_are_kkt), derivative(total, theta) == 0)

    def sized(users: int, samples: int) -> Any:
        shape = (samples, users)
        over = {
            "g": array((*shape, users), NON_NEGATIVE),
            "labels": array(shape, UNIT),
            "lower": array(shape, NON_NEGATIVE),
            "j": array(shape, (-1, 1)),
            "theta": (0, 0),
        }
        ones = np.ones(shape, dtype=int)
        all_on: dict[str, Any] = {
            "g": [8 * np.eye(users, dtype=int) + np.tri(users, dtype=int)] * samples
        }
        all_on |= {"labels": ones, "lower": 0 * ones, "j": ones, "theta": 0}
        return for_all(over, whole_system, candidates=[all_on], scope=f"K = {users}, N = {samples}")

    entry: dict[str, Any] = {"label": UNIT, "theta": (0, 0)}
    entry |= dict.fromkeys(("earlier", "slope", "j"), REAL)
    entry |= dict.fromkeys(("lower", "upper"), array(1, NON_NEGATIVE))
    return {
        "written out for K = 2, N = 2": sized(2, 2),
        "written out for K = 3, N = 1": sized(3, 1),
        "induction step: zero loss fixes one more output (30)": for_all(
            {"earlier": NON_NEGATIVE, "output": REAL, "label": UNIT},
            zero_loss,
            scope="one output, hence any K and N by the argument",
        ),
        "induction step: one more output keeps (32) at zero": for_all(
            entry, one_more, scope="one output, hence any K and N by the argument"
        ),
    }


@claim(
    title="trained networks approach a KKT point of the UL problem",
    source="Song, Claim 2",
    depends_on=[inclusion],
    faults={
        "labels at half power": {"scale": 0.5},
        "amplitudes not squared": {"objective": AmplitudesAsGains},
    },
    argument=r"With the labels' multipliers the gradient of (31) is $J^T(\nabla R(\bar p) - "
    r"\nabla R(p))$. While all that a receiver hears, with or without its signal, stays above 1/2, "
    r"the Hessian of R has norm at most $4 \sum g_{kj}^2$. That gives C.",
)
def inclusion_on_networks(
    *, scale: float = 1, objective: type[Unsupervised] = Unsupervised
) -> Stated:
    r"""Training never reaches a loss of exactly zero. As a network with a linear output fits WMMSE
    labels, down to a loss below $10^{-20}$, its KKT residual in (32) stays under
    $C \sqrt{f_{sup}}$, with $C = 4 \|J\| \max_n \sum_{k,j} g_{kj}^2$, plus $\|J\|$ times the
    labels' own residual. Runs that do not fit so closely are skipped.
    """

    def approaches(x: Sample) -> Any:
        """Stationarity, slackness and feasibility in (32) hold to a multiple of sqrt(loss)."""
        import torch

        solved = solvers.wmmse(x.gains, tol=1e-9, max_iter=10**6)
        # One projected step puts the powers that tend to a bound exactly on it.
        labels = scale * np.clip(
            solved.powers + formulas.rate_gradient(x.gains, solved.powers), 0, 1
        )
        slope = formulas.rate_gradient(x.gains, labels)
        lower, upper = (labels == 0) * np.maximum(-slope, 0), (labels == 1) * np.maximum(slope, 0)
        inexact = min(float(np.linalg.norm(slope + lower - upper)), 1e-6) + 1e-12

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
            powers, root_loss = fit.powers(weights), np.sqrt(fit.loss(weights))
            signal, interference = formulas.signal_and_interference(x.gains, powers)
            if np.minimum(interference, signal + interference).min() >= 0.5:
                norm = np.linalg.norm(jacobian(network, weights, x.amplitudes), 2)
                bound = norm * rate_curvature(x.gains, 0.5) * root_loss
                residual = np.sqrt(squared_norm(autograd(total, weights)))
                slack = np.abs(lower * powers) + np.abs(upper * (powers - 1))
                checks += [
                    at_most(residual, bound, tolerance=norm * inexact),
                    at_most(slack, (lower + upper) * root_loss, tolerance=1e-9),
                    at_most(np.abs(powers - 0.5), 0.5 + root_loss, tolerance=1e-12),
                ]
        return checks

    return holds_on(networks(strategies.rayleigh_channels), approaches, examples=30, scope=NETWORKS)


@claim(
    title="a fit to optimal labels solves the UL problem",
    source="Song, after Claim 2",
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


@claim(
    over={
        "g": array((2, 2), NON_NEGATIVE),
        "p": array(2, UNIT),
        "lower": array(2, NON_NEGATIVE),
        "upper": array(2, NON_NEGATIVE),
    },
    title="stationarity involves only each user's own multipliers",
    source="Song, (33) and (34)",
    faults={"multipliers' sign flipped": {"sign": -1}},
)
def stationarity(g: Array, p: Array, lower: Array, upper: Array, *, sign: int = 1) -> Stated:
    r"""For two users, the derivative of (33) in $p_k$ is $-\partial R/\partial p_k - \lambda_k +
    \mu_k$, and this is the system that `numerics.symbolic` gives.
    """
    problem = power_control(2)
    kkt = problem.kkt
    values = (problem.gains, g), (problem.powers, p), (kkt.lower, lower), (kkt.upper, upper)
    total = lagrangian(-rate(g, p), p, sign * lower, sign * upper)
    slopes = [derivative(total, power) for power in p]
    return scoped(
        equal(slopes, -formulas.rate_gradient(g, p) - lower + upper)
        & equal(slopes, as_terms([row.lhs for row in kkt.stationarity], *values))
        & (total == as_terms(kkt.lagrangian, *values)),
        "K = 2",
    )


@claim(
    over={"g": array((2, 2), (1, 4)), "p": array(2, ("1/2", 1)), "lower": array(2, UNIT)}
    | {"upper": array(2, UNIT)},
    title="stationarity sums the multipliers over the users",
    source="Song, (34)",
    expect="refuted",
    repaired_by=stationarity,
    reading="We take the sums over k in (34) literally. They are a slip of notation, and Claim 2 "
    "stands without them.",
    erratum="In (34) and in the display after it, drop the sums over k from the multipliers.",
)
def stationarity_as_printed(g: Array, p: Array, lower: Array, upper: Array) -> Stated:
    r"""The derivative of (33) in $p_k$ is $-\partial R/\partial p_k - \sum_j \lambda_j +
    \sum_j \mu_j$.
    """
    slopes = [derivative(lagrangian(-rate(g, p), p, lower, upper), power) for power in p]
    return scoped(equal(slopes, -formulas.rate_gradient(g, p) - lower.sum() + upper.sum()), "K = 2")
