import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from powerproof.claims.experiments import exhibits, judging
from powerproof.claims.experiments.protocol import (
    BOUNDS,
    CONFIDENCE,
    SEEDS_FOR_A_FIGURE,
    STRONG_5,
    STRONG_10,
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
SPREAD = np.tile([0.3, -0.3, 0.2, -0.2], 9)
JITTER = np.tile([0.002, -0.002, 0.001, -0.001], 9)


def invented(rate, shape=FLAT, soft=1.0):
    rate, seeds = rate + JITTER, len(JITTER)
    return Outcome(
        rate=rate,
        rates={"rounded": rate, "soft": soft + JITTER},
        solvers=dict.fromkeys(("wmmse", "strongest_link", "optimum", "upper"), np.full(seeds, 2.0)),
        label_rate=np.full(seeds, 2.0),
        steps=np.array([100.0, 200, 300, 400]),
        curves=np.outer(rate, shape),
        soft_curves=np.outer(rate, shape),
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
        (FULL, 1.70, RISING, "contradicted"),
        (Run(), 1.00, FLAT, "undecided"),
    ],
)
def test_only_a_full_run_contradicts_a_level(verdict, run, rate, shape, expected):
    assert verdict(judging.reaches(run, SSL, 1.78), {SSL: invented(rate, shape)}) == expected


def test_the_confidence_corrects_for_every_bound_that_is_tested():
    claims = catalogue.select(["experiments"])
    parts = [part for claim in claims for part in claim.statements(FULL).values()]
    assert sum(math.isfinite(p.low) + math.isfinite(p.high) for p in parts) == BOUNDS
    assert {part.confidence for part in parts} == {CONFIDENCE}
    assert BOUNDS * (1 - CONFIDENCE) / 2 < 0.05
    assert min(part.samples for part in parts) > SEEDS_FOR_A_FIGURE


def test_a_wrong_prediction_stays_on_record_and_runs_are_held_to_what_was_found():
    expect = judging.Predicted("supported", found="contradicted")
    assert (expect.verdict, expect(FULL)) == ("supported", ("contradicted",))
    assert "supported" not in expect(Run(full=True, seed=1))
    assert "contradicted" not in expect(Run())


def test_the_report_tells_of_each_wrong_prediction():
    for claim in catalogue.select(["experiments"]):
        if isinstance(claim.expect, judging.Predicted) and claim.expect.found:
            told = f"We predicted {claim.expect.verdict} and found {claim.expect.found}"
            assert told in claim.reading, claim.id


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
    ours = [invented(1.8, soft=1.8), invented(1.8), invented(1.73), invented(1.5)]
    monkeypatch.setattr(exhibits, "outcome", lambda plan, arm: ours[arms.index(arm)])
    table = exhibits.beside_published(Plan(full=True), "Table", dict.fromkeys(arms, 1.78), "")
    columns = dict(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    assert columns["Level, rounded"] == ("reached", "reached", "too close to call", "not reached")
    assert columns["Level, soft"] == ("reached", *["not reached"] * 3)


def test_every_size_of_table_i_gets_the_same_number_of_epochs():
    plan = Plan(full=True)
    epochs = {(arm.scenario.users, plan.steps(arm) * 200 / arm.labelled) for arm in TABLE_I}
    assert epochs == {(10, 100), (20, 40)}


def test_the_full_plan_has_the_papers_sizes_and_the_small_one_says_that_it_is_small():
    plan = Plan(full=True)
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


def test_a_study_scores_on_test_channels_and_is_then_cached(tmp_path):
    plan, arm = TinyPlan(full=True, max_steps=16), Arm(STRONG_5, "ssl", "high", 100)
    runners = [Runner(cache=Cache(tmp_path)) for _ in range(3)]
    first, again = (Study(plan, runner).outcomes([arm])[arm] for runner in runners[:2])

    np.testing.assert_array_equal(first.rate, first.rates["rounded"])
    assert (first.rates["soft"] != first.rate).all()
    assert len(set(first.rate)) == 3
    assert (first.rate <= first.solvers["upper"]).all()
    best = optimum(Draw(STRONG_5, "test", 1001, 50).gains()).rate.mean()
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
