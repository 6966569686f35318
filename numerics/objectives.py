"""What the powers are chosen for: an objective, its rate model and its constraints."""

import math
from dataclasses import dataclass, fields, replace
from types import ModuleType
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof.errors import InputError, did_you_mean
from powerproof.numerics.formulas import Array, signal_and_interference
from powerproof.numerics.instances import Floats, per_user, real_array
from powerproof.numerics.rates import NATS_PER_BIT

Name: TypeAlias = Literal["sum-rate", "max-min", "proportional-fair", "energy-efficiency"]
Constraint: TypeAlias = Literal["power limit", "total power", "on/off", "minimum rate"]

TITLES: dict[Name, str] = {
    "sum-rate": "sum rate",
    "max-min": "least rate",
    "proportional-fair": "sum of log rates",
    "energy-efficiency": "energy efficiency",
}
SETTING_RANGE = (1e-30, 1e30)
"""Keeps every product that a solver forms within the range of a double."""
SCHEDULE_ROUNDING = 1e-13
"""An on/off schedule may exceed the total power by this share, so that three 0.1s fit in 0.3."""


@dataclass(frozen=True, eq=False)
class Objective:
    """What to maximise, and under which constraints besides each user's power limit.

    Link k's rate is r_k = log2(1 + min(SINR_k, sinr_cap) / snr_gap), in bit/s/Hz. With weights w
    and powers p, the value of each `name` is:

        sum-rate            the sum of w_k r_k
        max-min             the least w_k r_k
        proportional-fair   the sum of w_k ln r_k, over the users whose weight is not zero
        energy-efficiency   the sum of w_k r_k, over circuit_power + inefficiency * sum(p)

    Args:
        min_rate: Each r_k must be at least this, in bit/s/Hz. It is one number, one for each user,
            or an (N, K) array.
        total_power: The powers of one sample may add up to at most this.
        on_off: Each power must be 0 or the user's limit.
        snr_gap, sinr_cap: Plain ratios, not decibels.
        circuit_power, inefficiency: For energy efficiency, which needs a `circuit_power`.
        bandwidth: In Hz. It changes only `unit` and `shown`; all else stays in bit/s/Hz.

    >>> import numpy as np
    >>> fair = Objective("max-min", total_power=1.5)
    >>> gains, powers = np.array([[6.0, 1], [0, 1]]), np.ones(2)
    >>> print(fair.value(gains, powers).round(6), fair.meets(gains, powers))
    1.0 False
    """

    name: Name = "sum-rate"
    min_rate: Any = None
    total_power: float | None = None
    on_off: bool = False
    snr_gap: float = 1.0
    sinr_cap: float | None = None
    circuit_power: float | None = None
    inefficiency: float = 1.0
    bandwidth: float | None = None

    def __post_init__(self) -> None:
        if self.name not in get_args(Name):
            raise InputError(
                f"objective must be one of {', '.join(TITLES)}, not {self.name!r}."
                + did_you_mean(str(self.name), TITLES)
            )
        if np.ndim(self.on_off) or self.on_off not in (True, False):
            raise InputError(f"on_off must be True or False, not {self.on_off!r}")
        checked: dict[str, Any] = {
            "on_off": bool(self.on_off),
            "min_rate": _minimum_rates(self.min_rate),
            "snr_gap": _number("snr_gap", self.snr_gap),
            "inefficiency": _number("inefficiency", self.inefficiency, or_zero=True),
        }
        for name in "total_power", "sinr_cap", "circuit_power", "bandwidth":
            if (given := getattr(self, name)) is not None:
                checked[name] = _number(name, given, or_zero=name == "total_power")
        for name, setting in checked.items():
            object.__setattr__(self, name, setting)
        if self.name == "energy-efficiency":
            if self.circuit_power is None:
                raise InputError("energy-efficiency needs a circuit power, in the units of p_max")
        elif self.circuit_power is not None or self.inefficiency != 1:
            raise InputError(
                f"a circuit power and an inefficiency apply to energy-efficiency, not {self.name}"
            )

    @classmethod
    def of(cls, objective: "Name | Objective", **settings: Any) -> "Objective":
        """From the keywords of `optimum`, whose `objective` is a name or holds all the settings."""
        if not isinstance(objective, Objective):
            return cls(objective, **settings)
        if given := cls(**settings).settings():
            raise InputError(f"give {min(given)} inside the Objective, not beside it")
        return objective

    def rates(self, gains: Array, powers: Array, noise: Array = 1, *, xp: ModuleType = np) -> Array:
        """Each link's rate r_k. For tensors, pass `xp=torch`. The input is not validated."""
        signal, interference = signal_and_interference(gains, powers, noise)
        sinr = signal / interference
        if self.sinr_cap is not None:
            sinr = xp.clip(sinr, None, self.sinr_cap)
        return xp.log1p(sinr / self.snr_gap) / NATS_PER_BIT

    def value(
        self,
        gains: Array,
        powers: Array,
        noise: Array = 1,
        weights: Array = 1,
        *,
        xp: ModuleType = np,
    ) -> Array:
        """The objective of each sample, whether or not the powers meet the constraints."""
        return self.value_of_rates(self.rates(gains, powers, noise, xp=xp), powers, weights, xp=xp)

    def value_of_rates(
        self, rates: Array, powers: Array, weights: Array = 1, *, xp: ModuleType = np
    ) -> Array:
        """`value`, for rates that are already known. The log of a zero rate is -inf."""
        match self.name:
            case "sum-rate":
                return (weights * rates).sum(-1)
            case "max-min":
                return xp.amin(weights * rates, -1)
            case "proportional-fair":
                with np.errstate(divide="ignore"):
                    # Adding 1 where the weight is zero avoids 0 * log 0.
                    return (weights * xp.log(rates + (weights == 0))).sum(-1)
            case "energy-efficiency":
                consumed = self.circuit_power + self.inefficiency * powers.sum(-1)
                return (weights * rates).sum(-1) / consumed

    def violations(
        self, gains: Floats, powers: Floats, noise: ArrayLike = 1, p_max: ArrayLike = 1
    ) -> dict[Constraint, Floats]:
        """By how much each sample misses each constraint, as a fraction of the limit.

        It is that of the worst user, and 0 where the constraint is met. Only the constraints of
        this objective are listed, and the power limit always is.
        """
        limits = np.broadcast_to(np.asarray(p_max, dtype=np.float64), powers.shape)
        found: dict[Constraint, Floats] = {
            "power limit": _share(np.maximum(powers - limits, -powers), limits).max(-1)
        }
        if self.spendable is not None:
            found["total power"] = _share(powers.sum(-1) - self.spendable, self.spendable)
        if self.on_off:
            found["on/off"] = _share(np.minimum(abs(powers), abs(powers - limits)), limits).max(-1)
        if self.min_rate is not None:
            rates = self.rates(gains, np.maximum(powers, 0), noise)
            found["minimum rate"] = _share(self.min_rate - rates, self.min_rate).max(-1)
        return found

    def meets(
        self,
        gains: Floats,
        powers: Floats,
        noise: ArrayLike = 1,
        p_max: ArrayLike = 1,
        *,
        slack: float = 0,
    ) -> Any:
        """For each sample, whether none of its `violations` exceeds `slack`."""
        missed = self.violations(gains, powers, noise, p_max).values()
        return np.all([amount <= slack for amount in missed], axis=0)

    def minimum_rates(self, shape: tuple[int, ...]) -> Floats:
        """`min_rate` for (N, K) users, or zeros. Refuses one of another shape."""
        if self.min_rate is None:
            return np.broadcast_to(0.0, shape)
        return per_user("min_rate", self.min_rate, shape)

    def for_samples(self, samples: slice | NDArray[Any]) -> "Objective":
        """The objective of part of a batch, which differs if each sample has its own `min_rate`."""
        if np.ndim(self.min_rate) < 2 or len(self.min_rate) == 1:
            return self
        return replace(self, min_rate=self.min_rate[samples])

    @property
    def spendable(self) -> float | None:
        """`total_power`, and with on/off powers a rounding error more."""
        if self.total_power is None:
            return None
        return self.total_power * (1 + SCHEDULE_ROUNDING * self.on_off)

    @property
    def is_plain(self) -> bool:
        """Whether this is the sum rate with no constraint, gap or cap."""
        return self.settings().keys() <= {"bandwidth"}

    @property
    def title(self) -> str:
        """What is maximised, such as "sum rate"."""
        return TITLES[self.name]

    @property
    def rate_unit(self) -> str:
        return "bit/s/Hz" if self.bandwidth is None else "bit/s"

    @property
    def unit(self) -> str:
        """The unit of `shown`. A joule assumes that powers are in watts."""
        if self.name == "energy-efficiency":
            return "bit/J/Hz" if self.bandwidth is None else "bit/J"
        return f"ln({self.rate_unit})" if self.name == "proportional-fair" else self.rate_unit

    @property
    def description(self) -> str:
        """The title and every setting, such as "sum rate, with on/off powers"."""
        parts = []
        if self.min_rate is not None:
            least, most = np.min(self.min_rate), np.max(self.min_rate)
            span = f"{least:g}" if least == most else f"{least:g} to {most:g}"
            parts.append(f"minimum rates of {span} bit/s/Hz")
        if self.total_power is not None:
            parts.append(f"a total power of {self.total_power:g}")
        if self.on_off:
            parts.append("on/off powers")
        if self.snr_gap != 1:
            parts.append(f"an SNR gap of {10 * math.log10(self.snr_gap):.3g} dB")
        if self.sinr_cap is not None:
            parts.append(f"an SINR cap of {10 * math.log10(self.sinr_cap):.3g} dB")
        if self.circuit_power is not None:
            parts.append(f"a circuit power of {self.circuit_power:g}")
            parts.append(f"an inefficiency of {self.inefficiency:g}")
        if self.bandwidth is not None:
            parts.append(f"a bandwidth of {self.bandwidth:,.10g} Hz")
        if not parts:
            return self.title
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        return f"{self.title}, with {listed}"

    def shown(self, value: Any, total_weight: Any) -> Any:
        """A value or a bound in `unit`. `total_weight` is the sum of a sample's weights.

        For the difference of two values, give a `total_weight` of 0.
        """
        if self.bandwidth is None:
            return value
        if self.name == "proportional-fair":
            return value + total_weight * math.log(self.bandwidth)
        return value * self.bandwidth

    def settings(self) -> dict[str, Any]:
        """What differs from the defaults, as JSON values. `Objective(**settings)` is equal."""
        given = ((field, np.asarray(getattr(self, field.name)).tolist()) for field in fields(self))
        return {field.name: setting for field, setting in given if setting != field.default}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Objective) and self.settings() == other.settings()

    def __hash__(self) -> int:
        return hash(self.name)


def _number(name: str, given: Any, *, or_zero: bool = False) -> float:
    array = real_array(name, given)
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}")
    (least, most), number = SETTING_RANGE, float(array)
    if not (least <= number <= most or (or_zero and number == 0)):
        raise InputError(
            f"{name} must be {'0 or ' * or_zero}between {least:g} and {most:g}, not {given}"
        )
    return number


def _minimum_rates(given: ArrayLike | None) -> float | Floats | None:
    """None if no rate is required, and otherwise a number or a read-only copy."""
    if given is None:
        return None
    rates = real_array("min_rate", given).copy()
    if rates.ndim > 2:
        raise InputError(
            f"min_rate must be a number, or of shape (K,) or (N, K), not {rates.shape}"
        )
    least, most = SETTING_RANGE
    if (wrong := rates[(rates != 0) & ~((rates >= least) & (rates <= most))]).size:
        raise InputError(f"min_rate must be 0 or between {least:g} and {most:g}, not {wrong[0]:g}")
    if rates.size and not rates.any():
        return None
    rates.flags.writeable = False
    return rates if rates.ndim else float(rates)


def _share(excess: Any, limit: Any) -> Floats:
    """`excess / limit`, or 0 where there is no excess. NaN stays NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(excess <= 0, 0.0, excess / limit)


SUM_RATE = Objective()
"""The default: the sum rate, with no constraint but the power limits."""
