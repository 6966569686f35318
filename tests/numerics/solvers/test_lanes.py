import numpy as np
import pytest
from flint import arb, ctx
from numba import njit

from powerproof.numerics.solvers.lanes import WIDTH, column_views, log1p_ratio, workspace


@njit
def fill_in_logarithms(memory):
    signal, interference, result = column_views(memory, 3)
    for row in range(memory.shape[1]):
        result[row] = log1p_ratio(signal[row], interference[row])


def test_the_logarithm_keeps_the_error_bound_that_the_allowance_assumes():
    rng = np.random.default_rng(0)
    memory = workspace(3, 6000 // WIDTH)
    signal, interference, result = memory.reshape(3, -1)
    interference[:] = 2 ** rng.uniform(0, 110, 6000)
    signal[:2000] = 10 ** rng.uniform(-60, 30, 2000)
    # The series converges most slowly for ratios half an octave from a power of two.
    octaves = rng.integers(0, 3, 4000) + rng.uniform(0.41, 0.59, 4000)
    signal[2000:] = interference[2000:] * (2**octaves - 1)
    signal[0] = 0
    fill_in_logarithms(memory)
    assert result[0] == 0
    with ctx.workprec(128):
        for s, i, computed in zip(signal[1:], interference[1:], result[1:], strict=True):
            assert abs(arb(computed) / (arb(s) / arb(i)).log1p() - 1) < 3e-14


def test_lanes_are_not_for_interpreted_code():
    with pytest.raises(TypeError, match="compiled"):
        log1p_ratio(1.0, 1.0)
