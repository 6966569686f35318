"""Hypothesis strategies for channels, powers and whole power-control problems.

A channel strategy draws one (K, K) matrix of power gains, receiver first, or a batch (N, K, K)
when `samples` is given. `users` and `samples` are each a number or an inclusive range. These
strategies hunt for awkward cases: they are not distributions, so take no averages over them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from powerproof.errors import InputError
from powerproof.numerics.channels import STRONG_CROSS_AMPLITUDE, rayleigh
from powerproof.numerics.instances import Floats

Size: TypeAlias = int | tuple[int, int]
Arrays: TypeAlias = st.SearchStrategy[Floats]

_USERS = (1, 5)
_ORDINARY = st.floats(0.1, 10)
_TIES = st.sampled_from([1.0, 0.5, 2.0])


def weak_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Direct gains in [0.1, 10], and cross gains from 1e-3 to 1 times the smallest of them.

    The arguments are those of `channels`: `@given(weak_channels(users=3))`.
    """
    return _batched(users, samples, lambda k: _relative(k, np.min, st.floats(1e-3, 1)))


def strong_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Direct gains in [0.1, 10], and cross gains from 1 to 1,000 times the largest of them.

    The arguments are those of `channels`: `@given(strong_channels(users=3))`.
    """
    return _batched(users, samples, lambda k: _relative(k, np.max, st.floats(1, 1e3)))


def sparse_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """At least one gain, and about half of them, exactly zero. Direct links can be dead too.

    The arguments are those of `channels`: `@given(sparse_channels(users=3))`.
    """

    def matrix(k: int) -> Arrays:
        return st.builds(
            lambda gains, dead: np.where(np.arange(k * k).reshape(k, k) == dead, 0.0, gains),
            _filled((k, k), st.just(0.0) | _ORDINARY),
            st.integers(0, k * k - 1),
        )

    return _batched(users, samples, matrix)


def tied_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Gains of 1/2, 1 or 2, with two users or more interchangeable, so that optima tie.

    The arguments are those of `channels`: `@given(tied_channels(users=3))`.
    """

    def matrix(k: int) -> Arrays:
        kinds = max(k - 1, 1)
        return st.builds(
            lambda direct, cross, kind: _with_direct(cross[np.ix_(kind, kind)], direct[kind]),
            _filled((kinds,), _TIES),
            _filled((kinds, kinds), _TIES),
            st.lists(st.integers(0, kinds - 1), min_size=k, max_size=k),
        )

    return _batched(users, samples, matrix)


def badly_scaled_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Each gain anywhere from 1e-12 to 1e12.

    The arguments are those of `channels`: `@given(badly_scaled_channels(users=3))`.
    """
    gain = st.floats(-12, 12).map(lambda exponent: 10.0**exponent)
    return _batched(users, samples, lambda k: _filled((k, k), gain))


def rayleigh_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Rayleigh fading from a drawn seed, in Song's weak or strong setting. Free of ties.

    The arguments are those of `channels`: `@given(rayleigh_channels(users=3))`.
    """
    return st.builds(
        lambda k, n, seed, cross: rayleigh(k, n, seed=seed, cross_amplitude=cross),
        _sizes("users", users),
        _sizes("samples", 1 if samples is None else samples),
        st.integers(0, 2**32 - 1),
        st.sampled_from([1.0, STRONG_CROSS_AMPLITUDE]),
    ).map(lambda batch: batch[0] if samples is None else batch)


def channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Any of the six kinds.

    Like each kind, it draws one (K, K) matrix of power gains, or a batch (N, K, K) if `samples` is
    given. `users` and `samples` are each a number or an inclusive range.

    >>> from hypothesis import given
    >>> @given(channels(users=(2, 4)))
    ... def test_my_solver(gains):
    ...     assert gains.min() >= 0
    """
    return well_scaled_channels(users, samples) | badly_scaled_channels(users, samples)


def well_scaled_channels(users: Size = _USERS, samples: Size | None = None) -> Arrays:
    """Every kind but the badly scaled, for tests with an absolute tolerance.

    The arguments are those of `channels`: `@given(well_scaled_channels(users=3))`.
    """
    kinds = (rayleigh_channels, weak_channels, strong_channels, sparse_channels, tied_channels)
    return st.one_of([kind(users, samples) for kind in kinds])


def powers(shape: int | tuple[int, ...]) -> Arrays:
    """Fractions of the power limit: exactly 0, exactly 1, or from 1e-6 to 1.

    It draws arrays of the given shape: `@given(channels(users=3), powers(3))`.
    """
    return _filled(shape, st.sampled_from([1.0, 0.0]) | st.floats(1e-6, 1))


@dataclass(frozen=True)
class Problem:
    """An instance of Song's (1) and a feasible point. All but `gains` have one entry per user."""

    gains: Floats
    noise: Floats
    p_max: Floats
    weights: Floats
    powers: Floats


def problems(gains: Arrays | None = None) -> st.SearchStrategy[Problem]:
    """Channels from `gains` (default: any), with noise, limits and weights in [0.1, 10].

    It draws a `Problem`, which also holds feasible powers: `@given(problems(weak_channels()))`.
    """

    def around(matrix: Floats) -> st.SearchStrategy[Problem]:
        shape = matrix.shape[:-1]
        per_user = st.builds(np.ones, st.just(shape)) | _filled(shape, _ORDINARY)
        return st.builds(
            lambda noise, p_max, weights, share: Problem(
                matrix, noise, p_max, weights, share * p_max
            ),
            per_user,
            per_user,
            per_user,
            powers(shape),
        )

    return (channels() if gains is None else gains).flatmap(around)


def _relative(
    users: int, reference: Callable[[Floats], float], factors: st.SearchStrategy[float]
) -> Arrays:
    return st.builds(
        lambda direct, factor: _with_direct(factor * reference(direct), direct),
        _filled((users,), _ORDINARY),
        _filled((users, users), factors),
    )


def _with_direct(cross: Floats, direct: Floats) -> Floats:
    return np.where(np.eye(len(direct), dtype=bool), direct, cross)


def _filled(shape: int | tuple[int, ...], elements: st.SearchStrategy[float]) -> Arrays:
    # By default hypothesis repeats one value over most of an array, which hides a transpose.
    return arrays(np.float64, shape, elements=elements, fill=st.nothing())


def _batched(users: Size, samples: Size | None, matrix: Callable[[int], Arrays]) -> Arrays:
    if samples is None:
        return _sizes("users", users).flatmap(matrix)
    return st.tuples(_sizes("users", users), _sizes("samples", samples)).flatmap(
        lambda size: st.lists(matrix(size[0]), min_size=size[1], max_size=size[1]).map(np.stack)
    )


def _sizes(name: str, size: Size) -> st.SearchStrategy[int]:
    low, high = size if isinstance(size, tuple) else (size, size)
    if not 1 <= low <= high:
        raise InputError(f"{name} must be at least 1, or a range (low, high) of such, not {size}")
    return st.integers(low, high)
