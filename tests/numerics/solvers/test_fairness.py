"""Max-min and proportional fairness at sizes beyond brute force, against other methods."""

import cvxpy as cp
import numpy as np
import pytest

from powerproof.numerics import link_rates, optimum, rayleigh
from powerproof.numerics.channels import D2D_NOISE, D2D_P_MAX, device_to_device
from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.fairness.barrier import Barrier
from powerproof.numerics.solvers.feasibility.links import links_of
from powerproof.numerics.solvers.interface import Search


@pytest.mark.parametrize("total", [None, 3.0])
def test_max_min_is_the_perron_root(draw, total):
    """The common SINR is 1 / rho(F + u b'), for the constraint b . p <= 1 that makes it least."""
    gains, noise, p_max, _ = draw(12, 3)
    found = optimum(gains, noise, p_max, objective="max-min", total_power=total, snr_gap=2)
    for n in range(3):
        direct = gains[n].diagonal()
        coupling = (gains[n] - np.diag(direct)) / direct[:, None]
        limits = [*np.diag(1 / p_max[n]), *([np.full(12, 1 / total)] if total else [])]
        root = max(
            abs(np.linalg.eigvals(coupling + np.outer(noise[n] / direct, b))).max() for b in limits
        )
        best = np.log1p(1 / root / 2) / np.log(2)
        assert best * (1 - 1e-8) < found.value[n] <= found.upper[n] < best * (1 + 1e-8)
        assert best * (1 - 1e-11) <= found.upper[n]


def test_proportional_fairness_agrees_with_cvxpy():
    """cvxpy cannot state ln ln(1 + e^s), so it gets tangents, which can only overstate it."""
    users, cap, min_rate, total = 8, 3.0, 0.35, 3.0
    gains = 5 * rayleigh(users, 1, seed=1)[0] * np.where(np.eye(users), 8, 0.5)
    weights = np.linspace(0.2, 2, users)
    settings = {"min_rate": min_rate, "total_power": total, "sinr_cap": cap}
    found = optimum(gains, weights=weights, objective="proportional-fair", **settings)

    y, s, utility = cp.Variable(users), cp.Variable(users), cp.Variable(users)
    floor = np.log(2**min_rate - 1)
    constraints = [y <= 0, cp.log_sum_exp(y) <= np.log(total), s <= np.log(cap), s >= floor]
    for k in range(users):
        others = np.arange(users) != k
        heard = cp.log_sum_exp(cp.hstack([0, np.log(gains[k, others]) + y[others]]))
        constraints.append(s[k] + heard <= np.log(gains[k, k]) + y[k])
    at = np.linspace(floor, np.log(cap), 100)
    nats = np.log1p(np.exp(at))
    slopes = 1 / ((1 + np.exp(-at)) * nats)
    constraints += [
        utility[k] <= np.log(nats / np.log(2)) + cp.multiply(slopes, s[k] - at)
        for k in range(users)
    ]
    overstated = cp.Problem(cp.Maximize(weights @ utility), constraints).solve(cp.CLARABEL)
    assert overstated - 2e-4 < found.value <= found.upper < overstated + 2e-5
    assert link_rates(gains, found.powers).min() == pytest.approx(min_rate, abs=1e-4)


def test_the_dual_bound_holds_at_any_point_with_any_multipliers(draw):
    gains, noise, p_max, weights = draw(4, 50)
    weights /= weights.max(-1, keepdims=True)
    settings = {"total_power": 2.0, "sinr_cap": 20}
    best = optimum(gains, noise, p_max, weights, objective="proportional-fair", **settings)
    in_nats = best.value + np.log(np.log(2)) * weights.sum(-1)
    search = Search(instances(gains, noise, p_max, weights), Objective(**settings), 1)
    links, rng = links_of(search, np.arange(50)), np.random.default_rng(0)
    for size in 1e-4, 1e-2, 1:
        y = np.log(best.powers / p_max) - size * rng.random(weights.shape)
        step = size * rng.normal(size=y.shape)
        with np.errstate(all="ignore"):
            bound = Barrier(links, y).bound(np.full(50, size), step, links.floor, in_nats - size)
        assert np.all(bound >= in_nats)


def test_a_user_with_almost_no_weight_is_turned_down_until_it_does_no_harm():
    """The best powers are 1 and 1.4e-40, and their value is within 1e-38 of ln 1."""
    found = optimum([[1, 1], [0, 1]], weights=[1, 1e-40], objective="proportional-fair")
    assert found.converged
    assert -1e-6 < found.value <= 0 <= found.upper < 1e-6


@pytest.mark.parametrize("objective", ["max-min", "proportional-fair"])
def test_a_hundred_links_under_path_loss_are_certified_finely(objective):
    gains = device_to_device(100, 1, seed=0)
    assert optimum(gains, D2D_NOISE, D2D_P_MAX, objective=objective, tol=1e-7).converged.all()
