"""What the solvers return. For one (K, K) matrix the sample axis N is absent from every field."""

from dataclasses import dataclass
from enum import StrEnum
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


class Status(StrEnum):
    """How the search for one sample's optimum ended. Each member equals its text.

    >>> Status.OPTIMAL == "optimal"
    True
    """

    OPTIMAL = "optimal"
    """The powers are feasible, and their value is within the tolerance of the bound."""
    INFEASIBLE = "infeasible"
    """It is proved that no powers meet the constraints."""
    TIME_LIMIT = "time-limit"
    """Time ran out. The powers are feasible and the bound holds, but the two are far apart."""
    TIME_LIMIT_NO_POINT = "time-limit-no-point"
    """Time ran out before feasible powers were found or ruled out. The bound holds."""
    INTERRUPTED = "interrupted"
    """Ctrl-C came first. The bound holds, and `feasible` says whether the powers are of use."""
    PRECISION_LIMIT = "precision-limit"
    """Rounding, or the memory for the search, keeps the bound above the tolerance. Raise `tol`."""
    BORDERLINE = "borderline"
    """The minimum rates are within rounding of what is possible. Lower them a little."""


@dataclass(frozen=True)
class Optimum(Allocation):
    """What `optimum` returns: an `Allocation`, with more values for each channel.

    `value` is the objective at `powers`, and no feasible powers have a value above `upper`, even if
    the search did not finish. `status` says how it ended. Where `feasible` is false, the powers are
    zero and `value` is -inf. So is `upper` if the channel is infeasible.
    """

    upper: Any
    """(N,) a bound on the objective, whether or not the search finished."""
    converged: Any
    """(N,) whether `upper - value` is within the tolerance: the status is "optimal"."""
    iterations: Any
    """(N,) boxes bounded, or the steps of a solver that needs no boxes."""
    value: Any
    """(N,) the objective at `powers`. For the sum rate it equals `rate`."""
    status: Any
    """(N,) `Status` members, as an array of objects. `status.astype(str)` gives plain text."""
    feasible: Any
    """(N,) whether `powers` meets the constraints."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `optimum`. `partial` is the `Optimum` so far, whose bounds all hold."""

    def __init__(self, partial: Optimum) -> None:
        super().__init__()
        self.partial = partial
