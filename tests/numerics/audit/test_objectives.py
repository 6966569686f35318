"""The audit under each objective and constraint."""

import csv
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from powerproof.errors import InputError
from powerproof.numerics import optimum, rayleigh, solvers, sum_rate, wmmse
from powerproof.numerics.audit import audit
from powerproof.numerics.audit.baselines import local_search
from powerproof.numerics.audit.checks.conventions import ConventionCheck
from powerproof.numerics.audit.output import exports
from powerproof.numerics.audit.phrases import Scale
from powerproof.numerics.audit.problems import posed
from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.rates import link_rates
from powerproof.numerics.statistics import Range

NOISE = 0.05
GAINS = rayleigh(3, 300, seed=0) * np.where(np.eye(3), 1, 0.3)
FEW = GAINS[:30]
EFFICIENCY = {"objective": "energy-efficiency", "circuit_power": 0.5}
PROBLEMS = [
    {"objective": "max-min"},
    {"objective": "proportional-fair", "total_power": 0.8},
    EFFICIENCY,
    {"min_rate": 0.8},
    {"total_power": 0.7},
    {"on_off": True, "snr_gap": 4},
    {"objective": "max-min", "on_off": True},
    {"sinr_cap": 5},
]


def words(found):
    return " ".join(str(found).split())


def solution(gains, problem):
    return optimum(gains, NOISE, tol=1e-4, **problem)


def suspected(gains, powers, objective="sum-rate", **settings):
    problem = posed(instances(gains, NOISE), Objective(objective, **settings))
    return ConventionCheck(problem, seed=0).suspect(powers)


@pytest.mark.parametrize("problem", PROBLEMS, ids=str)
def test_an_exact_solution_is_the_best_and_raises_no_alarm(problem):
    best = solution(FEW, problem)
    found = audit(FEW, np.float32(best.powers), NOISE, labels=True, **problem)
    score, mean = found.policies[0].score, best.value[best.feasible].mean()
    assert found.warnings == []
    assert "100.0% of the best found" in words(found)
    assert score.stationarity.near_best == 1
    assert score.labels.certified_poor == 0
    assert found.mean_value == pytest.approx(mean, abs=1e-5)
    assert found.optimum.lower - 1e-4 <= mean <= found.optimum.upper
    assert found.baselines
    assert all(each.winner != "rival" for each in score.comparisons)
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("problem", "option"),
    [
        ({"objective": "max-min"}, "--objective max-min"),
        ({"objective": "proportional-fair"}, "--objective proportional-fair"),
        (EFFICIENCY, "--objective energy-efficiency --circuit-power 0.5"),
        ({"total_power": 0.7}, "--total-power 0.7"),
        ({"min_rate": 0.8}, "--min-rate 0.8"),
        ({"sinr_cap": 5}, "--sinr-cap 6.99dB"),
    ],
)
def test_a_solution_of_another_problem_is_named_with_its_option(problem, option):
    best = solution(GAINS, problem)
    assert f"{option}." in suspected(GAINS[best.feasible], best.powers[best.feasible]).warning


def test_advice_defers_to_a_warning_that_explains_the_loss():
    text = words(audit(FEW, solution(FEW, {"objective": "max-min"}), NOISE))
    assert "The warning may explain the loss" in text
    assert "refining" not in text


def test_sum_rate_powers_are_named_under_another_objective():
    found = suspected(GAINS, solution(GAINS, {}).powers ** 0.9, "max-min")
    assert "--objective sum-rate" in found.warning


def test_powers_that_favour_weak_links_are_not_taken_for_shuffled():
    weakest = np.eye(3)[GAINS.diagonal(0, 1, 2).argmin(-1)]
    assert suspected(GAINS, weakest) is None
    assert suspected(GAINS, weakest[::-1]).kind == "unrelated"


@pytest.mark.parametrize("problem", [{"objective": "max-min"}, EFFICIENCY], ids=str)
def test_misread_files_are_named_under_the_objective(problem):
    powers = solution(GAINS, problem).powers
    assert suspected(GAINS.swapaxes(1, 2), powers, **problem).kind == "transposed"
    assert suspected(np.sqrt(GAINS), powers, **problem).kind == "squared_gains"
    assert suspected(GAINS, np.sqrt(powers), **problem).kind == "squared_powers"
    assert suspected(GAINS[::-1], powers, **problem).kind == "unrelated"


def test_proportional_fairness_is_shared_out_by_geometric_means():
    gains, weights = np.tile(np.diag([1.0, 0.5]), (2, 1, 1)), [1, 3]
    found = audit(gains, [[1, 1], [1, 0]], weights=weights, objective="proportional-fair")
    best = np.log2(1.5) ** 0.75
    assert found.optimum.lower == pytest.approx(3 * np.log(np.log2(1.5)))
    assert found.optimum.merit == pytest.approx((best, best), rel=1e-5)
    assert found.mean_value is None
    assert found.policies[0].score.gap.share_of_best_found == pytest.approx(0.5)
    assert "geometric mean rate" in words(found)
    assert "On 50% of channels some link has no rate" in words(found)
    json.dumps(found.to_dict(), allow_nan=False)


def test_infeasible_channels_are_counted_apart(tmp_path):
    gains = np.array([np.full((2, 2), 0.1), np.diag([3.0, 3]), np.diag([7.0, 7])])
    found = audit(gains, [[1, 1], [1, 1], [1, 3 / 7]], min_rate=1)
    assert (found.feasible, found.samples, found.infeasible_channels) == (True, 3, 1)
    assert (found.mean_value, found.optimum.lower) == pytest.approx((4.5, 5))
    assert [each.sample for each in found.policies[0].score.gap.worst] == [2]
    assert "1 of the channels are infeasible" in words(found)
    found.write(tmp_path)
    rows = list(csv.DictReader((tmp_path / "samples.csv").read_text().splitlines()))
    assert [row["channel"] for row in rows] == ["infeasible", "feasible", "feasible"]
    assert_allclose([float(row["rate"]) for row in rows], [np.nan, 4, 5])
    with pytest.raises(InputError, match="every channel is infeasible"):
        audit(gains, np.ones((3, 2)), min_rate=4)


@pytest.mark.parametrize(
    ("problem", "constraint"),
    [
        ({"p_max": 0.5}, "power limit"),
        ({"total_power": 0.7}, "total power"),
        ({"min_rate": 0.8}, "minimum rate"),
        ({"on_off": True}, "on/off"),
    ],
)
def test_a_policy_that_breaks_a_constraint_never_ranks_above_an_honest_one(problem, constraint):
    honest = solution(FEW, problem)
    policies = {"cheat": solution(FEW, {}).powers * 0.999, "honest": honest.powers}
    found = audit(FEW, policies, NOISE, **problem)
    cheat = found.policies[0]
    assert not found.feasible
    assert cheat.score is cheat.mean_value is None
    assert [breach.constraint for breach in cheat.feasibility.broken] == [constraint]
    assert cheat.mean_merit_if_mended <= found.optimum.lower <= honest.upper[honest.feasible].mean()
    assert "cheat" not in [each.rival for each in found.policies[1].score.comparisons]
    table = found.to_latex()
    assert table.index("\nhonest &") < table.index("\ncheat & infeasible")


def test_a_schedule_is_also_compared_with_the_best_schedule():
    three = np.array([[100, 0, 5], [0, 100, 5], [0, 0, 1000]])
    best = solvers.exhaustive_on_off(three)
    found = audit(three, {"schedule": best.powers, "free": [1, 1, 0.5]})
    schedule, free = (policy.score for policy in found.policies)
    assert found.best_schedule.lower == pytest.approx(best.rate)
    assert schedule.share_of_best_schedule.high == pytest.approx(1)
    assert schedule.gap.share_of_best_found < 0.995
    assert free.share_of_best_schedule is None
    assert "Against the best on/off schedule" in str(found)
    assert audit(three, [1, 1, 0.5]).best_schedule is None


def test_a_bandwidth_turns_rates_into_bits_per_second():
    powers = wmmse(FEW, NOISE).powers * 0.9
    plain, found = audit(FEW, powers, NOISE), audit(FEW, powers, NOISE, bandwidth=5e6)
    assert found.mean_rate == pytest.approx(5e6 * sum_rate(FEW, powers, NOISE).mean())
    assert found.optimum.upper == pytest.approx(5e6 * plain.optimum.upper)
    assert_allclose(list(found.baseline_shares.values()), list(plain.baseline_shares.values()))
    assert found.optimum.certified_samples == 30
    assert f"{5 * plain.mean_rate:.4f} Mbit/s" in words(found)
    assert "certified to 0.01 bit/s/Hz" in words(found)
    assert str(found).count("/Hz") == 1


def test_every_output_names_the_objective_and_its_unit(tmp_path):
    found = audit(FEW, FEW[:, 0].clip(max=1), NOISE, **EFFICIENCY)
    found.write(tmp_path)
    for text in (
        str(found),
        *((tmp_path / name).read_text("utf-8") for name in exports.FILE_NAMES),
    ):
        assert "energy-efficiency" in text
        assert "bit/J/Hz" in text
    assert "Gap in energy efficiency (bit/J/Hz)</text>" in (tmp_path / "audit.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("weights", [0, [0, 1]])
def test_users_with_no_weight_or_no_link_give_finite_answers(weights):
    gains, fair = np.tile(np.diag([0.0, 1]), (3, 1, 1)), {"objective": "proportional-fair"}
    found = audit(gains, {"on": np.ones((3, 2)), "over": np.full((3, 2), 2)}, 1, 1, weights, **fair)
    assert found.mean_value == pytest.approx(0)
    json.dumps(found.to_dict(), allow_nan=False)


def test_a_cap_limits_each_links_rate():
    gains = np.diag([1e6, 1e5])
    assert audit(gains, [1, 1], sinr_cap=1000).mean_rate == pytest.approx(2 * np.log2(1001))


def test_a_convex_problem_has_no_poor_local_optimum():
    found = audit(FEW, np.ones((30, 3)), NOISE, objective="max-min")
    state = found.policies[0].score.stationarity
    assert found.mean_value == pytest.approx(link_rates(FEW, 1, NOISE).min(-1).mean())
    assert (state.poor_local_optimum, state.gap_left_after_ascent) == (0, 0)
    assert "wmmse" not in found.baselines


@pytest.mark.parametrize(
    "objective",
    [
        Objective(total_power=0.7),
        Objective("energy-efficiency", circuit_power=0.5, min_rate=0.05),
        Objective(min_rate=0.05, total_power=1.2, snr_gap=2),
    ],
    ids=lambda each: each.description,
)
def test_local_search_ends_where_slsqp_gains_little(objective):
    problem = posed(instances(GAINS[:6] + np.eye(3) / 4, NOISE), objective)
    reached = local_search(problem)
    assert problem.meets(reached.powers, slack=0).all()
    for gains, powers, merit in zip(problem.gains, reached.powers, reached.merit, strict=True):

        def slacks(p, gains=gains):
            rates = objective.rates(gains, p, NOISE) - (objective.min_rate or 0)
            return [*rates, (objective.total_power or 3) - p.sum()]

        polished = minimize(
            lambda p, gains=gains: -objective.value(gains, p, NOISE),
            powers,
            method="SLSQP",
            bounds=[(0, 1)] * 3,
            constraints={"type": "ineq", "fun": slacks},
        )
        assert -polished.fun <= 1.01 * merit


def test_six_policies_fit_on_two_screens_and_share_a_warning():
    policies = {f"net {n}": wmmse(GAINS, NOISE, tol=0, max_iter=n).powers for n in range(5, 11)}
    found = audit(GAINS.swapaxes(1, 2), policies, NOISE)
    lines = str(found).splitlines()
    assert len(lines) <= 60
    assert max(map(len, lines)) <= 100
    assert len(found.warnings) == 6
    assert str(found).count("Warning") == 1
    assert "Users (net 10)" in found.to_text(details=True)


def test_printed_bounds_still_hold():
    scale = Scale.fitting(1.23456e8, "bit/s")
    assert scale.amount(scale.outwards(Range(1.23456e8, 1.23461e8))) == "123.45 to 123.47 Mbit/s"
    assert Scale.fitting(0.0123456, "bit/s/Hz").amount(0.0123456) == "0.01235 bit/s/Hz"
