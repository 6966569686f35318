import numpy as np
import pytest
from numpy.testing import assert_allclose

from powerproof.errors import InputError
from powerproof.numerics import optimum, rayleigh
from powerproof.numerics.channels import D2D_NOISE, D2D_P_MAX, device_to_device
from powerproof.numerics.learners import DenseNetwork, load_policy, train
from powerproof.numerics.learners.scoring import usable_fractions
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers import maximise

GAINS = 10 * rayleigh(3, 1500, seed=0, cross_amplitude=0.4)
FRESH = 10 * rayleigh(3, 100, seed=1, cross_amplitude=0.4)
LIMITS = np.array([2.0, 3.0, 1.0])
PATH_LOSS = device_to_device(8, 400, seed=0, side=300)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "max-min"},
        {"objective": "proportional-fair", "total_power": 1},
        {"objective": "energy-efficiency", "circuit_power": 1, "inefficiency": 4},
        {"min_rate": [0.5, 1, 0], "snr_gap": 2, "sinr_cap": 30},
        {"on_off": True, "total_power": 3.5},
    ],
    ids=str,
)
def test_a_policy_meets_its_constraints_and_nears_its_optimum(settings, tmp_path):
    small = DenseNetwork(3, [64], "log")
    train("ul", GAINS, p_max=LIMITS, network=small, steps=300, out=tmp_path, **settings)
    policy = load_policy(tmp_path)
    powers, best = policy.powers(FRESH, p_max=LIMITS), optimum(FRESH, p_max=LIMITS, **settings)
    assert np.array_equal(policy.objective.meets(FRESH, powers, p_max=LIMITS), best.feasible)
    ours, most = policy.objective.value(FRESH, powers)[best.feasible], best.value[best.feasible]
    if policy.objective.name == "proportional-fair":
        ours, most = np.exp(ours / 3), np.exp(most / 3)
    assert ours.mean() > 0.85 * most.mean()


@pytest.mark.parametrize("total_power", [None, 1e-3, 15])
def test_any_outputs_are_moved_onto_the_constraints_under_path_loss(total_power):
    objective = Objective("max-min", min_rate=[3, 1, 0, 2, 1, 0.01, 0, 1], total_power=total_power)
    snr, limits = PATH_LOSS * D2D_P_MAX / D2D_NOISE, np.full((400, 8), D2D_P_MAX)
    outputs = np.random.default_rng(0).random((400, 8)) ** 12
    fractions = usable_fractions(objective, snr, limits, outputs)
    met = objective.meets(PATH_LOSS, fractions * limits, D2D_NOISE, limits)
    assert 0 < met.mean() < 1
    assert np.array_equal(met, maximise(objective, PATH_LOSS, D2D_NOISE, limits).feasible)
    assert_allclose(usable_fractions(objective, snr, limits, fractions), fractions, rtol=1e-6)


def test_channels_with_no_solution_are_counted_apart_and_labels_follow_the_objective():
    settings = {"objective": "max-min", "min_rate": 1, "total_power": 4}
    trained = train("sl", GAINS[:200], p_max=LIMITS, steps=2, **settings)
    best = optimum(GAINS[:200], p_max=LIMITS, **settings)
    assert trained.infeasible == (~best.feasible).sum() > 0
    assert best.feasible[trained.held_out].all()
    labelled = np.setdiff1d(np.flatnonzero(best.feasible), trained.held_out)
    assert trained.label_value == pytest.approx(best.value[labelled].mean(), abs=0.01)
    assert trained.curve[-1]["validation_value"] == trained.validation_value


@pytest.mark.parametrize(
    ("method", "settings", "cause"),
    [
        ("ul", {"on_off": True, "min_rate": 1}, "no on/off policy"),
        ("ul", {"min_rate": np.ones((1500, 3))}, "same in every sample"),
        ("ul", {"min_rate": [1, 1]}, "does not fit"),
        ("ul", {"min_rate": 20}, "only 0 of the 1500"),
        ("ul", {"objective": Objective("max-min"), "total_power": 1}, "inside the Objective"),
        ("sl", {"labels": "wmmse", "objective": "max-min"}, "WMMSE does not maximise"),
    ],
)
def test_what_cannot_be_learned_is_refused(method, settings, cause):
    with pytest.raises(InputError, match=cause):
        train(method, GAINS, steps=1, **settings)


def test_inputs_suit_the_channels_unless_the_run_began_with_others(tmp_path):
    def inputs(gains, **options):
        return train("ul", gains, **{"steps": 1} | options).policy.network.inputs

    assert inputs(GAINS) == inputs(rayleigh(5, 200, seed=0, cross_amplitude=10)) == "standard"
    assert inputs(PATH_LOSS, noise=D2D_NOISE) == "links"
    inputs(PATH_LOSS, noise=D2D_NOISE, inputs="standard", out=tmp_path)
    assert inputs(PATH_LOSS, noise=D2D_NOISE, steps=2, out=tmp_path) == "standard"
