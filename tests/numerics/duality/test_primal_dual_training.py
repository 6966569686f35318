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
from powerproof.numerics.duality.learning import bounds
from powerproof.numerics.duality.learning.measurement import Estimate, measure
from powerproof.numerics.duality.learning.survey import Survey


def quick(problem, steps=200, samples=40_000, out=None, **settings):
    settings = Settings(half_life=35, batch=128, **settings)
    return train(problem, settings, steps=steps, samples=samples, compare=False, out=out)


@pytest.mark.parametrize("estimator", ["finite-differences", "autograd"])
def test_the_estimators_for_a_smooth_f_approach_water_filling(estimator):
    result, best = quick(capacity(4, 4), estimator=estimator), water_filling(4, 4)
    assert result.status == "feasible"
    assert result.evaluation.objective.value == pytest.approx(float(best.value), rel=0.03)
    assert result.prices == pytest.approx([1, 1, 1, 1, float(best.price)], rel=0.08)
    assert result.upper_bound.low < float(best.value) + 0.005 < result.upper_bound.high + 0.01


def test_the_papers_method_approaches_water_filling():
    settings = Settings(method="paper", half_life=120, dual_rate=0.04)
    result = train(
        capacity(2, 2), settings, steps=600, samples=20_000, tolerance=0.03, compare=False
    )
    assert (result.status, result.method) == ("feasible", "paper")
    best = float(water_filling(2, 2).value)
    assert result.evaluation.objective.value == pytest.approx(best, rel=0.03)


def test_the_printed_update_is_caught():
    settings = Settings(half_life=200, dual_rate=0.04, printed_x_update=True)
    result = train(capacity(4, 4), settings, steps=300, samples=4000, compare=False)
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
    result = quick(problem, samples=200_000)
    assert result.status == "feasible"
    assert result.evaluation.performance[1].value == pytest.approx(0.85, rel=0.02)
    assert result.mu[0] == 0 < result.mu[1]

    def rate(budget):
        return float(water_filling(1, budget).value)

    best = np.log(0.85 * rate(2 - brentq(lambda budget: rate(budget) - 0.85, 1, 2)))
    assert best < result.upper_bound.high < best + 0.05
    # The geometric mean of the two rates is within 5% of the best.
    assert result.evaluation.objective.value == pytest.approx(best, abs=2 * np.log(1.05))


@pytest.mark.usefixtures("brief_aiming")
def test_a_policy_for_interference_gets_a_real_gap():
    result = quick(interference(2, 2), 120, estimator="autograd")
    assert 0.93 < result.evaluation.objective.value / result.upper_bound.high < 1


@pytest.mark.usefixtures("brief_aiming")
def test_an_infeasible_problem_gives_evidence_and_no_policy(tmp_path):
    result = quick(fairness(2, 2, min_rate=0.9), steps=30, samples=2000, out=tmp_path)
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
    assert (bounds.infeasibility(problem, problem.respond, poor, 8000, rng) is not None) == found


@pytest.mark.usefixtures("brief_aiming")
def test_a_black_box_that_misses_is_not_called_infeasible_or_trained():
    result = quick(replace(fairness(2, 2, min_rate=5), best_response=None), steps=30, samples=2000)
    assert result.status == "unmet"
    rate, missed = result.evaluation.performance[1], result.evaluation.violations["g[1] >= 0"]
    assert missed.value == pytest.approx(1 - rate.value / 5)
    with pytest.raises(InputError, match="no feasible policy was found"):
        _ = result.policy


@pytest.mark.parametrize("method", ["gated", "paper"])
@pytest.mark.usefixtures("brief_aiming")
def test_resuming_gives_the_same_weights_and_multipliers(tmp_path, method):
    def run(steps, name):
        problem = replace(fairness(2, 2, min_rate=0.6), best_response=None)
        return train(
            problem,
            Settings(method=method),
            steps=steps,
            samples=400,
            compare=False,
            log_every=12,
            out=tmp_path / name,
        )

    whole = run(40, "whole")
    run(22, "halves")
    resumed = run(40, "halves")
    assert resumed.history == whole.history
    assert resumed.as_json() == whole.as_json()
    assert whole.mu.any()
    for ours, theirs in zip(*(r.last_iterate.parameters() for r in (resumed, whole)), strict=True):
        assert torch.equal(ours, theirs)


@pytest.mark.usefixtures("brief_aiming")
def test_the_checkpoint_of_another_problem_is_refused(tmp_path):
    def needing(snr):
        return replace(
            capacity(2, 2), performance=lambda p, h: (h * p > snr, -p.sum(-1)), best_response=None
        )

    quick(needing(1), 2, 400, tmp_path)
    for other in (needing(1.01), replace(needing(1), utility=lambda x: x[0])):
        with pytest.raises(InputError, match="fingerprint"):
            quick(other, 4, 400, tmp_path)


@pytest.mark.parametrize(("method", "source"), [("paper", "sample"), ("gated", "performance")])
@pytest.mark.usefixtures("brief_aiming")
def test_a_simulator_with_its_own_randomness_resumes(tmp_path, method, source):
    own = np.random.default_rng(1)

    def simulator(gain):
        parts = {
            "sample": lambda rng, n: gain * own.exponential(size=(n, 2)),
            "performance": lambda p, h: (own.random(p.shape) > np.exp(-gain * h * p), -p.sum(-1)),
        }
        return replace(capacity(2, 2), best_response=None, **{source: parts[source]})

    first = quick(simulator(1), 4, 400, tmp_path, method=method)
    assert quick(simulator(1), 4, 400, tmp_path, method=method).history == first.history
    assert quick(simulator(1), 8, 400, tmp_path, method=method).history[-1]["step"] == 8
    for other in (simulator(2), replace(simulator(1), utility=lambda x: x[0])):
        with pytest.raises(InputError, match="fingerprint"):
            quick(other, 12, 400, tmp_path, method=method)


def test_a_performance_that_is_undefined_at_silence_keeps_sending():
    problem = replace(
        capacity(2, 2),
        performance=lambda p, h: (np.log(np.log1p(h * p)), -p.sum(-1)),
        x_min=[-np.inf, -np.inf, -2],
        best_response=None,
    )
    result = quick(problem, steps=40, samples=4000)
    assert result.policy.act(problem.draw(np.random.default_rng(0), 1000)).min() > 0


@pytest.mark.parametrize(
    ("best_response", "message"),
    [
        (lambda prices, h: h, "must return powers of shape"),
        (lambda prices, h: (0 * h, np.zeros(len(h))), "beats its bound"),
    ],
)
def test_a_wrong_best_response_is_refused(best_response, message):
    with pytest.raises(InputError, match=message):
        train(replace(capacity(2, 2), best_response=best_response))


@pytest.mark.usefixtures("brief_aiming")
def test_a_best_response_that_the_trained_policy_beats_is_not_used():
    honest = capacity(2, 2).best_response

    def wrong_on_strong_channels(prices, h):
        powers, upper = honest(prices, h)
        return powers, np.where(h.max(1) > 7, 0, upper)

    problem = replace(capacity(2, 2), best_response=wrong_on_strong_channels)
    result = quick(problem, steps=2, samples=400)
    assert (result.upper_bound, result.certificate) == (None, None)
    assert "the trained policy beats its bound" in result.verdict()


def test_a_kink_in_a_corner_of_x_does_not_make_a_problem_infeasible():
    """Each rate can be 0.62, which costs a power of 0.8 each, and the budget is 0.82 each."""
    assert float(water_filling(1, 0.82).value) > 0.62
    problem = replace(
        capacity(6, 6 * 0.82),
        constraints=lambda x: [x[:6].min() - 0.62],
        x_max=[0.8] * 6 + [-6 * 0.82],
    )
    lavish, rng = np.array([0.85] * 6 + [-9]), np.random.default_rng(0)
    assert bounds.infeasibility(problem, problem.respond, lavish, 4000, rng) is None


@pytest.mark.usefixtures("brief_aiming")
def test_a_miss_within_the_tolerance_is_feasible_even_if_the_limit_cannot_be_met():
    problem = fairness(2, 2, min_rate=0.9)
    assert train(problem, steps=2, samples=4000, tolerance=0.99, compare=False).status == "feasible"


@pytest.mark.usefixtures("brief_aiming")
def test_a_sampler_that_repeats_its_channels_is_reported():
    def sample(rng, n):
        return np.random.default_rng(0).exponential(size=(n, 2))

    result = quick(replace(capacity(2, 2), sample=sample), steps=1, samples=400)
    assert "the same channels at every call" in result.verdict()


@pytest.mark.usefixtures("brief_aiming")
def test_a_policy_file_does_not_outlive_its_verdict(tmp_path):
    problem = replace(capacity(2, 2), constraints=lambda x: x[:-1] - 0.8, best_response=None)
    train(problem, steps=2, samples=400, tolerance=0.99, compare=False, out=tmp_path)
    assert Policy.load(tmp_path / "policy.safetensors").actions == 2
    train(problem, steps=2, samples=400, compare=False, out=tmp_path)
    assert not (tmp_path / "policy.safetensors").exists()


@pytest.mark.usefixtures("brief_aiming")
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

    plain, other = (quick(scaled(*units), 24, 400) for units in ((1, 1, 1), (1e-13, 1e-3, 1e-9)))
    assert other.evaluation.objective.value * 1e9 == pytest.approx(
        plain.evaluation.objective.value, rel=1e-3
    )


@pytest.mark.parametrize(
    "problem", [capacity(2, 0), interference(2, 1, p_max=0), capacity(2, 2, weights=0)]
)
@pytest.mark.parametrize(("method", "loose"), [("paper", 1e-6), ("gated", np.inf)])
@pytest.mark.usefixtures("brief_aiming")
def test_nothing_to_spend_or_gain_gives_zero(problem, method, loose):
    result = quick(problem, steps=5, samples=400, method=method)
    assert result.evaluation.objective == Estimate(0, 0, 0)
    # The gated method starts with a price on power, which takes more steps to fall.
    assert -1e-6 < result.upper_bound.high < loose


@pytest.mark.parametrize("prices", [[1, 1, 0.39], [3, 0, 0.1], [0, 0, 2]])
def test_the_dual_bound_holds_for_a_poor_policy_and_any_multipliers(prices):
    problem, rng = capacity(2, 2), np.random.default_rng(0)

    def act(h, rng):
        return np.ones_like(h)

    measured = measure(Survey(problem, rng), act, 20_000, rng)
    tangent = bounds.tangent_at(problem, measured.mean, np.zeros(0))
    bound = bounds.dual_value(
        problem, problem.respond, act, measured, np.array(prices, float), tangent, 4000, rng
    )
    assert bound.high > float(water_filling(2, 2).value)
