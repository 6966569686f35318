from itertools import combinations

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from powerproof.errors import InputError
from powerproof.numerics import strategies, sum_rate
from powerproof.numerics.instances import instances

KINDS = [
    strategies.weak_channels,
    strategies.strong_channels,
    strategies.sparse_channels,
    strategies.tied_channels,
    strategies.badly_scaled_channels,
    strategies.rayleigh_channels,
]
few = settings(max_examples=15)


def cross_of(gains):
    return gains[~np.eye(len(gains), dtype=bool)]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=5)
@given(data=st.data())
def test_shapes_follow_the_arguments(kind, data):
    assert data.draw(kind(3)).shape == (3, 3)
    batch = instances(data.draw(kind((1, 2), samples=(2, 3))))
    assert batch.users in (1, 2)
    assert batch.samples in (2, 3)


@few
@given(strategies.weak_channels((2, 4)), strategies.strong_channels((2, 4)))
def test_weak_and_strong_compare_cross_with_direct_gains(weak, strong):
    assert cross_of(weak).max() <= np.diag(weak).min()
    assert cross_of(strong).min() >= np.diag(strong).max()


@few
@given(strategies.sparse_channels())
def test_sparse_channels_have_a_zero(gains):
    assert gains.min() == 0


@few
@given(strategies.tied_channels((2, 5)))
def test_tied_channels_have_interchangeable_users(gains):
    def swapped(i, j):
        order = np.arange(len(gains))
        order[[i, j]] = j, i
        return gains[np.ix_(order, order)]

    assert any(np.array_equal(swapped(*pair), gains) for pair in combinations(range(len(gains)), 2))


@few
@given(strategies.problems(strategies.channels(samples=(1, 2))))
def test_problems_are_valid_and_their_powers_feasible(problem):
    instances(problem.gains, problem.noise, problem.p_max, problem.weights)
    assert problem.powers.shape == problem.gains.shape[:2]
    assert np.all((problem.powers >= 0) & (problem.powers <= problem.p_max))


@pytest.mark.parametrize(
    "awkward",
    [
        lambda x: x.gains.max() > 1e9 * x.gains.min() > 0,
        lambda x: np.diag(x.gains).min() == 0,
        lambda x: x.powers.min() == 0 and x.powers.max() > 0,
        lambda x: abs(sum_rate(x.gains, x.powers) - sum_rate(x.gains.T, x.powers)) > 0.1,
    ],
    ids=["wide range", "dead link", "silent user", "transpose shows"],
)
def test_the_search_reaches_awkward_cases(awkward):
    search = settings(max_examples=200, phases=[Phase.generate])
    assert awkward(find(strategies.problems(), awkward, settings=search))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [0, (3, 2)])
def test_an_empty_size_is_refused(kind, size):
    with pytest.raises(InputError, match="users must be at least 1"):
        kind(size)
