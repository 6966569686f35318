import itertools
import math
from unittest.mock import Mock

import cvxpy
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate

from powerproof.errors import InputError
from powerproof.numerics import formulas as model
from powerproof.numerics import strategies
from powerproof.numerics.duality import (
    Problem,
    capacity,
    fairness,
    formulas,
    inner,
    lagrangian,
    levels,
    sampled_optimum,
    stochastic_dual,
    water_filling,
)
from powerproof.numerics.duality.binned_capacity import capacity_gap
from powerproof.numerics.duality.oracles import cvxpy_optimum


def test_water_filling_for_twenty_users():
    assert float(water_filling(20, 20).price) == pytest.approx(0.393773845045, abs=1e-12)
    assert float(water_filling(20, 20).value) == pytest.approx(14.2585771242, abs=1e-10)
    assert float(water_filling(20, 10).value) == pytest.approx(9.55394722, abs=1e-8)


@pytest.mark.parametrize(("budget", "p_max"), [(1e-3, 10), (1, 10), (1, 1.5), (9, 10), (12, 10)])
def test_water_filling_against_quadrature(budget, p_max):
    exact = water_filling(1, budget, p_max=p_max)
    price = float(exact.price)

    def mean(function):
        def integrand(h):
            return function(h, min(1 / price - 1 / h, p_max) if price else p_max) * math.exp(-h)

        return integrate.quad(integrand, price, 60, epsabs=1e-11, limit=200)[0]

    assert mean(lambda h, p: p) == pytest.approx(min(budget, p_max), rel=1e-6)
    assert mean(lambda h, p: math.log1p(h * p)) == pytest.approx(float(exact.value), rel=1e-6)


def test_the_three_oracles_agree():
    exact = water_filling(1, 1)
    quantiles = -np.log1p(-(np.arange(2000) + 0.5) / 2000)
    solved = sampled_optimum(quantiles[:, None], 1)
    path = stochastic_dual(capacity(5, 5), steps=1200)
    assert solved.lower <= solved.upper < solved.lower + 1e-6
    assert [solved.lower, solved.price] == pytest.approx(
        [float(exact.value), float(exact.price)], rel=1e-3
    )
    assert [path.objective[200:].mean() / 5, path.price[200:].mean()] == pytest.approx(
        [solved.lower, solved.price], rel=0.01
    )


@pytest.mark.parametrize("solve", [sampled_optimum, cvxpy_optimum])
def test_arb_agrees_on_a_binned_policy(solve):
    quantiles = -np.log1p(-(np.arange(2000) + 0.5) / 2000)
    solved = solve(quantiles[:, None], 1, bins=np.arange(2000)[:, None] // 500)
    exact = capacity_gap(4, users=1, budget=1)
    assert len(np.unique(solved.powers)) == 4
    assert solved.lower <= solved.upper < solved.lower + 1e-6
    assert [solved.upper, solved.price] == pytest.approx(
        [float(exact.dual), float(exact.price)], rel=1e-3
    )


@pytest.mark.parametrize("solve", [sampled_optimum, cvxpy_optimum])
@pytest.mark.parametrize("unit", [1e-100, 1e-13, 1e-4, 1, 1e10, 1e100])
def test_the_unit_of_power_does_not_matter(solve, unit):
    # The water level is 2: the best channel meets the limit, and the two worst get nothing.
    solved = solve(np.array([[4, 1], [0.25, 0]]) / unit, 1.25 * unit, p_max=1.5 * unit)
    assert solved.powers / unit == pytest.approx(np.array([[1.5, 1], [0, 0]]), abs=1e-4)
    assert solved.price * unit == pytest.approx(0.5, rel=1e-4)
    assert [solved.lower, solved.upper] == pytest.approx([math.log(7 * 2) / 2] * 2)


@pytest.mark.parametrize("bins", [None, np.arange(3)])
@pytest.mark.parametrize(("budget", "p_max"), [(0.02, 0.01), (1e-12, 1e12), (1e12, 1e-12)])
@pytest.mark.parametrize("gain", [0, 1e-100, 1e-12, 1e4, 1e20, 1e100])
def test_the_bounds_meet_at_any_snr(gain, budget, p_max, bins):
    h = gain * np.random.default_rng(0).lognormal(0, 5, size=(20, 3))
    solved = sampled_optimum(h, budget, p_max=p_max, bins=bins)
    assert solved.lower == pytest.approx(np.log1p(h * solved.powers).sum(1).mean(), abs=0)
    assert solved.lower <= solved.upper <= solved.lower * (1 + 1e-12)
    assert solved.powers.sum(1).mean() <= budget * (1 + 1e-14)
    assert 0 <= solved.powers.min() <= solved.powers.max() <= p_max
    other = cvxpy_optimum(h, budget, p_max=p_max, bins=bins)
    assert other.lower <= solved.upper
    assert solved.lower <= other.upper


def test_a_failure_of_cvxpy_gets_one_line(monkeypatch):
    monkeypatch.setattr(cvxpy.Problem, "solve", Mock(side_effect=cvxpy.SolverError))
    with pytest.raises(InputError, match="use sampled_optimum"):
        cvxpy_optimum([[1, 2]], 1)


def test_oracles_refuse_what_they_cannot_solve():
    with pytest.raises(InputError, match="linear utility"):
        stochastic_dual(fairness())
    with pytest.raises(InputError, match="positive"):
        water_filling(2, 0)
    with pytest.raises(InputError, match="non-negative"):
        sampled_optimum([[1, -1]], 1)
    with pytest.raises(InputError, match="too large"):
        sampled_optimum([[1e200]], 1e200, p_max=1e200)
    for budget in (0, -1):
        with pytest.raises(InputError, match="budget must be positive"):
            levels.staircase(budget).gap(4)


def lagrangians(gains, powers, weights, price):
    return model.sum_rate(gains, powers, 1, weights, log1p=np.log1p) - price * powers.sum(-1)


@settings(max_examples=60)
@given(
    st.one_of(
        strategy((1, 3))
        for strategy in (
            strategies.rayleigh_channels,
            strategies.strong_channels,
            strategies.sparse_channels,
            strategies.tied_channels,
        )
    ),
    st.lists(st.sampled_from([1.0, 0.0, 0.3, 2.0]), min_size=3, max_size=3),
    st.sampled_from([0.3, 0.0, 0.02, 2.0]),
)
def test_the_inner_bound_is_global_and_tight(gains, weights, price):
    weights = np.array(weights[: len(gains)])
    (powers,), (upper,) = inner.best_interference_powers(gains[None], weights, price, 10)
    grid = np.array(list(itertools.product(10 * np.linspace(0, 1, 25) ** 2, repeat=len(gains))))
    assert lagrangians(gains, grid, weights, price).max() <= upper
    assert 0 <= powers.min() <= powers.max() <= 10
    assert upper - lagrangians(gains, powers, weights, price) <= 1e-3 * weights.max() + 1e-8


def test_a_search_that_is_cut_short_still_bounds(monkeypatch):
    gains, weights = np.random.default_rng(0).exponential(size=(20, 3, 3)), np.ones(3)
    powers, tight = inner.best_interference_powers(gains, weights, 0.2, 10)
    monkeypatch.setattr(inner, "MOST_BOXES", 50)
    _, loose = inner.best_interference_powers(gains, weights, 0.2, 10)
    assert np.all(loose >= lagrangians(gains, powers, weights, 0.2))
    assert loose.mean() > tight.mean() + 0.01


def test_the_symbolic_lagrangian_of_capacity():
    found = lagrangian(capacity(1, 2))
    (h,), (p,), x, prices = found.h[0], found.p[0], found.x, found.prices
    by_hand = x[0] + prices[0] * (sympy.log(1 + h * p) - x[0]) + prices[1] * (-p - x[1])
    assert sympy.expand(found.expression - by_hand) == 0
    (level,) = sympy.solve(found.expression.diff(p), p)
    assert sympy.simplify(level - (prices[0] / prices[1] - 1 / h)) == 0


def test_the_symbolic_lagrangian_is_the_numerical_one():
    problem, rng = fairness(2), np.random.default_rng(0)
    found = lagrangian(problem, samples=2)
    symbols = (found.h, found.p, found.x, found.prices, found.mu)
    h, p, x, prices, mu = values = [rng.uniform(0.5, 2, array.shape) for array in symbols]
    point = {
        s: v
        for a, b in zip(symbols, values, strict=True)
        for s, v in zip(a.flat, b.flat, strict=True)
    }
    number = formulas.lagrangian(
        problem.g0(x), problem.g(x), problem.f(p, h).mean(0), x, prices, mu
    )
    assert float(found.expression.xreplace(point)) == pytest.approx(number)
    assert found.expression.diff(found.mu[0]) == found.x[0] - sympy.Rational(3, 10)


def test_a_symbolic_policy_and_a_black_box():
    theta = sympy.Symbol("theta")
    assert theta in lagrangian(capacity(2, 2), policy=lambda h: theta * h).expression.free_symbols
    opaque = Problem(
        sample=lambda rng, n: np.ones((n, 1)),
        performance=lambda p, h: np.tanh(p),
        utility=sum,
        actions=1,
        p_max=1,
    )
    with pytest.raises(InputError, match="do not run on symbols"):
        lagrangian(opaque)
