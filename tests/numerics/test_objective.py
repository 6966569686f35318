import json
import math

import numpy as np
import pytest
import torch

from powerproof.errors import InputError
from powerproof.numerics import Objective, optimum

GAINS, POWERS, WEIGHTS = np.array([[12.0, 1], [0, 30]]), np.ones(2), np.array([3.0, 0.5])
# The SINRs are 6 and 30. Capped at 14 and halved, they give the rates 2 and 3.
MODEL = {"snr_gap": 2, "sinr_cap": 14}
VALUES = [
    (Objective(**MODEL), 7.5),
    (Objective("max-min", **MODEL), 1.5),
    (Objective("proportional-fair", **MODEL), 3 * math.log(2) + 0.5 * math.log(3)),
    (Objective("energy-efficiency", circuit_power=1, inefficiency=2, **MODEL), 1.5),
]


@pytest.mark.parametrize(("objective", "value"), VALUES)
def test_arrays_and_tensors_give_the_value_worked_by_hand(objective, value):
    assert objective.value(GAINS, POWERS, 1, WEIGHTS) == pytest.approx(value)
    gains, weights = torch.tensor(GAINS), torch.tensor(WEIGHTS)
    powers = torch.tensor(POWERS, requires_grad=True)
    assert objective.value(gains, powers, 1, weights, xp=torch).item() == pytest.approx(value)
    assert torch.autograd.gradcheck(
        lambda p: objective.value(gains, p, 1, weights, xp=torch), powers
    )


def test_a_silent_user_spoils_proportional_fairness_only_if_it_has_weight():
    fair, powers = Objective("proportional-fair"), np.array([0.0, 0.1])
    assert fair.value(GAINS, powers) == -np.inf
    assert fair.value(GAINS, powers, 1, np.array([0, 1])) == pytest.approx(math.log(2))


def test_each_broken_constraint_is_named_with_its_size():
    objective = Objective(min_rate=[4, 0], total_power=1.6, on_off=True, **MODEL)
    missed = objective.violations(GAINS, POWERS, p_max=[1, 0.8])
    expected = {"power limit": 0.25, "total power": 0.25, "on/off": 0.25, "minimum rate": 0.5}
    assert missed == pytest.approx(expected)
    assert not objective.meets(GAINS, POWERS, p_max=[1, 0.8], slack=0.4)
    assert objective.meets(GAINS, POWERS, p_max=[1, 0.8], slack=0.6)
    assert not Objective().meets(GAINS, np.array([np.nan, 0]))


def test_settings_survive_json_and_the_callers_later_edits():
    rates = np.array([[1.0, 2], [3, 4]])
    objective = Objective("max-min", min_rate=rates, on_off=True, bandwidth=5e6)
    rates[0] = 9
    assert Objective(**json.loads(json.dumps(objective.settings()))) == objective != Objective()
    assert objective.for_samples(slice(1)).min_rate.tolist() == [[1, 2]]
    assert Objective(min_rate=0).is_plain


def test_a_bandwidth_shows_the_value_of_rates_in_bits_per_second():
    for objective, value in VALUES:
        wide = Objective(**objective.settings(), bandwidth=1e6)
        expected = objective.value_of_rates(1e6 * np.array([2, 3]), POWERS, WEIGHTS)
        assert wide.shown(value, WEIGHTS.sum()) == pytest.approx(expected)
        assert "Hz" in objective.unit
        assert "Hz" not in wide.unit


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"objective": "maxmin"}, "Did you mean max-min"),
        ({"objective": "energy-efficiency"}, "needs a circuit power"),
        ({"objective": "energy-efficiency", "circuit_power": 0}, "circuit_power must be"),
        ({"circuit_power": 1}, "apply to energy-efficiency"),
        ({"min_rate": [1, np.nan]}, "min_rate must be"),
        ({"min_rate": [1, 2, 3]}, "does not fit"),
        ({"total_power": [1, 2]}, "one number"),
        ({"total_power": -1}, "total_power must be"),
        ({"snr_gap": 0}, "snr_gap must be"),
        ({"snr_gap": 1e-30, "objective": "max-min"}, "check the units"),
        ({"sinr_cap": np.nan}, "sinr_cap must be"),
        ({"on_off": "no"}, "True or False"),
        ({"on_off": np.array([1, 0])}, "True or False"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        optimum(GAINS, **settings)
