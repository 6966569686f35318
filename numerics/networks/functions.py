"""What a network needs beyond arithmetic, for each kind of number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from powerproof.numerics.formulas import Array


@dataclass(frozen=True)
class Functions:
    """The elementwise functions that a network needs, and the root of pi, for one kind of number.

    `NUMPY` is for floats. `Functions.from_scalars` makes them for sympy or for the engine's terms.
    Pass them as in `Network(functions=NUMPY)`.
    """

    exp: Callable[[Array], Array]
    erf: Callable[[Array], Array]
    log1p: Callable[[Array], Array]
    logistic: Callable[[Array], Array]
    root_pi: Any

    @classmethod
    def from_scalars(
        cls,
        *,
        exp: Callable[[Any], Any],
        erf: Callable[[Any], Any],
        log1p: Callable[[Any], Any],
        root_pi: Any,
    ) -> "Functions":
        """For object arrays of exact numbers, which cannot overflow."""
        scalars = (exp, erf, log1p, lambda x: 1 / (1 + exp(-x)))
        each_exp, each_erf, each_log1p, logistic = (np.frompyfunc(f, 1, 1) for f in scalars)
        return cls(each_exp, each_erf, each_log1p, logistic, root_pi)


NUMPY = Functions(np.exp, special.erf, np.log1p, special.expit, math.sqrt(math.pi))


def torch_functions() -> Functions:
    import torch

    return Functions(torch.exp, torch.erf, torch.log1p, torch.sigmoid, NUMPY.root_pi)
