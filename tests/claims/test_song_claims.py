"""`powerproof check` runs every claim. These tests ask whether the claims would notice a bug."""

import math
from fractions import Fraction

import numpy as np
import pytest

from powerproof.claims._song.exact import is_kkt, pivots
from powerproof.claims.coverage.song import COVERAGE
from powerproof.claims.label_consistency import datasets, losses
from powerproof.claims.label_consistency.exhibits import floor_in_training
from powerproof.claims.local_minimum import instance as two_users
from powerproof.claims.local_minimum.landscape import OBJECTIVE, landscape
from powerproof.claims.pyramidal_convergence import instance as pyramid
from powerproof.claims.pyramidal_convergence.exhibits import loss_against_bound
from powerproof.numerics import formulas, networks
from powerproof.numerics.networks import kronecker
from powerproof.numerics.solvers import exhaustive_on_off
from powerproof.verify import Run, catalogue, exact
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.kernel.verdicts import HOLDING
from powerproof.verify.methods import gather

SECTIONS = (
    "rates",
    "local_minimum",
    "stationary_inclusion",
    "pyramidal_convergence",
    "label_consistency",
)
RUN = Run(0, False)


def finding(claim_id, part, *, refute_only=False):
    (claim,) = catalogue.resolve(claim_id)
    statement = claim.statements(RUN)[part]
    return judge(statement, gather(statement, RUN.seed, refute_only=refute_only))


def changed(owner, name, change):
    """A bug that passes the real function's result through `change`."""
    real = getattr(owner, name)
    return owner, name, lambda *args, **options: change(real(*args, **options))


TRANSPOSED = changed(formulas, "split_gains", lambda split: (split[0], split[1].mT))
NO_SQUARE = networks.Unsupervised, "gains", property(lambda self: self.amplitudes)
NO_FACTOR_2 = changed(networks.Supervised, "power_gradient", lambda gradient: gradient / 2)
WRONG_SLOPE = changed(networks.Sigmoid, "slope", lambda slope: 2 * slope)
WRONG_VALUE = changed(networks.SmoothLeakyRelu, "value", lambda value: 2 * value)
WRONG_SIGN = changed(formulas, "rate_gradient", lambda gradient: -gradient)
ROWS_FOR_COLUMNS = kronecker, "vec", lambda matrix: matrix.reshape(-1)


@pytest.mark.parametrize(
    ("bug", "claim_id", "part"),
    [
        (TRANSPOSED, "rates.model", "on symbols"),
        (TRANSPOSED, "rates.gradient_on_numbers", ""),
        (NO_SQUARE, "stationary_inclusion.inclusion_on_networks", ""),
        (
            NO_FACTOR_2,
            "label_consistency.lemma_4",
            "cross-check: on symbols: (54), differentiated by sympy",
        ),
        (NO_FACTOR_2, "label_consistency.lemma_4", "cross-check: against autograd"),
        (WRONG_SLOPE, "pyramidal_convergence.lemma_1", "cross-check: against autograd"),
        (
            WRONG_VALUE,
            "pyramidal_convergence.activation",
            "cross-check: the coded slope is its derivative",
        ),
        (WRONG_SIGN, "rates.scaling_up_helps", "scaling: cross-check: the slope"),
        (TRANSPOSED, "rates.positive_fixed_points_are_kkt", "the step in the code"),
        (WRONG_SIGN, "local_minimum.family_on_numbers", ""),
        (ROWS_FOR_COLUMNS, "pyramidal_convergence.lemma_1", "cross-check: against autograd"),
    ],
)
def test_a_bug_in_the_numerics_breaks_a_claim(bug, claim_id, part, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(*bug)
        assert finding(claim_id, part, refute_only=True).catches_fault
    assert finding(claim_id, part).verdict in HOLDING


def test_the_coverage_table_names_every_claim_and_no_other():
    listed = {name for item in COVERAGE for name in item.claims}
    ours = {claim.id for section in SECTIONS for claim in catalogue.resolve(section)}
    measured = {claim.id for claim in catalogue.resolve("experiments")}
    assert ours <= listed <= ours | measured


def test_the_two_minima_of_claim_1():
    best, trapped = (
        two_users.fitting(two_users.AMPLITUDES, outputs)
        for outputs in (two_users.TRUE_LABELS, two_users.TRAPPED)
    )
    assert pytest.approx(np.array([[3, 20, 20, 3], [0, 0, 0, 0]])) == trapped.T * 409
    assert OBJECTIVE.loss([trapped]) == pytest.approx(-math.log(10))
    assert OBJECTIVE.loss([best]) == pytest.approx(-math.log(25))


def test_the_pyramids_labels_are_optimal():
    assert exhaustive_on_off(pyramid.AMPLITUDES**2).powers.tolist() == pyramid.LABELS.tolist()


def test_the_unrolled_run_is_the_run_in_torch():
    losses_in_torch = networks.train(pyramid.IN_FLOATS, pyramid.start(pyramid.SCALES), 1.6e-8, 2)
    last = pyramid.supervised_run(Fraction("1.6e-8"), 2)[0][-1]
    assert truth_at(abs(last - Fraction(losses_in_torch.losses[-1])) < 1e-12, {})


def test_the_one_step_ratios_of_the_counterexample_to_claim_4():
    weights = [np.outer([1, 0, 0, 0], [1, 0]) * exact("1/2"), np.zeros((2, 2), int)]
    weights.append(np.diag(exact([1, "1/2"])))
    eta = exact("1/10")
    for objective, ratio in [
        (datasets.CONSISTENT, 1 - eta / 2 + eta**2 / 16),
        (datasets.CLASHING, 1 - 5 * eta / 8 + 17 * eta**2 / 64),
    ]:
        assert truth_at(losses.one_step_ratio(objective, weights, eta) == ratio, {})


@pytest.mark.parametrize(
    ("powers", "expected"),
    [([1, 0], True), ([0, 1], True), ([0, 0], False), (["1/2", 0], False), ([1, 1], False)],
)
def test_kkt_points_under_strong_interference(powers, expected):
    assert truth_at(is_kkt(exact([[1, 100], [100, 4]]), exact(powers)), {}) is expected


def test_pivots_are_ratios_of_leading_minors():
    found = pivots(np.array([[4, 2, 2], [2, 2, 3], [2, 3, 1]]) * Fraction(1))
    assert found == [4, 1, -4]


def test_the_landscape_shows_the_optimum_and_the_trap():
    rates, basins = (plot.field for plot in landscape(RUN))
    assert np.argmax(rates.z) == rates.z.size - len(rates.x)
    assert rates.z.max() == pytest.approx(math.log(25))
    assert basins.categories[basins.z[-1, 0]].startswith("global optimum")
    assert basins.categories[basins.z[-1, -1]].startswith("user 1 always")
    assert np.mean(basins.z == len(basins.categories) - 1) < 0.02


def test_the_plotted_losses_stay_under_their_bounds():
    cautious, bold, table = loss_against_bound(RUN)
    for loss, bound in (cautious.series, bold.series):
        assert np.all(loss.y <= bound.y)
    assert 100 < min(float(row[-1]) for row in table.rows) < 300


def test_the_plotted_clash_ends_on_its_floor():
    (plot,) = floor_in_training(RUN)
    consistent, clashing, floor, _ = plot.series
    assert consistent.y[-1] < 1e-3
    assert floor.y[0] == 1 <= clashing.y[-1] < 1.001
