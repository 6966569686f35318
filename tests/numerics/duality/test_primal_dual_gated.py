"""The gated method: quick versions of the benchmark, and its parts."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from powerproof.errors import InputError
from powerproof.numerics.duality import (
    Policy,
    Settings,
    best_interference_powers,
    capacity,
    interference,
    train,
)
from powerproof.numerics.duality.actions import ActionSet
from powerproof.numerics.duality.learning.aiming import ShiftedPolicy, aim_policy
from powerproof.numerics.duality.learning.gated import GatedLearner
from powerproof.numerics.duality.learning.prices import Prices
from powerproof.numerics.duality.learning.search import Search
from powerproof.numerics.duality.learning.survey import Survey

KNOWN = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/constrained_problems.py"))[
    "KNOWN"
]


def quick(problem, steps, samples=40_000):
    settings = Settings(half_life=steps / 7.5, batch=128)
    return train(problem, settings, samples=samples, compare=False)


@pytest.mark.parametrize(
    ("name", "steps", "optimum", "shortfall"),
    [
        ("rates-as-constraints", 300, 2.854, 0.08),
        ("rates-as-a-box", 300, 2.854, 0.08),
        ("rates-with-equal-ends", 300, 2.854, 0.08),
        ("outage", 700, None, 0.15),
        ("too-reliable", 100, None, 0.005),
        ("efficiency", 200, 4.22, 0.05),
        ("staircase", 400, None, 0.2),
        ("on-off", 150, None, 0.04),
        ("levels", 150, None, 0.04),
        ("total-power", 150, None, 0.04),
    ],
)
def test_a_known_optimum_is_approached(name, steps, optimum, shortfall, tmp_path):
    known = KNOWN[name]
    result, best = quick(known.problem, steps), optimum or known.optimum()
    assert result.status == known.status
    assert -0.01 < (best - result.evaluation.objective.value) / abs(best) < shortfall

    h, allowed = known.problem.draw(np.random.default_rng(7), 2000), known.problem.allowed
    powers = result.last_iterate.act(h)
    assert np.all((powers >= 0) & (powers <= allowed.p_max))
    assert allowed.levels is None or np.isin(powers, allowed.levels).all()
    assert powers.sum(1).max() <= (allowed.total_power or np.inf)
    result.last_iterate.save(tmp_path / "policy.safetensors")
    assert np.array_equal(Policy.load(tmp_path / "policy.safetensors").act(h), powers)


def test_without_fading_the_policy_shares_out_time_at_random():
    problem = replace(capacity(1, 1, p_max=4), sample=lambda rng, n: np.ones((n, 1)), on_off=True)
    result = quick(problem, 300)
    assert result.policy.act(np.ones((20_000, 1))).mean() == pytest.approx(0.98, abs=0.05)


def test_an_action_that_is_stuck_at_silence_comes_back():
    problem = replace(capacity(2, 4, p_max=2), on_off=True, local=False)
    survey = Survey(problem, np.random.default_rng(0))
    learner = GatedLearner(problem, Settings(batch=32), survey, torch.device("cpu"))
    learner.policy.biases[-1].data.fill_(-15)
    for index in range(30):
        learner.step(index)
    assert learner.policy.act(survey.h).mean(0).min() > 0.2


@pytest.mark.parametrize(
    ("name", "jumps"), [("efficiency", 0), ("too-reliable", 0), ("outage", 1), ("staircase", 4)]
)
def test_the_survey_counts_the_steps_in_f(name, jumps):
    assert Survey(KNOWN[name].problem, np.random.default_rng(0)).jumps == jumps


def test_aiming_does_not_cut_powers_off_the_edge_of_a_step():
    problem, rng = KNOWN["outage"].problem, np.random.default_rng(0)
    survey = Survey(problem, rng)
    policy = GatedLearner(problem, Settings(), survey, torch.device("cpu")).policy
    shifted = ShiftedPolicy(survey, policy, 4000, rng)
    shifted.log_power = np.log(1.01 / shifted.h / problem.p_max)[None]
    steps, changes = shifted.trials(1)
    assert -0.01 < steps[-1, 1, 0] < 0
    assert changes[-1, 0] == 0 < changes[-1, 1]


def test_aiming_raises_a_power_that_falls_short_of_a_step():
    """The policy sends 1.001 / h up to a cap of 9.3, where 90% success takes 9.5."""
    problem, rng = KNOWN["outage"].problem, np.random.default_rng(0)
    survey = Survey(problem, rng)
    policy = GatedLearner(problem, Settings(), survey, torch.device("cpu")).policy

    def outputs(h):
        power = np.minimum(1.001 / h, 9.3)
        return torch.from_numpy(np.stack([10 * np.log(9.3 * h), np.log(power / problem.p_max)]))

    policy.forward = outputs
    aim_policy(survey, policy, np.array([9.5, 1]), np.array([0.1, 1.8]), 40_000, rng)
    h = problem.draw(rng, 100_000)
    assert problem.f(policy.act(h), h)[:, 0].mean() > 0.905


@pytest.mark.usefixtures("brief_aiming")
def test_an_estimator_that_cannot_see_a_step_is_reported():
    settings = Settings(estimator="finite-differences")
    result = train(KNOWN["outage"].problem, settings, steps=1, samples=400, compare=False)
    assert "f has steps or noise" in result.verdict()


def test_the_prices_do_not_depend_on_how_the_constraints_are_written():
    box = KNOWN["rates-as-a-box"].problem

    def prices(**form):
        problem, rng = replace(box, **form), np.random.default_rng(0)
        dual = Prices(problem, Survey(problem, rng), np.array([1, 0.6, 0.5, 0.5, -4]), rng)
        for _ in range(20):
            dual.update(np.array([1.2, 0.6, 0.38, 0.3, -4.2]), 0.08, rng)
        return dual.prices

    expected, floors = prices(), [0.01] * 4 + [-4]
    assert expected[3] > expected[2] > 1.01
    assert expected[:2] == pytest.approx(1, abs=0.01)
    for g in (
        lambda x: 1e6 * (x[:4] - 0.4),
        lambda x: np.log(x[:4] / 0.4),
        lambda x: [x[:4].min() - 0.4],
    ):
        assert prices(constraints=g, x_min=floors) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("total_power", [None, 1.0])
def test_the_three_estimators_find_one_slope(total_power):
    problem = replace(interference(2, 2), total_power=total_power)
    rng = np.random.default_rng(0)
    h, log_power = problem.draw(rng, 5).repeat(4000, 0), np.tile([-2.0, -3.0], (1, 20_000, 1))
    chosen, slopes = np.ones((20_000, 2), int), []
    for estimator in ("autograd", "finite-differences", "policy-gradient"):
        settings = Settings(estimator=estimator)
        learner = GatedLearner(problem, settings, Survey(problem, rng), torch.device("cpu"))
        _, slope, _ = learner._try_powers(log_power, chosen, h, np.array([1, 2, 0.3]), 0.01, rng)
        slopes.append(slope.reshape(5, -1, 2).mean(1))
    # The differences hold the other action 0.1% above its power.
    assert slopes[1] == pytest.approx(slopes[0], abs=1e-3 * np.abs(slopes[0]).max())
    assert slopes[2] == pytest.approx(slopes[0], abs=0.1 * np.abs(slopes[0]).max())


def test_levels_are_granted_in_order_within_the_total():
    allowed = ActionSet(3, 4, (0.1, 1, 4), total_power=5.1)
    asked = np.array([[4, 4, 4], [1, 1, 4], [0.1, 1, 4]])
    assert allowed.fit(asked).tolist() == [[4, 1, 0.1], [1, 1, 1], [0.1, 1, 4]]


def test_the_search_comes_close_to_the_certified_response():
    problem, rng = interference(3), np.random.default_rng(0)
    h, prices = problem.draw(rng, 200), np.array([1, 1.5, 2, 0.3])
    search = Search(Survey(problem, rng), lambda h, rng: np.ones((len(h), 3)), rng)
    _, found = search.respond(prices, h)
    _, upper = best_interference_powers(h * 1e-9, prices[:3], prices[3], 10, noise=1e-9)
    assert np.all(found <= upper)
    assert found.mean() > 0.995 * upper.mean()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gains": np.ones((2, 2))}, "shape"),
        ({"weights": -1}, "weights"),
        ({"price": -1}, "price"),
        ({"noise": 0}, "noise"),
        ({"tol": 0}, "tol"),
    ],
)
def test_the_certified_response_refuses_what_would_break_its_bound(change, message):
    arguments = {"gains": np.ones((1, 2, 2)), "weights": 1, "price": 1, "p_max": 1}
    with pytest.raises(InputError, match=message):
        best_interference_powers(**arguments | change)
