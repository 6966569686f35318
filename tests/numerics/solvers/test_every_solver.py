"""What all solvers owe their users, whatever the units, zeros or memory layout of the input."""

import numpy as np
import pytest
from hypothesis import given

from powerproof.errors import InputError
from powerproof.numerics import rayleigh, solvers, sum_rate
from powerproof.numerics.strategies import problems

NAMES = [
    "optimum",
    "wmmse",
    "multistart_wmmse",
    "full_power",
    "strongest_link",
    "greedy",
    "exhaustive_on_off",
    "fplinq",
]


@pytest.fixture(params=NAMES)
def solve(request):
    return getattr(solvers, request.param)


@given(problems())
def test_all_are_feasible_scored_by_the_rate_formula_and_below_the_bound(problem):
    parts = problem.gains, problem.noise, problem.p_max, problem.weights
    best = solvers.optimum(*parts)
    assert best.converged
    for name in NAMES:
        result = getattr(solvers, name)(*parts)
        assert np.all((result.powers >= 0) & (result.powers <= problem.p_max))
        scored = sum_rate(problem.gains, result.powers, problem.noise, problem.weights)
        assert result.rate == pytest.approx(scored, rel=1e-12)
        assert result.rate <= best.upper


def test_gains_are_powers_with_the_receiver_first():
    assert solvers.full_power([[4, 1], [0.25, 9]], p_max=[1, 0.25]).rate == pytest.approx(3.555816)


def test_units_do_not_matter(solve):
    gains = 10 * rayleigh(5, 40, seed=0)
    plain, louder, fainter = solve(gains), solve(gains / 10, p_max=10), solve(gains * 1e-13, 1e-13)
    assert louder.rate == pytest.approx(plain.rate, rel=1e-9)
    assert fainter.rate == pytest.approx(plain.rate, rel=1e-9)
    assert louder.powers == pytest.approx(10 * plain.powers, abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "rate"),
    [
        ({"gains": np.diag([1, 0])}, 1),
        ({"gains": np.zeros((3, 3))}, 0),
        ({"gains": [[0, 1], [1, 0]]}, 0),
        ({"gains": [[3, 0], [1, 7]], "weights": [1, 0]}, 2),
        ({"gains": [[3, 1], [1, 7]], "p_max": [0, 1]}, 3),
        ({"gains": np.ones((2, 2)), "weights": 0}, 0),
        ({"gains": np.ones((2, 2)), "p_max": 0}, 0),
    ],
)
def test_zeros_give_the_right_finite_answer(solve, arguments, rate):
    result = solve(**arguments)
    assert np.isfinite(result.powers).all()
    assert result.rate == pytest.approx(rate)
    assert getattr(result, "converged", True)
    assert rate <= getattr(result, "upper", rate) <= rate * 1.01


def test_memory_layout_and_precision_do_not_matter(solve):
    gains = rayleigh(4, 9, seed=0).astype(np.float32).astype(float)
    expected = solve(gains).powers
    frozen = gains.copy()
    frozen.flags.writeable = False
    strided = np.repeat(gains, 2, axis=0)[::2]
    for same in np.asfortranarray(gains), gains.astype(np.float32), frozen, strided:
        assert np.array_equal(solve(same).powers, expected)
    assert solve(gains[:0]).powers.shape == (0, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gains": [np.eye(2), np.full((2, 2), np.nan)]}, "sample 1"),
        ({"gains": [np.eye(2), np.eye(2) * 1e31]}, "sample 1 has 1e.31; check the units"),
        ({"gains": np.eye(2) * 1e300, "p_max": 1e300}, "check the units"),
        ({"gains": np.eye(2) * 1e-300, "noise": 1e-300}, "noise must be at least"),
        ({"gains": np.eye(2), "weights": 1e300}, "weights must be at most"),
    ],
)
def test_numbers_that_doubles_cannot_carry_are_refused(solve, arguments, message):
    with pytest.raises(InputError, match=message):
        solve(**arguments)
