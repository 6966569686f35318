"""WMMSE, the field's usual yardstick. It finds a stationary point, which need not be the best."""

import math
from collections.abc import Iterable, Iterator
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats, Instances, instances, per_user
from powerproof.numerics.solvers.baselines.wmmse_kernel import (
    FLOOR,
    ChannelArrays,
    Iterates,
    iterate,
    scratch,
)
from powerproof.numerics.solvers.normalised import require_moderate
from powerproof.numerics.solvers.results import Stationary
from powerproof.numerics.solvers.threads import log_when_slow, run_in_chunks
from powerproof.progress import Advance

STEPS_PER_RUN = 2000
"""How long a thread stays out of reach of Ctrl-C."""
START_SLACK = 1e-6
"""How far above `p_max` a start may be: enough for a limit rounded to single precision."""


def wmmse(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    start: ArrayLike | None = None,
    tol: float = 1e-6,
    max_iter: int = 10_000,
    *,
    advance: Advance | None = None,
) -> Stationary:
    """The weighted minimum mean square error algorithm: repeat `wmmse_step` until stationary.

    With x = powers / p_max, the residual is the larger of `kkt_residual` and max_k -x_k dR/dx_k.
    The second term catches a power that is tiny and still drowns a neighbour. The usual rule, to
    stop when a step gains little, can quit at a few percent of the rate that WMMSE would reach.

    Args:
        gains, noise, p_max, weights, advance: As for `optimum`.
        start: The first powers, by default full power. A link that starts silent stays silent.
        tol: It stops when the residual is at most this. With 0 it takes exactly `max_iter` steps.
        max_iter: The most steps to take.

    Returns:
        A `Stationary`, whose powers need not be the best.

    >>> print(round(wmmse([[1, 100], [100, 1.1]]).rate, 4))
    1.0704
    """
    batch = instances(gains, noise, p_max, weights, keep_float32=True)
    if start is None:
        return _best_of(batch, [np.ones(batch.users)], tol, max_iter, advance)
    powers = per_user("start", start, batch.noise.shape)
    if (excess := powers > batch.p_max * (1 + START_SLACK)).any():
        raise InputError(f"start must not exceed p_max, but sample {excess.any(-1).argmax()} does")
    fractions = np.divide(powers, batch.p_max, out=np.zeros(powers.shape), where=batch.p_max > 0)
    return _best_of(batch, [np.minimum(fractions, 1, out=fractions)], tol, max_iter, advance)


def multistart_wmmse(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    starts: int = 10,
    seed: int = 0,
    tol: float = 1e-6,
    max_iter: int = 10_000,
    advance: Advance | None = None,
) -> Stationary:
    """The best of `starts` runs of `wmmse`: one from full power, the rest from uniform powers.

    All samples use the same fractions of `p_max`, so no result depends on the rest of the batch.

    `seed` fixes those fractions. The other arguments and the result are those of `wmmse`.

    >>> print(round(multistart_wmmse([[1, 100], [100, 1]]).rate, 4))
    1.0
    """
    batch = instances(gains, noise, p_max, weights, keep_float32=True)
    _require_count("starts", starts, least=1)
    _require_count("seed", seed, least=0)
    fractions = 1 - np.random.default_rng(seed).random((starts, batch.users))
    fractions[0] = 1
    return _best_of(batch, list(fractions), tol, max_iter, advance)


def _best_of(
    batch: Instances, starts: Iterable[Floats], tol: float, max_iter: int, advance: Advance | None
) -> Stationary:
    require_moderate(batch)
    if not 0 <= tol < math.inf:
        raise InputError(f"tol must be finite and not negative, not {tol}")
    _require_count("max_iter", max_iter, least=0)
    powers, rate = np.empty(batch.noise.shape), np.full(batch.samples, -np.inf)
    converged, iterations = np.empty(batch.samples, bool), np.empty(batch.samples, np.int64)
    stop_at = float(tol) if tol > 0 else -1.0

    def task(chunk: slice) -> Iterator[int]:
        parts = batch.gains, batch.noise, batch.p_max, batch.weights
        # One memory layout means one compilation.
        problem = ChannelArrays(
            *(np.require(part[chunk], float, ["C", "A", "W"]) for part in parts)
        )
        count, memory = chunk.stop - chunk.start, scratch(batch.users)
        for start in starts:
            fractions = np.array(np.broadcast_to(start, powers.shape)[chunk], order="C")
            rates, residuals, steps = np.empty(count), np.empty(count), np.zeros(count, np.int64)
            running, state = np.arange(count), Iterates(fractions, rates, residuals, steps)
            for taken in range(0, max(max_iter, 1), STEPS_PER_RUN):
                run_length = min(int(max_iter) - taken, STEPS_PER_RUN)
                iterate(problem, state, running, stop_at, run_length, *memory)
                yield 0
                if not len(running := running[residuals[running] > stop_at]):
                    break
            better = rates > rate[chunk]
            fractions *= np.where(fractions > FLOOR, problem.p_max, 0)
            np.copyto(powers[chunk], fractions, where=better[:, None])
            for best, new in (rate, rates), (converged, residuals <= tol), (iterations, steps):
                np.copyto(best[chunk], new, where=better)
        yield count

    advance = advance or log_when_slow("wmmse", batch.samples, "a lower max_iter ends it sooner")
    run_in_chunks(task, batch.samples, batch.users, advance)
    return Stationary(*map(batch.as_given, (powers, rate, converged, iterations)))


def _require_count(name: str, value: object, *, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be an integer of at least {least}, not {value!r}")
