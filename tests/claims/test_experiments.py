import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from powerproof.claims.experiments import exhibits, judging
from powerproof.claims.experiments.protocol import (
    GRID,
    STRONG_5,
    STRONG_10,
    STRONG_20,
    UNTUNED,
    Arm,
    Plan,
)
from powerproof.claims.experiments.semi_supervised import SSL, UL
from powerproof.claims.experiments.study import Outcome, Study
from powerproof.claims.experiments.supervised import TABLE_I, head_start
from powerproof.numerics import optimum
from powerproof.numerics.jobs import Cache, Runner
from powerproof.numerics.learners.scenarios import Draw
from powerproof.verify import Run, catalogue
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.methods.running import run_experiment

FULL = Run(full=True)
FLAT, RISING = [1, 1, 1, 1], [0.7, 0.8, 0.9, 1]
SPREAD = np.array([0, 0.3, -0.3, 0.2, -0.2])
JITTER = np.array([0, 0.002, -0.002, 0.001, -0.001])


def invented(rate, shape=FLAT, seeds=5):
    rate = (rate + JITTER)[:seeds]
    return Outcome(
        rate=rate,
        rounded=rate,
        solvers=dict.fromkeys(("wmmse", "strongest_link", "optimum", "upper"), np.full(seeds, 2.0)),
        label_rate=np.full(seeds, 2.0),
        steps=np.array([100.0, 200, 300, 400]),
        curves=np.outer(rate, shape),
        setting=UNTUNED,
        pilots=dict.fromkeys(GRID, 1.0),
    )


@pytest.fixture
def verdict(monkeypatch):
    """The kernel's verdict on a statement, had the arms ended with these outcomes."""

    def judged(statement, outcomes):
        monkeypatch.setattr(judging, "outcome", lambda plan, arm: outcomes[arm])
        return judge(statement, run_experiment(statement)).verdict

    return judged


@pytest.mark.parametrize(
    ("run", "rate", "shape", "expected"),
    [
        (FULL, 1.74, FLAT, "supported"),
        (FULL, 1.90, RISING, "supported"),
        (FULL, 1.73, FLAT, "undecided"),
        (FULL, 1.70, FLAT, "contradicted"),
        (FULL, 1.70, RISING, "undecided"),
        (Run(), 1.00, FLAT, "undecided"),
    ],
)
def test_only_a_full_run_that_has_levelled_off_contradicts_a_level(
    verdict, run, rate, shape, expected
):
    assert verdict(judging.reaches(run, SSL, 1.78), {SSL: invented(rate, shape)}) == expected


@pytest.mark.parametrize(
    ("mean_in", "first", "second", "expected"),
    [
        ((0.5, None), RISING, FLAT, "undecided"),
        ((0.5, None), FLAT, RISING, "contradicted"),
        ((None, 0.05), RISING, FLAT, "contradicted"),
        ((None, 0.05), FLAT, RISING, "undecided"),
    ],
)
def test_only_the_arm_that_is_behind_can_excuse_a_miss(verdict, mean_in, first, second, expected):
    outcomes = {SSL: invented(1.2, first), UL: invented(1.0, second)}
    assert verdict(judging.difference(FULL, SSL, UL, mean_in), outcomes) == expected


def test_comparisons_are_paired_by_seed(verdict):
    statement = judging.beats(FULL, SSL, UL)
    better = invented(1.1 + SPREAD)
    assert verdict(statement, {SSL: better, UL: invented(1 + SPREAD)}) == "supported"
    assert verdict(statement, {SSL: better, UL: invented(1 - SPREAD)}) == "undecided"


@pytest.mark.parametrize(
    ("high", "low", "expected"),
    [
        (invented(1.9), invented(1.9, RISING), "supported"),
        (invented(1.9), invented(1.0), "supported"),
        (invented(1.0), invented(1.9), "contradicted"),
        (invented(1.0), invented(1.0), "undecided"),
        (invented(1.0, RISING), invented(1.0), "undecided"),
    ],
)
def test_a_level_that_neither_run_reaches_is_no_head_start(verdict, high, low, expected):
    outcomes = {
        Arm(STRONG_10, "sl", "high", 50_000): high,
        Arm(STRONG_10, "sl", "low", 50_000): low,
    }
    assert verdict(head_start(FULL, STRONG_10), outcomes) == expected


def test_the_table_says_which_levels_were_not_reached(monkeypatch):
    arms = list(TABLE_I)[:4]
    ours = [invented(1.8), invented(1.73), invented(1.5), invented(1.5, RISING)]
    monkeypatch.setattr(exhibits, "outcome", lambda plan, arm: ours[arms.index(arm)])
    table = exhibits.beside_published(Plan(full=True), "Table", dict.fromkeys(arms, 1.78), "")
    levels = [row[table.columns.index("Level")] for row in table.rows]
    assert levels == ["reached", "too close to call", "not reached", "not reached, still rising"]


def test_the_full_plan_has_the_papers_sizes_and_the_small_one_says_that_it_is_small():
    plan = Plan(full=True)
    assert [len(plan.seeds(arm)) for arm in (UL, Arm(STRONG_5, "ul"), Arm(STRONG_20, "ul"))] == [
        5,
        3,
        2,
    ]
    assert plan.samples(STRONG_10, SSL.unlabelled) == 50_000
    assert not {*plan.seeds(UL)} & {*replace(plan, seed=1).seeds(UL)}
    assert replace(plan, max_steps=10**5).steps(UL) == 10**5
    for claim in catalogue.select(["experiments"]):
        for statement in claim.statements(Run()).values():
            assert "small version" in statement.scope or statement.samples >= 10_000, claim.id


class TinyPlan(Plan):
    validation = test = 50

    def samples(self, scenario, published):
        return min(published, 60)


def test_a_study_tunes_on_validation_scores_on_test_and_is_then_cached(tmp_path):
    plan, arm = TinyPlan(full=True, max_steps=16), Arm(STRONG_5, "ssl", "high", 100)
    runners = [Runner(cache=Cache(tmp_path)) for _ in range(3)]
    first, again = (Study(plan, runner).outcomes([arm])[arm] for runner in runners[:2])

    assert first.pilots[first.setting] == max(first.pilots.values()) > min(first.pilots.values())
    assert len(set(first.rate)) == 3
    assert (first.rate <= first.solvers["upper"]).all()
    best = optimum(Draw(STRONG_5, "test", 1, 50).gains()).rate.mean()
    assert first.solvers["optimum"][1] == pytest.approx(best, abs=0.01)
    np.testing.assert_array_equal(again.rate, first.rate)
    assert runners[1].computed == 0

    longer = Study(replace(plan, max_steps=17), runners[2]).outcomes([arm])[arm]
    assert longer.steps[-1] == 17


def test_stating_the_claims_loads_no_heavy_library():
    script = (
        "import sys; from powerproof.verify import Run, catalogue\n"
        "[claim.statements(Run(full=True)) for claim in catalogue.select(['experiments'])]\n"
        "sys.exit(', '.join({'torch', 'numba', 'distributed'} & {*sys.modules}) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
