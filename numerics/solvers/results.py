"""What the solvers return. For one (K, K) matrix the sample axis N is absent from every field."""

from dataclasses import dataclass
from typing import Any

from powerproof.numerics.instances import Floats


@dataclass(frozen=True)
class Allocation:
    """What a solver returns: the `powers`, and their weighted sum `rate` in bit/s/Hz.

    Their shapes are (N, K) and (N,) for a batch, or (K,) and one number for a single channel.
    """

    powers: Floats
    """(N, K), in the units of `p_max`."""
    rate: Any
    """(N,) weighted sum rate of `powers`, in bit/s/Hz."""


@dataclass(frozen=True)
class Stationary(Allocation):
    """What `wmmse` returns: an `Allocation`, with two more values for each channel.

    `converged` says whether the powers are stationary to within the tolerance, and `iterations` is
    the number of steps taken.
    """

    converged: Any
    """(N,) whether the stationarity residual at `powers` is within the tolerance."""
    iterations: Any
    """(N,) steps taken."""


@dataclass(frozen=True)
class Optimum(Allocation):
    """What `optimum` returns: an `Allocation`, with three more values for each channel.

    No feasible powers have a rate above `upper`, even if the search did not finish. `converged`
    says whether `upper - rate` is within the tolerance, and `iterations` counts the boxes examined.
    """

    upper: Any
    """(N,) a bound that no feasible powers exceed, whether or not the search finished."""
    converged: Any
    """(N,) whether `upper - rate` is within the tolerance."""
    iterations: Any
    """(N,) boxes bounded."""
