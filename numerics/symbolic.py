"""Song's problem and networks as sympy expressions, from the formulas that the numerics run.

Rates are in nats, as in the paper's proofs: divide by `sympy.log(2)` for bit/s/Hz.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import sympy

from powerproof.errors import InputError
from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    Activation,
    Functions,
    Identity,
    Network,
    SmoothLeakyRelu,
    Supervised,
    Unsupervised,
)

MAX_SIZE = 9
"""For users, samples and hidden widths, so that each index in a symbol's name is one digit."""
MAX_WEIGHTS = 100
MAX_LAYERS = 4

SYMPY = Functions.from_scalars(
    exp=sympy.exp, erf=sympy.erf, log1p=lambda x: sympy.log(1 + x), root_pi=sympy.sqrt(sympy.pi)
)


@dataclass(frozen=True)
class KKTSystem:
    """Song's (34), as lists of sympy relations."""

    lower: Array
    """The multipliers lambda_k of p_k >= 0."""
    upper: Array
    """The multipliers mu_k of p_k <= p_max."""
    lagrangian: sympy.Expr
    stationarity: list[Any]
    feasibility: list[Any]
    """Of the powers and of the multipliers."""
    slackness: list[Any]

    @property
    def conditions(self) -> list[Any]:
        return [*self.stationarity, *self.feasibility, *self.slackness]


@dataclass(frozen=True)
class PowerControl:
    """Song's (1). The fields are numpy arrays of sympy symbols or exact numbers."""

    gains: Array
    powers: Array
    noise: Array
    p_max: Array
    weights: Array

    @cached_property
    def rate(self) -> sympy.Expr:
        """The weighted sum rate."""
        return formulas.sum_rate(
            self.gains, self.powers, self.noise, self.weights, log1p=SYMPY.log1p
        )

    @cached_property
    def gradient(self) -> sympy.ImmutableMatrix:
        """The closed form that the numerics use, as a column."""
        return sympy.ImmutableMatrix(
            formulas.rate_gradient(self.gains, self.powers, self.noise, self.weights)
        )

    @cached_property
    def hessian(self) -> sympy.ImmutableMatrix:
        return self.gradient.jacobian(list(self.powers))

    @cached_property
    def kkt(self) -> KKTSystem:
        lower, upper = (_symbols(name, self.powers.shape) for name in ("lambda", "mu"))
        slack = self.p_max - self.powers
        stationarity = -np.array(list(self.gradient)) - lower + upper
        return KKTSystem(
            lower,
            upper,
            lagrangian=-self.rate - lower @ self.powers - upper @ slack,
            stationarity=[sympy.Eq(entry, 0, evaluate=False) for entry in stationarity],
            feasibility=[entry >= 0 for entry in (*self.powers, *slack, *lower, *upper)],
            slackness=[sympy.Eq(entry, 0) for entry in (*(lower * self.powers), *(upper * slack))],
        )

    def at(self, expression: Any, powers: Any) -> Any:
        """Put numbers or expressions in place of the powers."""
        values = _given("powers", powers, self.powers.shape)
        return expression.xreplace(dict(zip(self.powers, values, strict=True)))


def power_control(
    users: int, *, gains: Any = None, noise: Any = 1, p_max: Any = 1, weights: Any = 1
) -> PowerControl:
    """The sum-rate problem for 1 to 9 `users`, as sympy expressions in the powers p_1, p_2, ...

    An argument that is None becomes symbols. Others hold numbers, strings such as "1/3" or sympy
    expressions, and 0.1 is read as 1/10. `gains[k, j]` is from transmitter j to receiver k.
    The result has the `rate` in nats, its `gradient` and `hessian`, and the `kkt` conditions.

    >>> power_control(1).rate
    log(g_11*p_1 + 1)
    """
    _require_size("users", users)

    def data(name: str, letter: str, values: Any, shape: tuple[int, ...] = (users,)) -> Array:
        return _symbols(letter, shape) if values is None else _given(name, values, shape)

    problem = PowerControl(
        data("gains", "g", gains, (users, users)),
        _symbols("p", (users,)),
        data("noise", "N", noise),
        data("p_max", "P", p_max),
        data("weights", "w", weights),
    )
    if any(entry.is_zero for entry in problem.noise):
        raise InputError("noise must be positive")
    return problem


@dataclass(frozen=True)
class SmallNetwork:
    """Song's (8) with symbols for its weights. Noise and the users' weights are 1."""

    network: Network
    weights: list[Array]
    amplitudes: Array
    labels: Array

    @property
    def parameters(self) -> list[sympy.Symbol]:
        """Every weight, layer by layer and row by row."""
        return [entry for layer in self.weights for entry in layer.flat]

    @cached_property
    def powers(self) -> sympy.ImmutableMatrix:
        """One row for each sample."""
        return sympy.ImmutableMatrix(self.network.powers(self.weights, self.amplitudes))

    @cached_property
    def supervised_loss(self) -> sympy.Expr:
        return Supervised(self.network, self.amplitudes, self.labels).loss(self.weights)

    @cached_property
    def unsupervised_loss(self) -> sympy.Expr:
        return Unsupervised(self.network, self.amplitudes).loss(self.weights)


def small_network(
    users: int,
    samples: int,
    hidden: Sequence[int] = (),
    *,
    activation: Activation | None = None,
    output: Activation | None = None,
    amplitudes: Any = None,
    labels: Any = None,
) -> SmallNetwork:
    """A network with the given hidden widths; with none, Claim 1's linear network.

    `activation` and `output` default to the identity. `amplitudes`, of shape (N, K, K), and
    `labels`, of shape (N, K), default to symbols.

    The result has the symbols of the weights as `parameters`, and the `powers`, `supervised_loss`
    and `unsupervised_loss` as sympy expressions in them.

    >>> small_network(users=1, samples=1).supervised_loss
    (W1_11*h_111 - y_11)**2
    """
    _require_size("users", users)
    _require_size("samples", samples)
    for width in hidden:
        _require_size("a hidden width", width)
    shapes = list(pairwise([users**2, *hidden, users]))
    count = sum(rows * columns for rows, columns in shapes)
    if count > MAX_WEIGHTS or len(shapes) > MAX_LAYERS:
        raise InputError(
            f"a symbolic network has at most {MAX_WEIGHTS} weights in {MAX_LAYERS} layers, "
            f"not {count} in {len(shapes)}"
        )
    inputs, outputs = (samples, users, users), (samples, users)
    return SmallNetwork(
        Network(_exact_activation(activation), _exact_activation(output), SYMPY),
        [_symbols(f"W{layer}", shape) for layer, shape in enumerate(shapes, start=1)],
        _symbols("h", inputs) if amplitudes is None else _given("amplitudes", amplitudes, inputs),
        _symbols("y", outputs) if labels is None else _given("labels", labels, outputs),
    )


def _exact_activation(activation: Activation | None) -> Activation:
    if isinstance(activation, SmoothLeakyRelu):
        return SmoothLeakyRelu(_exact("gamma", activation.gamma), _exact("beta", activation.beta))
    return activation or Identity()


def _symbols(letter: str, shape: tuple[int, ...]) -> Array:
    """Real symbols such as g_12. A sign assumption would make sympy drop p >= 0 as true."""
    joint = "" if max(shape) <= MAX_SIZE else "_"
    names = (joint.join(str(i + 1) for i in index) for index in np.ndindex(shape))
    return np.array([sympy.Symbol(f"{letter}_{name}", real=True) for name in names]).reshape(shape)


def _given(name: str, values: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(values, dtype=object)
    # A vector spread over a matrix of gains is far likelier a slip than a wish.
    if array.shape not in ((), shape):
        raise InputError(f"{name} must be one value or have shape {shape}, not {array.shape}")
    entries = [_exact(name, entry) for entry in np.broadcast_to(array, shape).flat]
    return np.array(entries, dtype=object).reshape(shape)


def _exact(name: str, value: Any) -> sympy.Expr:
    try:
        exact = value if isinstance(value, sympy.Expr) else sympy.Rational(str(value))
    except (TypeError, ValueError, ZeroDivisionError):
        raise InputError(
            f"{name} must hold finite real numbers or sympy expressions, not {value!r}"
        ) from None
    if exact.is_number and not exact.is_nonnegative:
        raise InputError(f"{name} must be finite and non-negative, not {exact}")
    return exact


def _require_size(name: str, size: int) -> None:
    if size not in range(1, MAX_SIZE + 1):
        raise InputError(f"{name} must be from 1 to {MAX_SIZE} for symbolic work, not {size}")
