"""The model-free gradient estimates, and the learner's own step, against the true gradient."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from powerproof.claims._ranges import UNIT
from powerproof.claims.primal_dual.updates import gradient_steps, x_update_corrected
from powerproof.numerics.duality import builtin, formulas
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.strategies import rayleigh_channels
from powerproof.verify import (
    Comparison,
    Run,
    Stated,
    Term,
    at_most,
    claim,
    close,
    derivative,
    erf,
    exp,
    for_all,
    holds_on,
    implies,
    log,
    pi,
    sqrt,
)

DRAWS = 10_000
STANDARD_ERRORS = 5


def vectors(size: int, low: float, high: float) -> st.SearchStrategy[Floats]:
    return arrays(np.float64, size, elements=st.floats(low, high))


@claim(
    title="the score is the derivative of the log density",
    source="Eisen, section 4",
    faults={"the truncation ignored": {"truncated": False}},
)
def score_is_the_log_derivative(*, truncated: bool = True) -> Stated:
    """The score that the policy gradient uses is the derivative of the policy's log density."""

    def cdf(z: Term) -> Any:
        return (1 + erf(z / sqrt(2))) / 2

    def pdf(z: Term) -> Any:
        return exp(-((z / sqrt(2)) ** 2)) / (sqrt(2) * sqrt(pi))

    def matches(p: Term, mean: Term, spread: Term) -> Any:
        mass = cdf((1 - mean) / spread) - cdf(-mean / spread)
        log_density = -(((p - mean) / spread) ** 2) / 2 - log(sqrt(2 * pi) * spread) - log(mass)
        scores = formulas.truncated_gaussian_score(
            p, mean, spread, pdf=pdf if truncated else lambda z: 0, cdf=cdf
        )
        return {
            name: implies((spread > 0) & (mass > 0), score == derivative(log_density, parameter))
            for name, score, parameter in zip(
                ("in the mean", "in the spread"), scores, (mean, spread), strict=True
            )
        }

    return for_all({"p": UNIT, "mean": UNIT, "spread": UNIT}, matches)


def black_box(users: int, transposed: bool) -> Problem:
    """The interference problem, or one that has mistaken transmitters for receivers."""
    problem = builtin.interference(users)
    if not transposed:
        return problem
    return replace(problem, performance=lambda p, h: problem.performance(p, h.swapaxes(-1, -2)))


def true_policy_gradient(gains: Floats, prices: Floats, mean: Floats, spread: Floats) -> Floats:
    """Autograd through a quadrature of lambda . E f over two users' truncated Gaussians."""
    import torch

    nodes, weights = (torch.tensor(part) for part in np.polynomial.legendre.leggauss(96))
    fractions = (nodes + 1) / 2
    parameters = torch.tensor(np.array([mean, spread]), requires_grad=True)
    centre, width = parameters[:, :, None]
    density = weights * torch.exp(-(((fractions - centre) / width) ** 2) / 2)
    first, second = density / density.sum(1, keepdim=True)
    powers = builtin.P_MAX * torch.cartesian_prod(fractions, fractions)
    performance = torch.column_stack(formulas.interference_performance(powers, torch.tensor(gains)))
    value = torch.outer(first, second).ravel() @ performance @ torch.tensor(prices)
    return torch.autograd.grad(value, parameters)[0].numpy()


@claim(
    title="the policy gradient is unbiased",
    source="Eisen, section 3.1 and (12)",
    depends_on=[score_is_the_log_derivative],
    faults={"transposed gains": {"transposed": True}},
)
def policy_gradient_matches(*, transposed: bool = False, run: Run) -> Stated:
    r"""The mean of the policy-gradient estimate is the gradient of $\lambda^T E f$.

    This covers the textbook estimate and ours, which credits each user separately.
    """

    def test(case: tuple[Floats, Floats, Floats, Floats]) -> list[Comparison]:
        from powerproof.numerics.duality.learning.estimators import (
            joint_policy_gradient,
            policy_gradient,
        )

        gains, prices, mean, spread = case
        truth = true_policy_gradient(gains, prices, mean, spread)
        h, means, spreads = (np.repeat(part[None], DRAWS, 0) for part in (gains, mean, spread))
        rng, problem, comparisons = np.random.default_rng(run.seed), black_box(2, transposed), []
        for estimator in (policy_gradient, joint_policy_gradient):
            draws = np.array(estimator(problem, prices, (h, means, spreads), rng))
            errors = np.abs(draws.mean(1) - truth) / (draws.std(1) / DRAWS**0.5)
            comparisons.append(at_most(errors, STANDARD_ERRORS, tolerance=0))
        return comparisons

    return holds_on(
        st.tuples(
            rayleigh_channels(2), vectors(3, 0.1, 2), vectors(2, 0.01, 0.99), vectors(2, 0.05, 0.18)
        ),
        test,
        examples=200 if run.full else 30,
        scope=f"two interfering users; {DRAWS:,} draws each, to {STANDARD_ERRORS} standard errors",
    )


@claim(
    title="finite differences match the gradient",
    source="Eisen, section 3.1 and (12)",
    faults={"transposed gains": {"transposed": True}},
)
def finite_differences_match(*, transposed: bool = False, run: Run) -> Stated:
    """The finite-difference estimate agrees with autograd on interference channels."""

    def test(case: tuple[Floats, int]) -> Comparison:
        from powerproof.numerics.duality.learning.estimators import autograd, finite_differences

        gains, seed = case
        rng, users = np.random.default_rng(seed), gains.shape[-1]
        prices, mean = rng.uniform(0.1, 2, users + 1), rng.uniform(0.01, 0.99, gains.shape[:2])
        estimate, _ = finite_differences(
            black_box(users, transposed), prices, (gains, mean, mean), rng
        )
        truth, _ = autograd(black_box(users, False), prices, (gains, mean, mean), rng)
        return close(estimate, truth, tolerance=1e-4 * (1 + np.abs(truth).max()))

    return holds_on(
        st.tuples(rayleigh_channels((1, 5), samples=4), st.integers(0, 2**32 - 1)),
        test,
        examples=500 if run.full else 50,
        scope="1 to 5 users, Rayleigh channels",
    )


@claim(
    title="the learner follows the gradient of the Lagrangian",
    source="Eisen, (12)-(15)",
    depends_on=[gradient_steps, x_update_corrected],
    faults={"(13) as printed": {"as_printed": True}},
)
def learner_follows_the_lagrangian(*, as_printed: bool = False, run: Run) -> Stated:
    """One step of the running learner moves each variable along autograd's gradient of (5)."""

    def test(case: tuple[Floats, Floats, Floats, Floats]) -> list[Comparison]:
        import torch

        from powerproof.numerics.duality.learning.learner import PrimalDual
        from powerproof.numerics.duality.learning.settings import Settings

        gains, rates, prices, mu = case
        problem = replace(builtin.fairness(2), sample=lambda rng, n: np.resize(gains, (n, 2, 2)))
        settings = Settings(estimator="autograd", hidden=(4,), printed_x_update=as_printed)
        learner = PrimalDual(problem, settings, torch.device("cpu"))
        x = np.append(rates, problem.box[0][-1])
        learner.x, learner.prices, learner.mu = x, prices, mu

        def gradients(x: Floats) -> tuple[list[Floats], Floats]:
            """Of (5): in x, lambda and mu, and in theta."""
            at = [torch.tensor(part, requires_grad=True) for part in (x, prices, mu)]
            powers = problem.p_max * learner.policy(gains)[..., 0].double()
            expected = torch.column_stack(problem.performance(powers, torch.tensor(gains))).mean(0)
            utility, constraints = problem.utility(at[0]), problem.constraints(at[0])
            value = formulas.lagrangian(utility, constraints, expected, *at)
            slopes = torch.autograd.grad(value, [*at, *learner.policy.parameters()])
            return [s.numpy() for s in slopes[:3]], np.concatenate([s.ravel() for s in slopes[3:]])

        (in_x, _, _), in_theta = gradients(x)
        learner.step(0)
        (_, in_prices, in_mu), _ = gradients(learner.x)
        given = np.concatenate([np.ravel(np.asarray(p.grad)) for p in learner.policy.parameters()])
        x_rate, rate = 1 / (1 / learner.x_step + 1 / x**2), settings.dual_rate
        pairs = [
            (given, in_theta),
            (learner.x, (x + x_rate * in_x).clip(*problem.box)),
            (learner.prices, (prices - rate * learner.price_step * in_prices).clip(0)),
            (learner.mu, (mu - rate * learner.mu_step * in_mu).clip(0)),
        ]
        return [close(got, due, tolerance=1e-4 * (1 + np.abs(due).max())) for got, due in pairs]

    return holds_on(
        st.tuples(
            rayleigh_channels(2, samples=8), vectors(2, 0.1, 2), vectors(3, 0, 3), vectors(2, 0, 1)
        ),
        test,
        examples=200 if run.full else 25,
        scope="proportional fairness with minimum rates, two users, Rayleigh channels",
    )
