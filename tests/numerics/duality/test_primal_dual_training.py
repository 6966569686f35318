import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.optimize import brentq

from powerproof.errors import InputError
from powerproof.numerics.duality import (
    Policy,
    Problem,
    Settings,
    capacity,
    fairness,
    interference,
    train,
    water_filling,
)
from powerproof.numerics.duality.exact.waterfilling import equal_power
from powerproof.numerics.duality.learning import evaluation


def quick(problem, steps=900, samples=40_000, out=None, **settings):
    settings = Settings(half_life=200, dual_rate=0.04, **settings)
    return train(problem, settings, steps=steps, samples=samples, tolerance=0.02, out=out)


@pytest.mark.parametrize("estimator", ["policy-gradient", "finite-differences", "autograd"])
def test_each_estimator_approaches_water_filling(estimator):
    result, best = quick(capacity(4, 4), estimator=estimator), water_filling(4, 4)
    assert result.status == "feasible"
    assert result.evaluation.objective.value == pytest.approx(float(best.value), rel=0.03)
    assert result.prices == pytest.approx([1, 1, 1, 1, float(best.price)], rel=0.08)
    assert result.upper_bound.low < float(best.value) + 0.005 < result.upper_bound.high + 0.01


def test_the_printed_update_is_caught():
    result = quick(capacity(4, 4), steps=300, printed_x_update=True)
    reported = np.mean([row["objective_at_x"] for row in result.history])
    assert abs(reported / result.evaluation.objective.value - 1) > 0.2
    assert result.prices[:4].min() > 2


def test_a_binding_minimum_rate_is_met_at_a_price():
    problem = replace(
        capacity(2, 2),
        utility=lambda x: np.log(x[:2]).sum(),
        constraints=lambda x: x[:2] - [0.1, 0.85],
        x_min=[0.01, 0.01, -2],
    )
    result = quick(problem)
    assert result.status == "feasible"
    assert result.evaluation.performance[1].value == pytest.approx(0.85, rel=0.02)
    assert result.mu[0] == 0 < result.mu[1]

    def rate(budget):
        return float(water_filling(1, budget).value)

    best = np.log(0.85 * rate(2 - brentq(lambda budget: rate(budget) - 0.85, 1, 2)))
    assert best < result.upper_bound.high < best + 0.05
    # The geometric mean of the two rates is within 5% of the best.
    assert result.evaluation.objective.value == pytest.approx(best, abs=2 * np.log(1.05))


def test_a_policy_for_interference_gets_a_real_gap():
    result = quick(interference(2, 2), steps=600, estimator="autograd")
    assert 0.93 < result.evaluation.objective.value / result.upper_bound.high < 1


def test_an_infeasible_problem_gives_evidence_and_no_policy(tmp_path):
    result = quick(fairness(2, 2, min_rate=0.9), steps=30, out=tmp_path)
    assert (result.status, result.upper_bound) == ("infeasible", None)
    assert result.certificate.high < 0
    with pytest.raises(InputError, match="the problem is infeasible"):
        _ = result.policy
    assert json.loads((tmp_path / "result.json").read_text())["status"] == "infeasible"
    assert not (tmp_path / "policy.safetensors").exists()


@pytest.mark.parametrize(("share", "found"), [(0.97, False), (1.0, False), (1.15, True)])
def test_infeasibility_is_found_only_beyond_the_exact_limit(share, found):
    least = share * float(water_filling(2, 2).value) / 2
    problem = replace(capacity(2, 2), constraints=lambda x: x[:-1] - least)
    poor, rng = np.array([0.3, 0.3, -1.0]), np.random.default_rng(0)
    assert (evaluation.infeasibility(problem, poor, 8000, rng) is not None) == found


def test_a_black_box_that_misses_is_not_called_infeasible_or_trained():
    result = quick(replace(fairness(2, 2, min_rate=5), best_response=None), steps=30)
    assert result.status == "unmet"
    rate, missed = result.evaluation.performance[1], result.evaluation.violations["g[1] >= 0"]
    assert missed.value == pytest.approx(1 - rate.value / 5)
    with pytest.raises(InputError, match="no feasible policy was found"):
        _ = result.policy


def test_resuming_gives_the_same_weights_and_multipliers(tmp_path):
    def run(steps, name):
        problem = replace(fairness(2, 2, min_rate=0.6), best_response=None)
        return train(problem, steps=steps, samples=400, log_every=30, out=tmp_path / name)

    whole = run(100, "whole")
    run(50, "halves")
    resumed = run(100, "halves")
    assert resumed.history == whole.history
    assert resumed.as_json() == whole.as_json()
    assert whole.mu.any()
    for ours, theirs in zip(*(r.last_iterate.parameters() for r in (resumed, whole)), strict=True):
        assert torch.equal(ours, theirs)


def test_the_checkpoint_of_another_problem_is_refused(tmp_path):
    problem = capacity(2, 2)
    train(problem, steps=2, samples=400, out=tmp_path)
    with pytest.raises(InputError, match="fingerprint"):
        train(replace(problem, utility=lambda x: x[0]), steps=4, samples=400, out=tmp_path)


def test_a_policy_file_does_not_outlive_its_verdict(tmp_path):
    problem = replace(capacity(2, 2), constraints=lambda x: x[:-1] - 0.8, best_response=None)
    train(problem, steps=2, samples=400, tolerance=0.99, out=tmp_path)
    assert Policy.load(tmp_path / "policy.safetensors").actions == 2
    train(problem, steps=2, samples=400, out=tmp_path)
    assert not (tmp_path / "policy.safetensors").exists()


def test_units_do_not_change_the_result():
    def scaled(gain, power, worth):
        return Problem(
            sample=lambda rng, n: gain / power * rng.exponential(size=(n, 2)),
            performance=lambda p, h: (np.log1p(h * p / gain), -p.sum(-1)),
            utility=lambda x: worth * x[:2].sum(),
            x_min=[0, 0, -2 * power],
            x_max=[np.inf, np.inf, -2 * power],
            actions=2,
            p_max=10 * power,
            local=True,
        )

    plain, other = (quick(scaled(*units), 60, 400) for units in ((1, 1, 1), (1e-13, 1e-3, 1e-9)))
    assert other.evaluation.objective.value * 1e9 == pytest.approx(
        plain.evaluation.objective.value, rel=1e-3
    )


@pytest.mark.parametrize(
    "problem", [capacity(2, 0), interference(2, 1, p_max=0), capacity(2, 2, weights=0)]
)
def test_nothing_to_spend_or_gain_gives_zero(problem):
    result = quick(problem, steps=5, samples=400)
    assert result.evaluation.objective == evaluation.Estimate(0, 0, 0)
    assert result.upper_bound.high == pytest.approx(0, abs=1e-6)


def test_intervals_cover_a_known_mean():
    problem, truth, covered = capacity(2, 2), float(equal_power(2, 2)), 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        means = evaluation.group_means(problem, lambda h, rng: np.ones_like(h), 400, rng)
        objective = evaluation.evaluate(problem, means, 400).objective
        covered += objective.low < truth < objective.high
        assert objective.high - objective.low < 0.2
    assert covered >= 35


def test_a_cap_on_x_is_met_by_claiming_less():
    problem = replace(capacity(2, 2, weights=[2, 1]), constraints=lambda x: [1 - x[0] - x[1]])
    x = evaluation.attained(problem, np.array([0.7, 0.7, -2.0]), np.ones(3))
    assert x == pytest.approx([0.7, 0.3, -2], abs=1e-6)


@pytest.mark.parametrize("prices", [[1, 1, 0.39], [3, 0, 0.1], [0, 0, 2]])
def test_the_dual_bound_holds_for_a_poor_policy_and_any_multipliers(prices):
    problem, rng = capacity(2, 2), np.random.default_rng(0)

    def act(h, rng):
        return np.ones_like(h)

    means = evaluation.group_means(problem, act, 20_000, rng)
    bound = evaluation.dual_bound(
        problem, act, means, np.array(prices, float), np.zeros(0), 4000, rng
    )
    assert bound.high > float(water_filling(2, 2).value)
