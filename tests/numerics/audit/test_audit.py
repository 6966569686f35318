import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats

from powerproof.errors import InputError
from powerproof.numerics import optimum, rayleigh, solvers, sum_rate, wmmse
from powerproof.numerics.audit import audit
from powerproof.numerics.audit.baselines import step_limit
from powerproof.numerics.instances import instances

WEAK = rayleigh(3, 60, seed=0)
STRONG = rayleigh(4, 100, seed=0, cross_amplitude=10)
ONES = np.ones((60, 3))


def score(found):
    return found.policies[0].score


def test_one_channel_by_hand():
    found = audit([[1, 100], [100, 1]], [1, 1])
    assert found.feasible
    assert found.mean_rate == pytest.approx(2 * np.log2(1 + 1 / 101))
    assert found.optimum.lower == pytest.approx(1)
    assert 1 <= found.optimum.upper <= 1.01
    assert found.baselines["wmmse"] == pytest.approx(0.0284, abs=1e-4)
    assert found.baselines["strongest_link"] == pytest.approx(1)
    assert score(found).gap.interval is None
    assert score(found).stationarity.poor_local_optimum == 1
    assert "too few for a significance test" in str(found)


def test_the_gap_encloses_the_true_one():
    problem = {"noise": [0.1, 0.2, 0.3], "p_max": [1, 2, 3], "weights": [2, 1, 0.5]}
    found = audit(WEAK, ONES, **problem)
    tight = optimum(WEAK, **problem, tol=1e-3)
    rate = sum_rate(WEAK, ONES, problem["noise"], problem["weights"])
    columns, gap = found.policies[0].per_sample, score(found).gap
    assert (columns["gap_lower"] <= tight.upper - rate).all()
    assert (columns["gap_upper"] >= tight.rate - rate).all()
    assert gap.mean.high - gap.mean.low <= 0.01
    assert gap.interval.low < gap.mean.low <= gap.mean.high < gap.interval.high
    assert gap.worst[0].sample == (tight.rate - rate).argmax()
    assert gap.share_of_optimum.low <= rate.mean() / tight.rate.mean()
    assert gap.share_of_optimum.high >= rate.mean() / tight.upper.mean()


def test_a_search_that_runs_out_of_time_gives_a_range():
    gains = rayleigh(30, 3, seed=0)
    found = audit(gains, lambda gains: wmmse(gains, noise=0.01), noise=0.01, time_limit=0)
    assert found.optimum.certified_samples == 0
    assert max(found.mean_rate, *found.baselines.values()) <= found.optimum.lower
    assert found.optimum.upper > found.optimum.lower + 0.01
    assert "of the best found" in str(found)
    assert "certified 0 of 3" in str(found)


def test_large_files_get_fewer_steps_of_wmmse_unless_there_is_time():
    large = instances(np.broadcast_to(1.0, (10_000, 50, 50)))
    limits = [step_limit(large, seconds) for seconds in (0, 50, 100, 1e6, None)]
    assert limits == [2000, 2000, 4000, 10_000, 10_000]
    assert step_limit(instances(WEAK), 0) == 10_000


def test_a_bound_below_a_feasible_point_is_never_reported(monkeypatch):
    maximise = solvers.maximise

    def too_low(*problem, **settings):
        found = maximise(*problem, **settings)
        return replace(found, value=found.value / 2, upper=found.upper / 2)

    monkeypatch.setattr(solvers, "maximise", too_low)
    with pytest.raises(RuntimeError, match="exceed the certified bound"):
        audit(STRONG, wmmse)


def test_baselines_that_win_get_a_paired_interval_and_a_sentence():
    found = audit(STRONG, wmmse)
    rivals = {each.rival: each for each in score(found).comparisons}
    paired = stats.ttest_rel(solvers.strongest_link(STRONG).rate, wmmse(STRONG).rate)
    assert_allclose(rivals["strongest_link"].interval, paired.confidence_interval())
    winners = [rivals[name].winner for name in ("strongest_link", "wmmse", "full_power")]
    assert winners == ["rival", None, "policy"]
    assert "Strongest link alone beats the policy" in str(found)
    assert "Full power beats" not in str(found)


def test_policies_are_compared_with_each_other():
    found = audit(WEAK, {"greedy": solvers.greedy, "half": ONES / 2, "over": 2 * ONES})
    first, half, _ = found.policies
    assert not found.feasible
    assert found.mean_rate == first.mean_rate == pytest.approx(found.baselines["greedy"])
    rivals = {each.rival: each.winner for each in half.score.comparisons}
    assert rivals[first.name] == "rival"
    assert len(rivals) == len(found.baselines) + 1
    assert [warning.split(": ")[:2] for warning in found.warnings] == [
        ["half", "This is a collapsed policy"],
        ["over", "Infeasible"],
    ]


def test_infeasible_powers_are_located_and_never_scored():
    powers = wmmse(WEAK).powers
    powers[7, 2], powers[3, 0] = 50, 1.25
    found = audit(WEAK, powers)
    (policy,) = found.policies
    assert not found.feasible
    assert policy.score is None
    assert policy.feasibility.infeasible_samples == 2
    worst = [(each.sample, each.user, each.excess) for each in policy.feasibility.worst]
    assert worst == [(7, 2, 49), (3, 0, 0.25)]
    assert found.mean_rate == pytest.approx(sum_rate(WEAK, powers).mean())
    assert (found.per_sample["optimum_lower"] <= optimum(WEAK).upper).all()
    assert "INFEASIBLE" in str(found)


def test_negative_powers_are_infeasible_and_have_no_rate():
    found = audit(WEAK, ONES * [1, -0.1, 1])
    assert not found.feasible
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["mean_rate"] is None
    assert "0.1 below zero" in found.warnings[0]


@pytest.mark.parametrize("p_max", [1e-9, 0.1, 1e9 / 3])
def test_only_single_precision_rounding_is_forgiven(p_max):
    assert audit(np.eye(2), np.float32([p_max, p_max]), p_max=p_max).feasible
    found = audit(np.eye(2), [p_max * 1.00002, p_max], p_max=p_max)
    assert not found.feasible
    assert "too few digits" in " ".join(found.warnings)


def test_stuck_is_told_from_not_converged():
    stuck = score(audit(STRONG, wmmse)).stationarity
    assert stuck.poor_local_optimum > 0.2
    assert stuck.not_converged == 0
    assert stuck.gap_closed_by_ascent < 1e-3 < stuck.gap_left_after_ascent

    timid = score(audit(STRONG, optimum(STRONG).powers / 2)).stationarity
    assert timid.not_converged == 1
    assert timid.gap_left_after_ascent < 0.01 < 0.3 < timid.gap_closed_by_ascent


def test_ascent_leaves_a_fixed_point_of_wmmse_that_is_not_stationary():
    found = audit([[1, 0.25], [0.25, 1]], [1, 0])
    assert score(found).stationarity.not_converged == 1
    assert score(found).stationarity.gap_closed_by_ascent == pytest.approx(2 * np.log2(1.8) - 1)


def test_tiny_rates_do_not_make_powers_stationary():
    assert score(audit(WEAK * 1e-9, ONES / 2)).stationarity.not_converged == 1


@pytest.mark.parametrize(
    ("powers", "words"),
    [
        (0 * ONES, "every power is zero"),
        (1e-9 * WEAK[:, 0], "near zero"),
        (ONES, "the same for every sample (full power)"),
        (ONES * [0, 1, 0], "only 1 user on: 1"),
        (np.abs([0, 1, 0] - 1e-3 * WEAK[:, 0]), "nearly the same"),
    ],
)
def test_collapsed_policies_are_named(powers, words):
    found = audit(WEAK, powers)
    (warning,) = found.warnings
    assert score(found).collapsed
    assert "collapsed" in warning
    assert words in warning


def test_good_powers_that_hardly_vary_have_not_collapsed():
    gains = np.tile(np.eye(2), (50, 1, 1))
    gains[0] = [[1, 100], [100, 2]]
    assert audit(gains, optimum).warnings == []


def test_fairness():
    found = audit(np.tile(np.diag([1.0, 3, 1]), (2, 1, 1)), [[1, 0, 0], [0, 1, 0]])
    fairness = score(found).fairness
    assert_allclose(fairness.user_rates, [0.5, 1, 0])
    assert fairness.jain_of_means == pytest.approx(1.5**2 / (3 * 1.25))
    assert fairness.jain_per_sample == pytest.approx(1 / 3)
    assert "Never served: user 2" in " ".join(str(found).split())


def test_jains_index_is_undefined_where_no_user_has_any_rate():
    found = audit(WEAK, 0 * ONES)
    fairness = found.to_dict()["policies"][0]["score"]["fairness"]
    assert fairness["jain_of_means"] is fairness["jain_per_sample"] is None
    assert "index is undefined" in str(found)

    fairness = score(audit(np.tile(np.eye(2), (2, 1, 1)), [[1e-200, 0], [0, 0]])).fairness
    assert fairness.jain_of_means == fairness.jain_per_sample == 0.5


@pytest.mark.parametrize("powers", [0 * ONES, ONES / 100])
def test_the_advice_defers_to_a_collapse(powers):
    text = " ".join(str(audit(WEAK, powers)).split())
    assert "The policy has collapsed" in text
    assert "refining" not in text


def test_clashing_labels_set_a_loss_floor():
    channel = np.array([[1, 100], [100, 4]])
    gains = [channel, channel, 9 * channel.T[::-1], 9.01 * channel.T[::-1], np.eye(2)]
    powers = 2 * np.array([[0, 1], [1, 0], [1, 1], [1, 0], [1, 1]])
    labels = score(audit(gains, powers, p_max=2, labels=True, tol=1e-3)).labels
    # Half the squared distance of each pair, over the ten numbers.
    assert labels.loss_floor == pytest.approx(2 / 2 / 10)
    assert labels.smooth_loss_floor == pytest.approx((2 + 1) / 2 / 10)
    assert labels.clashes == [[0, 1], [2, 3]]
    assert (labels.certified_good, labels.certified_poor) == pytest.approx((0.6, 0.4))


def test_near_copies_are_found_among_many_channels():
    gains = np.concatenate([STRONG, STRONG * 1.01])
    powers = solvers.strongest_link(gains).powers
    consistent = score(audit(gains, powers, labels=True)).labels
    assert consistent.near_identical_samples == 200
    assert consistent.clashing_groups == consistent.smooth_loss_floor == 0
    powers[100:130] = np.roll(powers[100:130], 1, axis=1)
    clashing = score(audit(gains, powers, labels=True)).labels
    assert (clashing.clashing_groups, clashing.loss_floor) == (30, 0)
    assert clashing.smooth_loss_floor == pytest.approx(30 / 800)


def test_a_callable_may_change_its_input_and_return_a_tensor():
    def policy(gains):
        gains *= 0
        return torch.full(gains.shape[:2], 0.5, requires_grad=True)

    gains = WEAK.copy()
    assert audit(gains, policy).mean_rate == pytest.approx(sum_rate(WEAK, ONES / 2).mean())
    assert (gains == WEAK).all()


def test_units_do_not_matter():
    powers = wmmse(WEAK).powers * 0.9
    expected = audit(WEAK, powers)
    found = audit(WEAK * 1e-14, powers * 10, noise=1e-13, p_max=10)
    assert found.baselines == pytest.approx(expected.baselines)
    assert found.warnings == expected.warnings == []
    assert vars(score(found).stationarity) == pytest.approx(
        vars(score(expected).stationarity), abs=1e-6
    )


@pytest.mark.parametrize(
    "problem",
    [
        {"gains": np.zeros((3, 2, 2))},
        {"gains": np.tile(np.diag([1, 0]), (3, 1, 1))},
        {"gains": np.ones((3, 2, 2)), "weights": 0},
        {"gains": np.ones((3, 2, 2)), "p_max": [0, 1]},
        {"gains": np.ones((3, 1, 1))},
    ],
)
def test_degenerate_problems_give_finite_answers(problem):
    powers = np.ones(problem["gains"].shape[:2]) * problem.get("p_max", 1)
    found = audit(powers=powers, labels=True, **problem)
    json.dumps(found.to_dict(), allow_nan=False)
    assert found.mean_rate == pytest.approx(found.optimum.lower)
    assert "nan" not in str(found).split()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"powers": ONES.T}, r"\(3, 60\).*\(60, 3, 3\)"),
        ({"powers": ONES[0]}, r"shape \(3,\)"),
        ({"powers": {"mine": ONES * np.nan}}, "mine: .*sample 0 has nan"),
        ({"powers": {}}, "no policy"),
        ({"powers": ONES, "tol": 0}, "tolerance"),
        ({"powers": ONES, "time_limit": np.nan}, "time limit"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        audit(WEAK, **arguments)
