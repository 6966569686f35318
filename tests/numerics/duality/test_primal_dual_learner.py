import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats

from powerproof.errors import InputError
from powerproof.numerics.duality import Policy, Problem, Settings, capacity, fairness, interference
from powerproof.numerics.duality.learning.estimators import ESTIMATORS, accumulate_gradient
from powerproof.numerics.duality.learning.learner import PrimalDual
from powerproof.numerics.duality.learning.policy import WIDEST_SPREAD, draw_truncated

CPU = torch.device("cpu")


@pytest.mark.parametrize(("printed", "x"), [(False, 0.8), (True, 1.0)])
def test_one_update_by_hand(printed, x):
    """h = 2, f = h p, g0 = 3 x, g = 3 - 4 x, p = sigmoid(w h), from w = 0."""
    problem = Problem(
        sample=lambda rng, n: np.full((n, 1), 2.0),
        performance=lambda p, h: h * p,
        utility=lambda x: 3 * x[0],
        constraints=lambda x: 3 - 4 * x,
        actions=1,
        p_max=1,
    )
    settings = Settings(
        estimator="autograd",
        hidden=(),
        literal=True,
        learning_rate=0.1,
        dual_rate=0.5,
        printed_x_update=printed,
    )
    learner = PrimalDual(problem, settings, CPU)
    (weight,) = learner.policy.weights
    weight.data.zero_()
    learner.x, learner.prices, learner.mu = np.array([1.0]), np.array([3.0]), np.array([0.5])

    learner.step(0)

    # (12): lambda h sigmoid'(0) h = 3, and Adam's first step has the size of its rate.
    assert weight.grad[0, 0, 0].item() == pytest.approx(3)
    assert weight[0, 0, 0].item() == pytest.approx(0.1)
    # (13): 1 + 0.1 (3 - 4/2 - 3), or with x for lambda, 1 + 0.1 (3 - 4/2 - 1).
    assert learner.x == pytest.approx([x])
    # (14) and (15) use the new w and the new x.
    assert learner.prices == pytest.approx([3 - 0.5 * (2 / (1 + math.exp(-0.2)) - x)])
    assert learner.mu == pytest.approx([0.5 - 0.5 * (3 - 4 * x)])


def test_multipliers_and_x_are_projected():
    learner = PrimalDual(fairness(2, 30, min_rate=0), Settings(dual_rate=0.5), CPU)
    learner.x, learner.prices = np.array([1.0, 1.0, -30.0]), np.array([50.0, 50.0, 0.0])
    learner.step(0)
    assert learner.x.tolist() == learner.problem.box[0].tolist()
    assert learner.prices[-1] == 0
    assert learner.mu.tolist() == [0, 0]


def true_gradient(problem, policy, prices, h):
    """Autograd in theta, through a quadrature over the quantiles of a random policy's actions."""
    outputs = policy(h).double()
    fraction = outputs[None, ..., 0]
    if policy.random:
        spread = policy.least_spread + WIDEST_SPREAD * outputs[..., 1]
        middles = (torch.arange(150, dtype=torch.float64) + 0.5) / 150
        quantiles = torch.cartesian_prod(middles, middles)[:, None]
        low, high = (torch.special.ndtr((end - fraction) / spread) for end in (0, 1))
        fraction = fraction + spread * torch.special.ndtri(low + (high - low) * quantiles)
    rates, spent = problem.performance(problem.p_max * fraction, torch.tensor(h))
    value = (rates @ torch.tensor(prices[:-1]) + prices[-1] * spent).mean()
    return torch.cat([g.ravel() for g in torch.autograd.grad(value, list(policy.parameters()))])


@pytest.mark.parametrize("make", [capacity, interference])
@pytest.mark.parametrize(
    ("estimator", "copies", "tolerance"),
    [
        ("autograd", 1, 1e-5),
        ("finite-differences", 1, 1e-4),
        ("policy-gradient", 20_000, 0.03),
        ("joint-policy-gradient", 60_000, 0.06),
    ],
)
def test_each_estimator_matches_the_true_gradient_in_theta(make, estimator, copies, tolerance):
    problem, rng = make(2, 2), np.random.default_rng(0)
    policy = PrimalDual(problem, Settings(estimator=estimator, hidden=(4,)), CPU).policy
    h, prices = problem.draw(rng, 3), np.array([1.0, 0.5, 0.6])
    truth = true_gradient(problem, policy, prices, h)
    accumulate_gradient(ESTIMATORS[estimator], problem, policy, prices, h.repeat(copies, 0), rng)
    estimate = torch.cat([parameter.grad.ravel() for parameter in policy.parameters()])
    assert (estimate - truth).norm() < tolerance * truth.norm()


def test_the_policy_gradient_sees_a_step_that_finite_differences_miss():
    problem = Problem(
        sample=lambda rng, n: np.ones((n, 1)),
        performance=lambda p, h: 1.0 * (p > 0.6),
        utility=lambda x: x[0],
        actions=1,
        p_max=1,
    )
    ones, rng = np.ones((40_000, 1)), np.random.default_rng(0)
    arguments = (problem, np.ones(1), (ones, 0.5 * ones, 0.1 * ones), rng)
    assert ESTIMATORS["policy-gradient"](*arguments)[0].mean() == pytest.approx(
        stats.norm.pdf(0.6, 0.5, 0.1), rel=0.03
    )
    assert not ESTIMATORS["finite-differences"](*arguments)[0].any()


def test_actions_follow_the_truncated_gaussian():
    drawn = draw_truncated(np.random.default_rng(0), np.full(5000, 0.1), np.full(5000, 0.4))
    assert stats.kstest(drawn, stats.truncnorm(-0.25, 2.25, 0.1, 0.4).cdf).pvalue > 0.01


def test_a_local_policy_sees_only_its_own_gain():
    policy = PrimalDual(capacity(3, 3), Settings(estimator="autograd"), CPU).policy
    before, after = policy.act([[1, 1, 1], [1, 5, 1]])
    assert (before != after).tolist() == [False, True, False]
    assert [tuple(w.shape) for w in policy.weights] == [(3, 1, 8), (3, 8, 4), (3, 4, 2)]
    with pytest.raises(InputError, match=r"shape \(3,\)"):
        policy.act([[1, 1]])
    with pytest.raises(InputError, match="finite"):
        policy.act([[1, 1, np.nan]])


def test_the_literal_network_has_no_biases_to_learn():
    learner = PrimalDual(capacity(2, 2), Settings.as_in_the_paper(), CPU)
    for index in range(3):
        learner.step(index)
    mean, _ = learner.policy.distribution(learner.policy(np.zeros((1, 2))))
    assert mean.tolist() == [[0.5, 0.5]]


def test_a_saved_policy_acts_the_same(tmp_path):
    problem = interference(2)
    policy, h = (
        PrimalDual(problem, Settings(), CPU).policy,
        problem.draw(np.random.default_rng(), 5),
    )
    policy.save(tmp_path / "policy.safetensors")
    assert np.array_equal(Policy.load(tmp_path / "policy.safetensors").act(h), policy.act(h))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample": lambda rng, n: np.ones((2, n + 1))[:1]}, "must return"),
        ({"sample": lambda rng, n: np.ones((n, 2), complex)}, "must be real"),
        ({"sample": lambda rng, n: np.ones((n, 3))}, "local policy"),
        ({"sample": lambda rng, n: np.full((n, 2), np.nan)}, "sample returned"),
        ({"performance": lambda p, h: p.sum()}, "one row for each"),
        ({"performance": lambda p, h: (p * np.inf, p[:, 0])}, "performance returned"),
        ({"utility": lambda x: x}, "one number"),
        ({"utility": lambda x: math.nan}, "inside its domain"),
        ({"x_min": [0, 0]}, "one number or 3"),
        ({"x_min": 5}, "X is empty"),
        ({"p_max": math.inf}, "p_max"),
        ({"actions": 0}, "at least one action"),
        ({"levels": [0, 11]}, "between 0 and p_max"),
        ({"levels": [0, math.nan]}, "between 0 and p_max"),
        ({"levels": [1, 1]}, "2 to 64 different levels"),
        ({"levels": "few"}, "list of numbers"),
        ({"levels": [0, 1], "on_off": True}, "not both"),
        ({"levels": [1, 2], "total_power": 1.5}, "at least 2"),
        ({"total_power": -1}, "total_power must be finite"),
        ({"on_off": True}, "need the method 'gated'"),
    ],
)
def test_a_misstated_problem_is_named(change, message):
    with pytest.raises(InputError, match=message):
        PrimalDual(replace(capacity(2, 2), **change), Settings(), CPU)


@pytest.mark.filterwarnings("ignore:__array")
def test_autograd_on_a_black_box_names_the_remedy():
    problem = replace(capacity(2, 2), performance=lambda p, h: (np.log1p(h * p), -p.sum(-1)))
    with pytest.raises(InputError, match="use policy-gradient"):
        PrimalDual(problem, Settings(estimator="autograd"), CPU).step(0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": "policy_gradient"}, "Did you mean policy-gradient"),
        ({"batch": 0}, "batch"),
        ({"learning_rate": math.nan}, "learning rate"),
        ({"seed": -1}, "seed"),
        ({"hidden": (4, 0)}, "widths"),
        ({"method": "eisen"}, "gated or paper"),
        ({"method": "gated", "estimator": "joint-policy-gradient"}, "need the method 'paper'"),
    ],
)
def test_bad_settings_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Settings(**change)
