"""`powerproof check` reaches the verdicts. These tests guard what it cannot see."""

from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import Phase, find, given, settings

from powerproof.claims.coverage import eisen
from powerproof.claims.duality_gap import counterexamples, exhibits, measured, theorem
from powerproof.claims.duality_gap.instances import (
    arbitrary_instances,
    bounds_hold,
    fading_instances,
)
from powerproof.claims.primal_dual import figure, runs
from powerproof.verify import Run, Table, catalogue, check, claim

INSTANCES = arbitrary_instances() | fading_instances()
QUICK = settings(max_examples=500, phases=[Phase.generate])


def test_the_coverage_names_every_claim_and_no_other():
    claims = {
        c.id for section in ("duality_gap", "primal_dual") for c in catalogue.resolve(section)
    }
    assert {name for item in eisen.COVERAGE for name in item.claims} == claims
    assert all(bool(item.claims) != bool(item.reason) for item in eisen.COVERAGE)
    items = " ".join(item.item for item in eisen.COVERAGE)
    assert [n for n in range(1, 18) if f"({n})" not in items] == []


@given(INSTANCES)
def test_random_instances_meet_the_assumptions(instance):
    problem, x0 = instance.problem, instance.slater_x
    assert sum(problem.masses) == 1
    assert all(min(piece.slope) >= 0 for piece in problem.utility)
    assert all(g(x0) > 0 for g in problem.constraints)
    raised = tuple(x + instance.slater_margin for x in x0)
    # The program is infeasible, and raises, unless the class reaches x0 + s.
    pinned = replace(problem, constraints=(), x_min=raised, x_max=raised)
    assert pinned.time_sharing(instance.policies).value == problem.g0(raised)


@pytest.mark.parametrize("instances", [arbitrary_instances(), fading_instances()])
def test_random_instances_come_within_a_factor_of_the_bound(instances):
    tight = find(
        instances, lambda i: not all(bounds_hold(i, Fraction(1, 3)).values()), settings=QUICK
    )
    assert all(bounds_hold(tight).values())


@pytest.mark.parametrize(
    ("declared", "witness"),
    [
        (counterexamples.lower_bound_mixed_norms, {"x": "3", "x_phi": "3/2", "price_phi": "1"}),
        (counterexamples.lower_bound_original_multiplier, {"price": "1/2", "price_phi": "3/4"}),
    ],
)
def test_the_engine_finds_the_optima_and_multipliers_itself(declared, witness):
    example = replace(declared()["cross-check"], serves="")
    result = check(claim(lambda: example, name="example", expect="refuted"))
    assert result.verdict == "refuted"
    assert witness.items() <= result.witness.items()


def test_the_measured_part_can_fail_and_skips_no_class():
    def outcomes(allowance=Fraction(1)):
        part = theorem.measured_bounds(allowance, Run())
        return [part.test(case) for case in measured.classes(full=False)]

    assert all(outcome == [True] * 3 for outcome in outcomes())
    assert [True, False, False] in outcomes(allowance=Fraction(1, 100))


def test_the_tables_say_where_each_bound_holds():
    tables = [e for e in exhibits.gap_against_bound(Run()) if isinstance(e, Table)]
    assert len(tables) == 3
    assert {tuple(row[-2:]) for table in tables for row in table.rows} == {("holds", "holds")}


def test_runs_that_are_cut_short_do_not_contradict_the_figure():
    run = Run(max_steps=5)
    assert runs.design(run).steps == 5
    assert figure.near_optimal(run=run)["budget 20, sum rate / P*"].measure().unfinished
