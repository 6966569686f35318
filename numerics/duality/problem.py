"""Eisen's problem (1), as a user states it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.duality.actions import ActionSet
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats

RELATIVE_PROBE = 1e-4
"""The step of the finite differences on g0 and g, as a fraction of the size of x."""


class NotFinite(InputError):
    """One of the problem's functions was called outside its domain."""


def _no_constraints(x: Array) -> Array:
    return x[:0]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Maximise g0(x) subject to x <= E f(p(h), h), g(x) >= 0, x in X and 0 <= p(h) <= p_max.

    The policy p turns a random channel state h into powers, and E is the mean over h. g0 and g are
    concave, and g0 does not decrease. All three functions may be black boxes.

    Attributes:
        sample: Takes a numpy generator and n, and returns n channel states on the first axis.
        performance: f. It takes a batch of powers and of states, and returns a row for each.
        utility, constraints: g0 and g. Each takes one vector x.
        actions, p_max: The number of powers that the policy sets, and the limit on each.
        x_min, x_max: The ends of the box X. Equal ends state the constraint E f_i >= x_min[i].
        local: Whether action i sees only h[:, i].
        levels: The only values that a power may take. `on_off=True` means 0 and p_max.
        total_power: A limit on the sum of the powers in every slot.
        best_response: An optional global solver, which gives the dual bound. It takes the prices
            and a batch of states. It returns powers, and for each state a number that
            prices . f(p, h) cannot exceed for any allowed p. See `best_interference_powers`.

    One link, whose mean power may be at most 1:

    >>> problem = Problem(
    ...     sample=lambda rng, n: rng.exponential(size=(n, 1)),
    ...     performance=lambda p, h: (log1p(h * p), -p),
    ...     utility=lambda x: x[0],
    ...     x_min=[0, -1],
    ...     x_max=[10, -1],
    ...     actions=1,
    ...     p_max=10,
    ... )
    """

    sample: Callable[[np.random.Generator, int], ArrayLike]
    """(rng, n) -> n channel states, on the first axis."""
    performance: Callable[[Array, Array], Any]
    """f: (p, h) -> an (n, u) array, or a tuple of (n,) and (n, k) arrays to set side by side."""
    utility: Callable[[Array], Any]
    """g0: one vector x -> a number."""
    actions: int
    """m, the number of resources that the policy sets."""
    p_max: float
    constraints: Callable[[Array], Any] = _no_constraints
    """g: one vector x -> a vector that must be non-negative."""
    x_min: ArrayLike = -math.inf
    x_max: ArrayLike = math.inf
    """X is this box. Equal ends state a plain constraint E f_i >= x_min[i]."""
    local: bool = False
    """Whether action i sees only h[:, i], through a network of its own."""
    levels: ArrayLike | None = None
    on_off: bool = False
    total_power: float | None = None
    best_response: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None
    """(prices, h) -> powers, and for each sample a global upper bound on prices . f(p, h).

    The learner never calls it. It gives the dual bound and the evidence of infeasibility.
    """
    settings: dict[str, Any] = field(default_factory=dict)
    """JSON values that identify the problem, so that a checkpoint of another one is refused."""

    def __post_init__(self) -> None:
        _ = self.allowed

    @cached_property
    def allowed(self) -> ActionSet:
        if self.on_off and self.levels is not None:
            raise InputError("give levels or on_off, not both")
        levels = [0, self.p_max] if self.on_off and self.p_max > 0 else self.levels
        try:
            rising = None if levels is None else np.unique(np.asarray(levels, dtype=float))
        except (TypeError, ValueError):
            raise InputError(f"levels must be a list of numbers, not {levels!r}") from None
        return ActionSet(
            self.actions,
            float(self.p_max),
            None if rising is None else tuple(rising.tolist()),
            None if self.total_power is None else float(self.total_power),
        )

    def numbers_per_channel(self) -> int:
        """The size of one state and its powers: a measure of what one evaluation of f costs."""
        return self.actions + self.draw(np.random.default_rng(0), 2).size // 2

    def draw(self, rng: np.random.Generator, n: int) -> Floats:
        drawn = np.asarray(self.sample(rng, n))
        if np.iscomplexobj(drawn):
            raise InputError("channel states must be real; for complex h, return abs(h)**2")
        if drawn.shape[:1] != (n,):
            raise InputError(f"sample(rng, {n}) must return {n} rows, not shape {drawn.shape}")
        if self.local and drawn.shape[1:2] != (self.actions,):
            raise InputError(
                f"a local policy needs channel states of shape (n, {self.actions}, ...), "
                f"not {drawn.shape}"
            )
        return _finite("sample", drawn)

    def f(self, p: Floats, h: Floats) -> Floats:
        """The performance of each sample, as one (n, u) array."""
        return _finite("performance", np.concatenate(columns(self.performance(p, h), len(h)), 1))

    def respond(self, prices: Floats, h: Floats) -> tuple[Floats, Floats]:
        """What `best_response` returns, checked."""
        assert self.best_response is not None
        answer = self.best_response(prices, h)
        shapes = ((len(h), self.actions), (len(h),))
        if not isinstance(answer, tuple | list) or tuple(map(np.shape, answer)) != shapes:
            raise InputError(
                f"best_response must return powers of shape {shapes[0]} and bounds of shape "
                f"{shapes[1]}"
            )
        return _finite("best_response", answer[0]), _finite("best_response", answer[1])

    def g(self, x: Floats) -> Floats:
        return _finite("constraints", np.ravel(self.constraints(x)))

    def g0(self, x: Floats) -> float:
        value = _finite("utility", self.utility(x))
        if value.size != 1:
            raise InputError(f"utility must return one number, not shape {value.shape}")
        return float(value.item())

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """The ends of X, one pair for each component of f."""
        h = self.draw(np.random.default_rng(0), 2)
        powers = self.allowed.round_down(np.full((2, self.actions), self.p_max / 2))
        size = self.f(self.allowed.fit(powers), h).shape[1]
        try:
            low, high = (
                np.broadcast_to(np.asarray(end, dtype=float), size)
                for end in (self.x_min, self.x_max)
            )
        except ValueError:
            raise InputError(
                f"x_min and x_max must each be one number or {size}, one for each component of f"
            ) from None
        if not np.all((low <= high) & (low < math.inf) & (high > -math.inf)):
            raise InputError("the set X is empty: x_min must not exceed x_max")
        return low, high

    def slopes(
        self, x: Floats, scale: Floats, relative_probe: float = RELATIVE_PROBE
    ) -> tuple[Floats, Floats]:
        """First and second partial derivatives by finite differences, which stay inside X.

        Row 0 is for g0 and the others for g. A component that X fixes gets zeros.
        """
        low, high = self.box
        free = np.flatnonzero(low < high)
        size = np.maximum(np.abs(x), 1e-2 * scale)[free]
        probe = np.minimum(relative_probe * size, (high - low)[free] / 2)
        centre = x.copy()
        centre[free] = np.clip(x[free], low[free] + probe, high[free] - probe)
        shifts = np.eye(len(x))[free] * probe[:, None]
        points = np.clip(np.vstack([centre, centre + shifts, centre - shifts]), low, high)
        values = np.vstack(
            [
                _finite("utility", [self.utility(point) for point in points]).reshape(1, -1),
                _finite("constraints", [self.constraints(point) for point in points])
                .reshape(len(points), -1)
                .T,
            ]
        )
        middle, ahead, behind = np.split(values, [1, 1 + len(free)], axis=1)
        first, second = np.zeros((2, len(values), len(x)))
        first[:, free] = (ahead - behind) / (2 * probe)
        second[:, free] = (ahead - 2 * middle + behind) / probe**2
        return first, second


def columns(performance: Any, samples: int) -> list[Array]:
    """What `performance` returned, as arrays or tensors of shape (samples, k)."""
    parts = performance if isinstance(performance, tuple) else (performance,)
    arrays = [part if hasattr(part, "shape") else np.asarray(part) for part in parts]
    for array in arrays:
        if array.ndim not in (1, 2) or array.shape[0] != samples:
            raise InputError(
                f"performance must return one row for each of the {samples} samples, "
                f"not shape {tuple(array.shape)}"
            )
    return [array.reshape(samples, -1) for array in arrays]


def _finite(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    if not np.isfinite(array).all():
        hint = "; keep X inside its domain" if name in ("utility", "constraints") else ""
        raise NotFinite(f"the problem's {name} returned a value that is not finite{hint}")
    return array
