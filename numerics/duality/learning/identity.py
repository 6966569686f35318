"""What tells one problem from another, so that a checkpoint of another one is refused."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats

_FINGERPRINT = "problem fingerprint"
_PROFILE = "problem profile"
_PROFILE_CHANNELS = 4096
_STANDARD_ERRORS = 6


def identity(problem: Problem, stored: Mapping[str, Any] | None) -> dict[str, Any]:
    """JSON values for a checkpoint. Functions are known by their values at one point.

    A simulator with randomness of its own never repeats those, and two steps may share them. So
    the mean performance must also agree with the `stored` settings, and that is all that a
    simulator is held to.
    """
    few, many = _probe(problem, 4), _probe(problem, _PROFILE_CHANNELS)
    fingerprint = _digest(np.append(few, _goal(problem, few.mean(0))))
    mean, error = many.mean(0), many.std(0) / len(many) ** 0.5
    profile: dict[str, Any] | None = {
        "mean": mean.tolist(),
        "error": error.tolist(),
        "goal": _digest(_goal(problem, mean)),
    }
    if stored is not None:
        profile = stored.get(_PROFILE)
        random = not np.array_equal(many, _probe(problem, _PROFILE_CHANNELS))
        if profile is not None and not _agrees(problem, profile, mean, error if random else None):
            fingerprint = _digest(mean)
        elif random:
            fingerprint = stored.get(_FINGERPRINT, fingerprint)
    return {
        **problem.settings,
        "actions": problem.actions,
        "p_max": problem.p_max,
        "local": problem.local,
        "levels": problem.allowed.levels,
        "total_power": problem.allowed.total_power,
        _FINGERPRINT: fingerprint,
        _PROFILE: profile,
    }


def _agrees(
    problem: Problem, profile: Mapping[str, Any], mean: Floats, error: Floats | None
) -> bool:
    before = np.array(profile["mean"])
    if before.shape != mean.shape:
        return False
    noise = 0 if error is None else np.hypot(error, profile["error"])
    allowed = _STANDARD_ERRORS * noise + 1e-6 * np.abs(mean)
    close = bool(np.all(np.abs(mean - before) <= allowed))
    return close and _digest(_goal(problem, before)) == profile["goal"]


def _probe(problem: Problem, channels: int) -> Floats:
    rng = np.random.default_rng(0)
    h = problem.draw(rng, channels)
    fractions, levels = rng.random((channels, problem.actions)), problem.allowed.levels
    if levels:
        return problem.f(problem.allowed.fit(np.take(levels, np.intp(fractions * len(levels)))), h)
    return problem.f(problem.allowed.fit(problem.p_max * fractions), h)


def _goal(problem: Problem, performance: Floats) -> Floats:
    """g0, g and X. At an end of its domain, a function may be infinite."""
    x = performance.clip(*problem.box)
    with np.errstate(all="ignore"):
        values = [np.ravel(function(x)) for function in (problem.utility, problem.constraints)]
    return np.concatenate([*values, *problem.box])


def _digest(values: Floats) -> str:
    return hashlib.sha256(" ".join(f"{value:.6e}" for value in values).encode()).hexdigest()[:12]
