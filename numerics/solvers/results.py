"""What the solvers return. For one (K, K) matrix the sample axis N is absent from every field."""

from dataclasses import dataclass
from typing import Any

from powerproof.numerics.instances import Floats


@dataclass(frozen=True)
class Allocation:
    powers: Floats
    """(N, K), in the units of `p_max`."""
    rate: Any
    """(N,) weighted sum rate of `powers`, in bit/s/Hz."""


@dataclass(frozen=True)
class Stationary(Allocation):
    converged: Any
    """(N,) whether the stationarity residual at `powers` is within the tolerance."""
    iterations: Any
    """(N,) steps taken."""


@dataclass(frozen=True)
class Optimum(Allocation):
    upper: Any
    """(N,) a bound that no feasible powers exceed, whether or not the search finished."""
    converged: Any
    """(N,) whether `upper - rate` is within the tolerance."""
    iterations: Any
    """(N,) boxes bounded."""
