"""The test of the constraints, on policies whose true performance is known."""

from dataclasses import replace

import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics.duality import Problem, Settings, capacity, train, water_filling
from powerproof.numerics.duality.exact.waterfilling import equal_power
from powerproof.numerics.duality.learning import evaluation
from powerproof.numerics.duality.learning.result import unspent
from powerproof.numerics.duality.learning.survey import Survey

FORMS = {
    "box": lambda least: {"x_min": least},
    "g": lambda least: {"constraints": lambda x: x - least},
    "g at the end of X": lambda least: {"constraints": lambda x: x - least, "x_max": least},
    "curved g": lambda least: {"constraints": lambda x: 1e-6 * (np.sqrt(x) - least**0.5)},
}


def link(**limits):
    """A power of p gets a packet through with probability p."""
    return Problem(
        sample=lambda rng, n: rng.random((n, 1)),
        performance=lambda p, h: 1.0 * (h < p),
        utility=lambda x: x[0],
        actions=1,
        p_max=1,
        **limits,
    )


def judged(problem, power, samples, seed=0, tolerance=0.0, survey=None):
    rng = np.random.default_rng(seed)
    survey = survey or Survey(problem, rng)
    allowed = evaluation.tolerances(problem, len(problem.g(survey.means[-1])), tolerance)
    return evaluation.judge(survey, lambda h, _: np.full_like(h, power), samples, allowed, rng)[0]


@pytest.mark.parametrize("form", FORMS)
def test_only_a_constraint_that_is_shown_to_hold_is_met(form):
    problem = link(**FORMS[form](0.9))
    assert judged(problem, 0.91, 40_000).status == "feasible"
    assert judged(problem, 0.895, 40_000).status == "unmet"
    # Nearly half of these runs measure more than 0.9.
    survey = Survey(problem, np.random.default_rng(0))
    close = [judged(problem, 0.8999, 2000, seed, survey=survey) for seed in range(10)]
    assert {each.status for each in close} == {"undecided"}
    assert close[0].samples == 10_000


def test_seeing_no_failure_does_not_show_that_failures_are_rare_enough():
    found = judged(link(x_min=0.999_99), 0.999_98, 400)
    assert (found.performance[0].low, found.status) == (1, "undecided")


def test_a_limit_that_is_met_exactly_in_every_slot_is_met():
    assert judged(capacity(3, 0.3), 0.1, 400).status == "feasible"
    assert judged(capacity(3, 0.3), 0.0, 400).status == "feasible"


@pytest.mark.parametrize(
    ("tolerance", "outcomes"),
    [
        (0.0, ["missed", "missed"]),
        (0.2, ["met", "met"]),
        ([0.2, 0.01], ["met", "missed"]),
        ({"g[0]": 0.2}, ["missed", "met"]),
        ({"E f[0] >= 0.55": 0.2}, ["met", "missed"]),
    ],
)
def test_each_constraint_has_its_own_tolerance(tolerance, outcomes):
    problem = link(x_min=0.55, constraints=lambda x: x - 0.6)
    assert list(judged(problem, 0.5, 40_000, tolerance=tolerance).outcomes.values()) == outcomes


@pytest.mark.parametrize(
    ("tolerance", "message"),
    [
        ({"g[0]": 0.1}, r"no constraint 'g\[0\]'.*f\[0\], f\[1\], f\[2\]"),
        ([0.1, 0.1], "one for each constraint"),
        (np.nan, "at least 0 and below 1"),
        ("loose", "must be a number"),
    ],
)
def test_a_bad_tolerance_is_refused(tolerance, message):
    with pytest.raises(InputError, match=message):
        train(capacity(2, 2), tolerance=tolerance)


def test_intervals_cover_a_known_mean():
    truth = float(equal_power(2, 2))
    survey = Survey(capacity(2, 2), np.random.default_rng(0))
    found = [judged(survey.problem, 1.0, 400, seed, survey=survey).objective for seed in range(40)]
    assert sum(each.low < truth < each.high for each in found) >= 35
    assert max(each.high - each.low for each in found) < 0.2


def test_a_cap_on_x_is_met_by_claiming_less():
    problem = replace(capacity(2, 2, weights=[2, 1]), constraints=lambda x: [1 - x[0] - x[1]])
    x = evaluation.attained(problem, np.array([0.7, 0.7, -2.0]), np.ones(3))
    assert x == pytest.approx([0.7, 0.3, -2], abs=1e-6)
    assert judged(problem, 1.0, 4000).status == "feasible"


@pytest.mark.parametrize(("power", "price", "count"), [(0.8, 0.4, 1), (0.8, 0, 0), (1, 0.4, 0)])
def test_budget_left_at_a_positive_price_is_reported(power, price, count):
    problem, prices = capacity(2, 2), np.array([1, 1, price])
    found = unspent(problem, judged(problem, power, 4000), prices, np.zeros(0), np.array([1, 1, 0]))
    assert len(found) == count
    assert all("E f[2] >= -2 is left with 0.4 unspent" in warning for warning in found)


def test_a_poor_policy_is_shown_beside_constant_power_and_the_dual(caplog):
    problem = replace(capacity(2, 2), best_response=None)
    result = train(problem, Settings(method="paper"), steps=1, samples=40_000)
    assert result.status == "feasible"
    assert result.constant.powers == pytest.approx([1, 1], abs=0.1)
    constant = result.constant.evaluation.objective.value
    assert constant == pytest.approx(float(equal_power(2, 2)), rel=0.01)
    assert result.upper_bound is None
    assert result.dual_estimate.low > float(water_filling(2, 2).value)
    for text in (str(result), result.verdict(), result.as_json()["warnings"][0], caplog.text):
        assert "loses to constant power" in text
    assert "not a bound" in str(result)
    assert "the dual suggests up to" in result.verdict()
