"""Small random ReLU networks with one input and one output, to cross-check (17)."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from hypothesis import strategies as st

from powerproof.numerics.instances import Floats

Layers: TypeAlias = list[tuple[Floats, Floats]]
"""The weights and the biases of each layer."""


@st.composite
def networks(draw: st.DrawFn, bias_spread: float) -> Layers:
    """One or two hidden layers of up to three units."""
    widths = [1, *draw(st.lists(st.integers(1, 3), min_size=1, max_size=2)), 1]
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    return [
        (rng.normal(0, 3, shape), rng.normal(0, bias_spread, shape[1]))
        for shape in pairwise(widths)
    ]


def before_output(layers: Layers, h: Floats) -> Floats:
    """(17) at each gain in `h`, without its last activation."""
    *hidden, (last_weights, last_bias) = layers
    values = h[:, None]
    for weights, bias in hidden:
        values = np.maximum(0, values @ weights + bias)
    return np.ravel(values @ last_weights + last_bias)
