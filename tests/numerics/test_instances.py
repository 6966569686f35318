import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics.instances import instances


def test_per_user_values_broadcast_against_samples_and_users():
    batch = instances(np.ones((3, 2, 2), dtype=int), noise=[1, 2], p_max=[[1], [2], [0]])
    assert (batch.samples, batch.users, batch.single) == (3, 2, False)
    assert batch.gains.dtype == np.float64
    assert batch.noise.tolist() == [[1, 2]] * 3
    assert batch.p_max.tolist() == [[1, 1], [2, 2], [0, 0]]
    assert batch.weights.tolist() == [[1, 1]] * 3


def test_a_single_matrix_is_returned_as_given():
    batch = instances([[0.0]])
    assert batch.gains.shape == (1, 1, 1)
    assert batch.as_given(np.array([7])) == 7


def test_a_float_batch_is_not_copied():
    gains = np.ones((2, 2, 2))
    assert np.shares_memory(instances(gains).gains, gains)


@pytest.mark.parametrize("shape", [(), (2,), (2, 3), (0, 0), (4, 2, 3), (1, 1, 2, 2)])
def test_other_shapes_are_refused(shape):
    with pytest.raises(InputError, match=r"must have shape \(K, K\) or \(N, K, K\)"):
        instances(np.ones(shape))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e-300])
def test_the_first_bad_sample_is_named(bad):
    gains = np.ones((4, 2, 2))
    gains[2:, 1, 0] = bad
    with pytest.raises(InputError, match=f"gains must be .* non-negative, but sample 2 has {bad}"):
        instances(gains)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"noise": 0}, "noise must be finite and positive"),
        ({"p_max": -1}, "p_max must be finite and non-negative"),
        ({"weights": [1, 2, 3]}, r"weights has shape \(3,\)"),
        ({"noise": "loud"}, "noise must be a rectangular array of real numbers"),
        ({"gains": [[1, 2], [3]]}, "gains must be a rectangular array"),
        ({"gains": [[1j]]}, r"the gains are abs\(h\)\*\*2"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        instances(**{"gains": np.eye(2), **arguments})
