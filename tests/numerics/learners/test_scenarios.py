import numpy as np
import pytest

from powerproof.numerics.learners.scenarios import Draw, Scenario

STRONG = Scenario(3, "strong")


@pytest.mark.parametrize(("start", "stop"), [(0, 1), (0, 1000), (700, 2100), (1000, 1001), (5, 5)])
def test_a_piece_of_a_stream_is_the_same_however_it_is_cut(start, stop):
    whole = Draw(STRONG, "labelled", 0, 2500).gains()
    np.testing.assert_array_equal(
        Draw(STRONG, "labelled", 0, stop, start).gains(), whole[start:stop]
    )


def test_no_channel_is_shared_between_purposes_seeds_regimes_or_blocks():
    direct = [
        Draw(scenario, purpose, seed, 2000).gains()[:, 0, 0]
        for scenario in (STRONG, Scenario(3, "weak"))
        for purpose in ("unlabelled", "labelled", "validation", "test")
        for seed in (0, 1)
    ]
    assert len(np.unique(direct)) == np.size(direct)


def test_strong_interference_has_ten_times_the_amplitude():
    mean = (Draw(STRONG, "test", 0, 20_000).samples().amplitudes ** 2).mean(0)
    np.testing.assert_allclose(mean, 100 - 99 * np.eye(3), rtol=0.03)
