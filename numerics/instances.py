"""Validated power-control instances: the one place where numeric input is checked."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof.errors import InputError

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Instances:
    """N problems with K users. Per-user arrays may be read-only broadcast views."""

    gains: Floats
    """(N, K, K) power gains, receiver first."""
    noise: Floats
    p_max: Floats
    weights: Floats
    single: bool
    """Whether the caller gave one (K, K) matrix."""

    @property
    def samples(self) -> int:
        return len(self.gains)

    @property
    def users(self) -> int:
        return int(self.gains.shape[-1])

    def as_given(self, per_sample: NDArray[Any]) -> Any:
        """Drop the sample axis again if the caller gave none."""
        return per_sample[0] if self.single else per_sample


def instances(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    keep_float32: bool = False,
) -> Instances:
    """`keep_float32` spares a copy of such gains, for callers that widen them chunk by chunk."""
    spared = keep_float32 and isinstance(gains, np.ndarray) and gains.dtype == np.float32
    matrices = np.asarray(gains) if spared else real_array("gains", gains)
    single = matrices.ndim == 2
    if matrices.ndim not in (2, 3) or not matrices.shape[-2] == matrices.shape[-1] > 0:
        raise InputError(f"gains must have shape (K, K) or (N, K, K), not {matrices.shape}")
    batch = matrices[None] if single else matrices
    require_valid("gains", batch)
    shape = batch.shape[:2]
    return Instances(
        batch,
        per_user("noise", noise, shape, positive=True),
        per_user("p_max", p_max, shape),
        per_user("weights", weights, shape),
        single,
    )


def per_user(
    name: str, values: ArrayLike, shape: tuple[int, ...], *, positive: bool = False
) -> Floats:
    """Broadcast finite, non-negative `values` against (N, K)."""
    array = real_array(name, values)
    try:
        broadcast = np.broadcast_to(array, shape)
    except ValueError:
        raise InputError(
            f"{name} has shape {array.shape}, which does not fit {shape[0]} samples "
            f"of {shape[1]} users"
        ) from None
    if array.ndim or not 0 < float(array) < np.inf:
        require_valid(name, broadcast, positive=positive)
    return broadcast


def require_valid(name: str, batch: Floats, *, positive: bool = False) -> None:
    """Refuse NaN, infinite and negative entries, naming the first sample that has one."""

    def valid(low: Any, high: Any) -> Any:
        return ((low > 0) if positive else (low >= 0)) & (high < np.inf)

    # The extremes need no temporary array, and NaN spreads to both.
    if batch.size == 0 or valid(batch.min(), batch.max()):
        return
    where = np.unravel_index(np.argmin(valid(batch, batch)), batch.shape)
    wanted = "positive" if positive else "non-negative"
    raise InputError(
        f"{name} must be finite and {wanted}, but sample {where[0]} has {batch[where]:g}"
    )


def real_array(name: str, values: ArrayLike) -> Floats:
    """`values` as float64, refusing what a cast would silently change."""
    try:
        array = np.asarray(values)
        if not np.iscomplexobj(array):
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a rectangular array of real numbers") from None
    raise InputError(f"{name} must be real; for complex channels h, the gains are abs(h)**2")
