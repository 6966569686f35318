"""The examples behind the claims on Song's Claims 1 and 2, run in floating point."""

from dataclasses import dataclass

import numpy as np
import pytest

from powerproof.claims._song.samples import Sample
from powerproof.claims.local_minimum.instance import AMPLITUDES, TRAPPED, TRUE_LABELS, fitting
from powerproof.claims.stationary_inclusion.trained import kkt_errors
from powerproof.numerics import sum_rate
from powerproof.numerics.networks import Network, SmoothLeakyRelu, Unsupervised
from powerproof.numerics.networks.projected import projected_descent


@dataclass(frozen=True)
class SemiSupervised(Unsupervised):
    """Minus (14), with both samples labelled."""

    strength: float

    def of_powers(self, powers):
        return super().of_powers(powers) + self.strength * ((powers - TRUE_LABELS) ** 2).sum((1, 2))

    def power_gradient(self, powers):
        return super().power_gradient(powers) + 2 * self.strength * (powers - TRUE_LABELS)


def descent_from_the_trap(strength):
    objective = SemiSupervised(Network(), AMPLITUDES, strength)
    weights = projected_descent(objective, fitting(AMPLITUDES, TRAPPED)[None], 1500)
    return objective.powers([weights])[0]


def test_at_the_papers_strength_descent_on_14_ends_in_a_worse_trap():
    end = descent_from_the_trap(1)
    assert end == pytest.approx(np.array([[0.366, 0], [1, 0]]), abs=5e-4)
    assert sum_rate(AMPLITUDES[0] ** 2, end[0].clip(0, 1)) == pytest.approx(0.45, abs=5e-3)


def test_at_a_strength_of_5_descent_on_14_leaves_the_trap():
    assert descent_from_the_trap(5) == pytest.approx(TRUE_LABELS, abs=1e-6)


@pytest.mark.parametrize(("beta", "scale"), [(0.25, 2), (2, 2), (0.25, 0.3)])
def test_the_kkt_bound_holds_where_strong_gains_magnify_rounding(beta, scale):
    gains = np.array([[[0.10879, 340.74], [225.19, 1.1765]]])
    sample = Sample(gains, (4, 2, 4, 2, 2), SmoothLeakyRelu(0.1015625, beta), scale, 3065)
    comparisons = kkt_errors(sample)
    assert comparisons
    assert all(each.value <= each.limit + each.tolerance for each in comparisons)
