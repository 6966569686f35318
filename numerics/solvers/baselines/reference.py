"""The WMMSE step in plain arithmetic: the definition that the compiled solver is tested against."""

from collections.abc import Callable

import numpy as np

from powerproof.numerics.formulas import Array, signal_and_interference, split_gains


def wmmse_step(
    gains: Array,
    powers: Array,
    noise: Array = 1,
    p_max: Array = 1,
    weights: Array = 1,
    *,
    minimum: Callable[[Array, Array], Array] = np.minimum,
) -> Array:
    """The powers after one step of WMMSE. The input is not validated.

    With amplitudes h = sqrt(gains) and v = sqrt(powers), signal S, interference and noise I, and
    user weights a, the three updates are

        u_k = h_kk v_k / (S_k + I_k)                         the MMSE receiver
        w_k = 1 / (1 - u_k h_kk v_k) = (S_k + I_k) / I_k     the inverse of its error
        v_k = a_k w_k u_k h_kk / sum_j a_j w_j u_j^2 h_jk^2  clipped to sqrt(p_max)

    The new v_k is a multiple of the old, so the step needs no square root and also runs on object
    arrays of fractions or symbolic terms. Pass their elementwise `minimum`.

    >>> import numpy as np
    >>> wmmse_step(np.array([[1.0, 10], [10, 2]]), np.ones(2)).round(2)
    array([0.38, 1.  ])
    """
    direct, _ = split_gains(gains)
    signal, interference = signal_and_interference(gains, powers, noise)
    price = weights * (signal / (signal + interference)) / interference  # a w u^2
    benefit = weights * direct / interference  # a w u h / v
    cost = (price[..., :, None] * gains).sum(-2)
    if cost.dtype != object:
        # A link of no cost is silent or worthless, and stays or becomes silent.
        cost = np.where(cost > 0, cost, np.inf)
    growth = benefit / cost
    return minimum(powers * growth * growth, p_max)
